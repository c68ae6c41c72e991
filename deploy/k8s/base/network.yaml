# Nothing goes in or out except DNS and what is listed below. The kubelet's probes are always let through.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: default
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: 9090}]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    # Within the namespace, the policy of the pod that is called decides.
    - to: [{podSelector: {}}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gateway
spec:
  podSelector: {matchLabels: {app: gateway}}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 50051}, {port: 8080}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: solver
spec:
  podSelector: {matchLabels: {app: solver}}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {matchLabels: {app: gateway}}}]
      ports: [{port: 50052}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: retriever
spec:
  podSelector: {matchLabels: {app: retriever}}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {matchLabels: {app: gateway}}}, {podSelector: {matchLabels: {app: solver}}}]
      ports: [{port: 50053}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: cache
spec:
  podSelector: {matchLabels: {app: cache}}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {matchLabels: {app: gateway}}}]
      ports: [{port: 6379}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: taught
spec:
  podSelector: {matchLabels: {app: taught}}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {matchLabels: {app: retriever}}}]
      ports: [{port: 6379}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: trainer
spec:
  podSelector: {matchLabels: {app: trainer}}
  policyTypes: [Ingress, Egress]
  ingress:
    # Gloo and NCCL choose their own ports.
    - from: [{podSelector: {matchLabels: {app: trainer}}}]
  egress:
    # A preset downloads its BERT.
    - ports: [{port: 443}]
