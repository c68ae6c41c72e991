apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: solver
spec:
  scaleTargetRef: {name: solver}
  minReplicaCount: 1
  maxReplicaCount: 100
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        query: sum(avg_over_time(realmwp_queue_depth{namespace="realmwp",queue="solver"}[1m]))
        # Waiting problems for each replica.
        threshold: "8"
    # Busy solvers that keep up have an empty queue, and must not be scaled down for it.
    - type: cpu
      metricType: Utilization
      metadata: {value: "70"}
