# Scales the solver on its queue. Needs KEDA, and a Prometheus that scrapes the pods.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - solver.yaml
patches:
  # KEDA makes an autoscaler of its own, and refuses a Deployment that already has one.
  - patch: |
      $patch: delete
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: solver}
