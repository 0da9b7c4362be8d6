# The name of every object. By default the release's name, with "-secretgate" added unless it has that.
fullnameOverride: ''

image:
  # A published chart names the image that was published with it. With the chart of a clone, name your own build.
  repository: secretgate
  # By default the chart's appVersion.
  tag: ''
  # If set, it is used instead of the tag.
  digest: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The policy file (docs/policy.md). The API server's filter is built from it too, so change it here and
# never in the ConfigMap. `--set policy.mode=warn` denies and mutates nothing.
policy:
  mode: enforce

# Writes in these namespaces pass while the webhook is down, and are judged while it is up.
# The release's own namespace is always among them. `*` matches any run of characters.
failOpenNamespaces: [kube-system, cert-manager, argocd, flux-system]
# What happens, while the webhook is down, to new legacy tokens and to GitOps writes that change values.
# All other writes always pass.
failurePolicy: Fail
deletionPolicy:
  # A ValidatingAdmissionPolicy that keeps protected Secrets while no replica is up (docs/deletion.md).
  enabled: true
# How long the API server waits for an answer.
timeoutSeconds: 5
# What these leave out is not judged at all. An objectSelector lets any author exempt a Secret with a label.
namespaceSelector: {}
objectSelector: {}
# Annotations on both webhook configurations. On AKS, admissions.enforcer/disabled: 'true' keeps their selectors as they are.
webhookAnnotations: {}

tls:
  # self-managed, cert-manager or existing (docs/certificates.md).
  mode: self-managed
  selfManaged:
    # Each is renewed when a third of it is left.
    caLifetime: 43800h
    certificateLifetime: 2160h
  certManager:
    # Your own issuer, as name, kind and group. It must fill in ca.crt. By default the chart makes a private CA.
    issuerRef: {}
    duration: 2160h
  existing:
    # A Secret in the release's namespace with tls.crt and tls.key, for SERVICE.NAMESPACE.svc.
    secretName: ''
    # Its CA, as PEM or as base64 of that.
    caBundle: ''
  mutual:
    # Admit only the API server. It has to be configured to present a client certificate.
    enabled: false
    # The PEM certificate of the CA that signed it.
    clientCA: ''
    # Its common name. A cluster's CA also signs every kubelet's certificate, so the CA alone is not enough.
    clientNames: []

replicaCount: 2
# Private GKE clusters admit only 443 and 10250. On the host network and on EKS Fargate, 10250 is the kubelet's, so pick another.
port: 10250
# Probes and metrics, over plain HTTP.
metricsPort: 9090
# For control planes that cannot reach Pod addresses, such as EKS with another CNI.
hostNetwork: false
service:
  port: 443
logLevel: info
# How long a replica keeps answering after SIGTERM, while it is taken out of the Service.
shutdownDelaySeconds: 10

# The memory limit covers 50 concurrent reviews of 1 MiB Secrets (docs/measurements.md).
resources:
  requests: { cpu: 50m, memory: 128Mi }
  limits: { cpu: '1', memory: 384Mi }
# Left alone, V8 lets garbage grow to several times what is in use. Keep the heap at half the memory limit.
# A smaller semi-space costs throughput.
# With --expose-gc, an idle replica gives memory back.
nodeOptions: --max-semi-space-size=16 --max-old-space-size=192 --expose-gc

# On OpenShift, set runAsUser and runAsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  seccompProfile: { type: RuntimeDefault }
podAnnotations: {}
podLabels: {}
priorityClassName: ''
nodeSelector: {}
tolerations: []
affinity: {}
# By default replicas are spread over nodes and zones where that is possible.
topologySpreadConstraints: []
podDisruptionBudget:
  enabled: true

networkPolicy:
  # Limits ingress to the two ports.
  enabled: false
  # NetworkPolicy peers that may reach each port. Empty means any: a control plane is often no Pod.
  webhookFrom: []
  metricsFrom: []

# These two need the Prometheus Operator.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s
prometheusRule:
  enabled: false
  labels: {}
dashboard:
  # A ConfigMap for Grafana's sidecar to load.
  enabled: false
  # By default grafana_dashboard: '1'.
  labels: {}

exceptions:
  # The SecretException CRD (docs/teams.md). An uninstall leaves it, and every exception, in place.
  installCRD: true

audit:
  # A CronJob that writes Report objects (docs/teams.md). It has an account of its own, which can list everything.
  enabled: false
  schedule: '17 * * * *'
  # The memory limit serves 20,000 Secrets and 20,000 Pods (docs/measurements.md).
  resources:
    requests: { cpu: 100m, memory: 128Mi }
    limits: { cpu: '1', memory: 512Mi }

tests:
  # `helm test` runs `secretgate doctor` under an account that exists only while it runs.
  enabled: true
  # An ordinary namespace for its dry runs.
  canaryNamespace: default
