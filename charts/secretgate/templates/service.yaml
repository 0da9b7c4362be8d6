apiVersion: v1
kind: Service
metadata:
  {{- include "secretgate.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "secretgate.selectorLabels" . | nindent 4 }}
  ports:
    - { name: https, port: {{ .Values.service.port }}, targetPort: https }
    - { name: metrics, port: {{ .Values.metricsPort }}, targetPort: metrics }
