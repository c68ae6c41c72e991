# service.yaml adds the probes, the drain and the roll-out. The autoscaler owns the number of replicas.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: retriever
spec:
  selector:
    matchLabels: {app: retriever}
  template:
    metadata:
      labels: {app: retriever}
    spec:
      containers:
        - name: retriever
          image: realmwp-retriever-cpu
          command: [realmwp]
          args: [serve, retriever, --device=cpu]
          env:
            - {name: REALMWP_LISTEN, value: "0.0.0.0:50053"}
            - {name: REALMWP_TAUGHT, value: "redis://taught:6379/0"}
            - {name: OMP_NUM_THREADS, value: "1"}
            - name: REALMWP_WRITE_KEY
              valueFrom:
                secretKeyRef: {name: realmwp-keys, key: retriever-key, optional: true}
          ports:
            - {name: grpc, containerPort: 50053}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {cpu: "2", memory: 1Gi}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: retriever}
---
apiVersion: v1
kind: Service
metadata:
  name: retriever
spec:
  clusterIP: None
  # Callers check each pod's health themselves. A name with no address would put their look-ups into a
  # back-off of up to two minutes.
  publishNotReadyAddresses: true
  selector: {app: retriever}
  ports:
    - {name: grpc, port: 50053, appProtocol: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: retriever
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: retriever}
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
  behavior:
    # Loading uses a whole core for some seconds, which is no reason for more pods.
    scaleUp: {stabilizationWindowSeconds: 30}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: retriever
spec:
  maxUnavailable: 25%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app: retriever}
