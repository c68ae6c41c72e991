# Taught problems, synced to disk before each is acknowledged. This volume is the one to back up.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: taught
spec:
  serviceName: taught
  replicas: 1
  selector:
    matchLabels: {app: taught}
  template:
    metadata:
      labels: {app: taught}
    spec:
      containers:
        - name: redis
          image: redis:8-alpine
          command: [redis-server]
          args: [
            --bind, 0.0.0.0, --protected-mode, "no", --dir, /data, --save, "",
            --appendonly, "yes", --appendfsync, always,
            # When it is full, teaching is refused and the pod is not killed.
            --maxmemory, 512mb, --maxmemory-policy, noeviction,
          ]
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe: {tcpSocket: {port: 6379}, periodSeconds: 5}
          livenessProbe: {tcpSocket: {port: 6379}, periodSeconds: 10}
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {cpu: "1", memory: 1Gi}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: taught
spec:
  clusterIP: None
  selector: {app: taught}
  ports:
    - {name: redis, port: 6379}
