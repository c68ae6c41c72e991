apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: store
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 20Gi}
