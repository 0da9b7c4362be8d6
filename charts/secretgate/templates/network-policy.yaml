{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "secretgate.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "secretgate.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- range $port, $peers := dict "https" .Values.networkPolicy.webhookFrom "metrics" .Values.networkPolicy.metricsFrom }}
    - ports: [{ port: {{ $port }}, protocol: TCP }]
      {{- with $peers }}
      from: {{ toJson . }}
      {{- end }}
    {{- end }}
{{- end }}
