# service.yaml adds the probes, the drain and the roll-out. The autoscaler owns the number of replicas.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: solver
spec:
  selector:
    matchLabels: {app: solver}
  template:
    metadata:
      labels: {app: solver}
    spec:
      containers:
        - name: solver
          image: realmwp-solver-cpu
          command: [realmwp]
          args: [serve, solver, --device=cpu]
          env:
            - {name: REALMWP_LISTEN, value: "0.0.0.0:50052"}
            - {name: REALMWP_RETRIEVER, value: "dns:///retriever:50053"}
            # Libraries would start a thread for each core of the node.
            - {name: OMP_NUM_THREADS, value: "1"}
          ports:
            - {name: grpc, containerPort: 50052}
          resources:
            requests: {cpu: "1", memory: 768Mi}
            limits: {cpu: "2", memory: 1536Mi}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: solver}
---
apiVersion: v1
kind: Service
metadata:
  name: solver
spec:
  clusterIP: None
  # Callers check each pod's health themselves. A name with no address would put their look-ups into a
  # back-off of up to two minutes.
  publishNotReadyAddresses: true
  selector: {app: solver}
  ports:
    - {name: grpc, port: 50052, appProtocol: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: solver
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: solver}
  minReplicas: 2
  maxReplicas: 100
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
  name: solver
spec:
  maxUnavailable: 25%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app: solver}
