{{- $size := len (include "secretgate.policy" .) }}
{{- if gt $size 1048576 }}
{{- fail (printf "the policy has %d bytes as YAML, and the limit is 1 MiB, which is all that a ConfigMap holds; join entries, or use * in them" $size) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "secretgate.metadata" . | nindent 2 }}
data:
  policy.yaml: {{ include "secretgate.policy" . | quote }}
  {{- if .Values.tls.mutual.enabled }}
  client-ca.crt: {{ required "tls.mutual needs tls.mutual.clientCA" .Values.tls.mutual.clientCA | quote }}
  {{- end }}
