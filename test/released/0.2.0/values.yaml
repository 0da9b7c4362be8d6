# Every chart value of release 0.2.0. The test adds policy.yaml under `policy`.
global: {}
fullnameOverride: gate
image: { repository: example.com/gate, tag: '7', digest: 'sha256:abc', pullPolicy: Always }
imagePullSecrets: [{ name: pull }]
failOpenNamespaces: ['infra-*']
failurePolicy: Fail
timeoutSeconds: 7
namespaceSelector: { matchLabels: { governed: 'true' } }
objectSelector: { matchExpressions: [{ key: exempt, operator: DoesNotExist }] }
tls:
  mode: self-managed
  selfManaged: { caLifetime: 9000h, certificateLifetime: 900h }
  certManager: { issuerRef: { name: ours, kind: ClusterIssuer, group: cert-manager.io }, duration: 800h }
  existing: { secretName: own, caBundle: YQ== }
  mutual: { enabled: true, clientCA: a, clientNames: [kube-apiserver] }
replicaCount: 3
port: 10260
metricsPort: 9191
hostNetwork: true
service: { port: 8443 }
logLevel: debug
shutdownDelaySeconds: 4
resources: { requests: { cpu: 60m, memory: 200Mi }, limits: { cpu: '2', memory: 500Mi } }
nodeOptions: --max-old-space-size=250
podSecurityContext: { runAsUser: 2000 }
podAnnotations: { note: a }
podLabels: { team: platform }
priorityClassName: high
nodeSelector: { pool: system }
tolerations: [{ operator: Exists }]
affinity: { nodeAffinity: {} }
topologySpreadConstraints: [{ topologyKey: rack, maxSkew: 2, whenUnsatisfiable: DoNotSchedule }]
podDisruptionBudget: { enabled: true }
networkPolicy:
  enabled: true
  webhookFrom: [{ ipBlock: { cidr: 192.0.2.0/24 } }]
  metricsFrom: [{ podSelector: {} }]
serviceMonitor: { enabled: true, labels: { a: b }, interval: 15s }
prometheusRule: { enabled: true, labels: { c: d } }
deletionPolicy: { enabled: true }
dashboard: { enabled: true, labels: { board: secrets } }
exceptions: { installCRD: true }
audit: { enabled: true, schedule: '5 4 * * *', resources: { requests: { cpu: 70m }, limits: { memory: 700Mi } } }
tests: { enabled: true, canaryNamespace: shop }
