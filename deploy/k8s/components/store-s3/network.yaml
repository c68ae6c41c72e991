apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: store
spec:
  podSelector:
    matchExpressions:
      - {key: app, operator: In, values: [solver, retriever, trainer, console]}
  policyTypes: [Egress]
  egress:
    # HTTPS, and the usual ports of MinIO and SeaweedFS.
    - ports: [{port: 443}, {port: 9000}, {port: 8333}]
