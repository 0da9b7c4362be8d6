{{- $name := include "secretgate.name" . }}
{{- $selfManaged := eq .Values.tls.mode "self-managed" }}
{{- if and .Values.hostNetwork (eq (int .Values.port) 10250) }}
{{- fail "with hostNetwork, port 10250 is the kubelet's: set another, such as --set port=10260" }}
{{- end }}
{{- if and .Values.tls.mutual.enabled (empty .Values.tls.mutual.clientNames) }}
{{- fail "tls.mutual needs tls.mutual.clientNames: the common name of the API server's client certificate" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "secretgate.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicaCount }}
  strategy:
    {{- /* On the host network a new Pod needs a node whose ports are free, and there may be none. */}}
    rollingUpdate: { maxSurge: 1, maxUnavailable: {{ ternary 1 0 .Values.hostNetwork }} }
  selector:
    matchLabels:
      {{- include "secretgate.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "secretgate.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      {{- include "secretgate.pod" . | nindent 6 }}
      serviceAccountName: {{ $name }}
      terminationGracePeriodSeconds: {{ add .Values.shutdownDelaySeconds 15 }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "secretgate.selectorLabels" $ | nindent 14 }}
        {{- end }}
        {{- end }}
      containers:
        - name: secretgate
          {{- include "secretgate.container" . | nindent 10 }}
          args:
            - serve
            - --host=$(POD_IP)
            - --port={{ .Values.port }}
            - --metrics-port={{ .Values.metricsPort }}
            - --policy=/etc/secretgate/config/policy.yaml
            - --log-level={{ .Values.logLevel }}
            - --shutdown-delay={{ .Values.shutdownDelaySeconds }}s
            {{- if $selfManaged }}
            - --tls-secret={{ .Release.Namespace }}/{{ include "secretgate.tlsSecret" . }}
            - --webhook-configuration={{ $name }}
            - --tls-ca-lifetime={{ .Values.tls.selfManaged.caLifetime }}
            - --tls-cert-lifetime={{ .Values.tls.selfManaged.certificateLifetime }}
            {{- else }}
            - --tls-cert=/etc/secretgate/tls/tls.crt
            - --tls-key=/etc/secretgate/tls/tls.key
            {{- end }}
            {{- if .Values.tls.mutual.enabled }}
            - --tls-client-ca=/etc/secretgate/config/client-ca.crt
            {{- range .Values.tls.mutual.clientNames }}
            - {{ printf "--tls-client-name=%s" . | replace "$" "$$" | quote }}
            {{- end }}
            {{- end }}
          env:
            - { name: NODE_OPTIONS, value: {{ .Values.nodeOptions | quote }} }
            {{- /* Not a flag, which an older image would refuse. */}}
            - { name: SECRETGATE_POLICY_CONFIG_MAP, value: {{ printf "%s/%s" .Release.Namespace $name | quote }} }
            - name: POD_IP
              valueFrom:
                fieldRef: { fieldPath: status.podIP }
          ports:
            - { name: https, containerPort: {{ .Values.port }} }
            - { name: metrics, containerPort: {{ .Values.metricsPort }} }
          {{- /* On a starved node the start can outlast the liveness probe, and each restart would begin it anew. */}}
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 150
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 3
            timeoutSeconds: 3
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          volumeMounts:
            - { name: config, mountPath: /etc/secretgate/config, readOnly: true }
            {{- if not $selfManaged }}
            - { name: tls, mountPath: /etc/secretgate/tls, readOnly: true }
            {{- end }}
      volumes:
        - name: config
          configMap: { name: {{ $name }} }
        {{- if not $selfManaged }}
        - name: tls
          secret: { secretName: {{ include "secretgate.tlsSecret" . | quote }} }
        {{- end }}
