# Solutions only. While it is away, answers are computed afresh.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cache
spec:
  replicas: 1
  selector:
    matchLabels: {app: cache}
  template:
    metadata:
      labels: {app: cache}
    spec:
      containers:
        - name: redis
          image: redis:8-alpine
          command: [redis-server]
          args: [--bind, 0.0.0.0, --protected-mode, "no", --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe: {tcpSocket: {port: 6379}, periodSeconds: 5}
          livenessProbe: {tcpSocket: {port: 6379}, periodSeconds: 10}
          resources:
            requests: {cpu: 50m, memory: 320Mi}
            limits: {cpu: "1", memory: 512Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: cache
spec:
  selector: {app: cache}
  ports:
    - {name: redis, port: 6379}
