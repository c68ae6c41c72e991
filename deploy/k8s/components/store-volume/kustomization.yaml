# Published versions on a volume. The storage class must offer ReadWriteMany.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - claim.yaml
patches:
  - target: {kind: ConfigMap, name: trainer}
    patch: |
      - {op: add, path: /data/REALMWP_STORE, value: /store}
  - target: {kind: Deployment, name: solver|retriever}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: REALMWP_FOLLOW, value: /store}}
      - {op: add, path: /spec/template/spec/containers/0/volumeMounts/-, value: {name: store, mountPath: /store, readOnly: true}}
  - target: {kind: Deployment, name: console}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/volumeMounts/-, value: {name: store, mountPath: /store}}
  - target: {kind: Deployment, name: solver|retriever|console}
    patch: |
      - {op: add, path: /spec/template/spec/volumes/-, value: {name: store, persistentVolumeClaim: {claimName: store}}}
  - target: {kind: CronJob}
    patch: |
      - {op: add, path: /spec/jobTemplate/spec/template/spec/volumes/-, value: {name: store, persistentVolumeClaim: {claimName: store}}}
      - {op: add, path: /spec/jobTemplate/spec/template/spec/containers/0/volumeMounts/-, value: {name: store, mountPath: /store}}
  - target: {kind: CronJob, name: train|reindex}
    patch: |
      - {op: add, path: /spec/jobTemplate/spec/template/spec/initContainers/0/volumeMounts/-, value: {name: store, mountPath: /store, readOnly: true}}
