# Published versions in an S3-compatible bucket. The Secret realmwp-store holds REALMWP_STORE, an s3:// URL,
# and the AWS_* variables. Jobs prefer the keys in realmwp-store-writer, if there is one.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - network.yaml
patches:
  - target: {kind: Deployment, name: solver|retriever}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/envFrom, value: [{secretRef: {name: realmwp-store}}]}
      - {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: REALMWP_FOLLOW, value: $(REALMWP_STORE)}}
  - target: {kind: Deployment, name: console}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/envFrom/0, value: {secretRef: {name: realmwp-store}}}
  - target: {kind: CronJob}
    patch: |
      - {op: add, path: /spec/jobTemplate/spec/template/spec/containers/0/envFrom/0, value: {secretRef: {name: realmwp-store}}}
  - target: {kind: CronJob, name: train|reindex}
    patch: |
      - {op: add, path: /spec/jobTemplate/spec/template/spec/initContainers/0/envFrom/0, value: {secretRef: {name: realmwp-store}}}
