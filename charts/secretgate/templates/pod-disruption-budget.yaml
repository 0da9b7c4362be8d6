{{- if .Values.podDisruptionBudget.enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "secretgate.metadata" . | nindent 2 }}
spec:
  {{- /* Neither a single replica nor a broken one ever holds up a node's drain. */}}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "secretgate.selectorLabels" . | nindent 6 }}
{{- end }}
