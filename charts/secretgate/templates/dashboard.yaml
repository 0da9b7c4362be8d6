{{- $dashboard := .Values.dashboard | default dict }}
{{- if $dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "secretgate.name" . }}-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "secretgate.labels" . | fromYaml) ($dashboard.labels | default (dict "grafana_dashboard" "1")) | toYaml | nindent 4 }}
data:
  secretgate.json: {{ .Files.Get "dashboard.json" | quote }}
{{- end }}
