# TLS at the gateway, and mutual TLS behind it. The Secret realmwp-tls holds ca.crt, tls.key and tls.crt,
# a certificate for servers and clients that names `solver`, `retriever` and whatever callers call the gateway.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment, name: gateway|solver|retriever}
    patch: |
      - {op: add, path: /spec/template/spec/volumes/-, value: {name: tls, secret: {secretName: realmwp-tls}}}
      - {op: add, path: /spec/template/spec/containers/0/volumeMounts/-, value: {name: tls, mountPath: /tls, readOnly: true}}
      - {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: REALMWP_TLS_CERT, value: /tls/tls.crt}}
      - {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: REALMWP_TLS_KEY, value: /tls/tls.key}}
  - target: {kind: Deployment, name: gateway|solver}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: REALMWP_TLS_CA, value: /tls/ca.crt}}
  - target: {kind: Deployment, name: solver|retriever}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: REALMWP_TLS_CLIENT_CA, value: /tls/ca.crt}}
