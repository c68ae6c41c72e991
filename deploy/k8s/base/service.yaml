# A caller learns of a new pod within 65 s: 33 of connection age and 30 of DNS cache. Old pods stay that long.
- {op: add, path: /spec/minReadySeconds, value: 65}
- {op: add, path: /spec/strategy, value: {rollingUpdate: {maxSurge: 50%, maxUnavailable: 0}}}
- op: add
  path: /spec/template/metadata/annotations
  value: {prometheus.io/scrape: "true", prometheus.io/port: "9090"}
- {op: add, path: /spec/template/spec/terminationGracePeriodSeconds, value: 40}
- {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: REALMWP_DRAIN_DELAY, value: "5"}}
- {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: REALMWP_DRAIN_TIMEOUT, value: "25"}}
- {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: REALMWP_HEALTH, value: "0.0.0.0:8086"}}
- {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: REALMWP_METRICS, value: "0.0.0.0:9090"}}
- {op: add, path: /spec/template/spec/containers/0/ports/-, value: {name: health, containerPort: 8086}}
- {op: add, path: /spec/template/spec/containers/0/ports/-, value: {name: metrics, containerPort: 9090}}
# Liveness answers while a service loads, so a slow download never gets it restarted.
- op: add
  path: /spec/template/spec/containers/0/startupProbe
  value: {grpc: {port: 8086, service: liveness}, periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 60}
- op: add
  path: /spec/template/spec/containers/0/readinessProbe
  value: {grpc: {port: 8086, service: readiness}, periodSeconds: 5, timeoutSeconds: 3, failureThreshold: 3}
- op: add
  path: /spec/template/spec/containers/0/livenessProbe
  value: {grpc: {port: 8086, service: liveness}, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6}
