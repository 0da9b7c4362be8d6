apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "secretgate.metadata" . | nindent 2 }}
data:
  policy.yaml: {{ include "secretgate.policy" . | quote }}
  {{- if .Values.tls.mutual.enabled }}
  client-ca.crt: {{ required "tls.mutual needs tls.mutual.clientCA" .Values.tls.mutual.clientCA | quote }}
  {{- end }}
