{{- $name := include "secretgate.name" . }}
{{- if eq .Values.tls.mode "self-managed" }}
{{- $lifetime := include "secretgate.seconds" .Values.tls.selfManaged.certificateLifetime | atoi }}
{{- if or (lt $lifetime 10) (gt $lifetime (include "secretgate.seconds" .Values.tls.selfManaged.caLifetime | atoi)) }}
{{- fail "tls.selfManaged.certificateLifetime must be at least 10s, and no longer than caLifetime" }}
{{- end }}
{{- /* Shipped empty for the replicas to fill, since the right to create cannot be limited to one name. */}}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "secretgate.tlsSecret" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "secretgate.labels" . | nindent 4 }}
type: Opaque
{{- else if eq .Values.tls.mode "cert-manager" }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "secretgate.metadata" . | nindent 2 }}
spec:
  secretName: {{ include "secretgate.tlsSecret" . }}
  dnsNames: [{{ $name }}.{{ .Release.Namespace }}.svc]
  duration: {{ .Values.tls.certManager.duration }}
  privateKey: { algorithm: ECDSA, size: 256, rotationPolicy: Always }
  usages: [digital signature, server auth]
  issuerRef: {{ .Values.tls.certManager.issuerRef | default (dict "kind" "Issuer" "name" $name) | toJson }}
{{- if empty .Values.tls.certManager.issuerRef }}
---
{{- /* A CA of its own, so that caBundle stays the same while the serving certificate is renewed. */}}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "secretgate.metadata" . | nindent 2 }}
spec:
  ca: { secretName: {{ $name }}-ca }
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}-ca
  namespace: {{ .Release.Namespace | quote }}
spec:
  isCA: true
  commonName: {{ $name }}-ca
  secretName: {{ $name }}-ca
  duration: 87600h
  {{- /* With the same key, a renewed CA still vouches for what the old one signed. */}}
  privateKey: { algorithm: ECDSA, size: 256, rotationPolicy: Never }
  issuerRef: { kind: Issuer, name: {{ $name }}-self-signed }
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-self-signed
  namespace: {{ .Release.Namespace | quote }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
