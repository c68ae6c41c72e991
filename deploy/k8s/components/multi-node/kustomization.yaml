# Training on two machines; for more, change all three numbers. The workspace needs ReadWriteMany.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: ConfigMap, name: trainer}
    patch: |
      - {op: replace, path: /data/NODES, value: "2"}
  - target: {kind: CronJob, name: train}
    patch: |
      - {op: replace, path: /spec/jobTemplate/spec/completions, value: 2}
      - {op: replace, path: /spec/jobTemplate/spec/parallelism, value: 2}
      # One pre-empted pod makes the others fail too, and those count.
      - {op: replace, path: /spec/jobTemplate/spec/backoffLimit, value: 30}
  - target: {kind: PersistentVolumeClaim, name: workspace}
    patch: |
      - {op: replace, path: /spec/accessModes, value: [ReadWriteMany]}
