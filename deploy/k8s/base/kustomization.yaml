apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: realmwp
resources:
  - namespace.yaml
  - gateway.yaml
  - solver.yaml
  - retriever.yaml
  - cache.yaml
  - taught.yaml
  - trainer.yaml
  - network.yaml
patches:
  # What every pod shares. Service links would put variables named like ours into the environment.
  - target: {kind: Deployment|StatefulSet}
    patch: |
      - {op: add, path: /spec/template/spec/automountServiceAccountToken, value: false}
      - {op: add, path: /spec/template/spec/enableServiceLinks, value: false}
      - op: add
        path: /spec/template/spec/securityContext
        value: {runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      - op: add
        path: /spec/template/spec/containers/0/securityContext
        value: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
  # What the three services share. Probes are plaintext, so they have a port of their own that TLS leaves alone.
  - target: {kind: Deployment, name: gateway|solver|retriever}
    path: service.yaml
