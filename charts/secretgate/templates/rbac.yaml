{{- $name := include "secretgate.name" . }}
{{- $selfManaged := eq .Values.tls.mode "self-managed" }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "secretgate.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "secretgate.labels" . | nindent 4 }}
rules:
  - { apiGroups: [""], resources: [events], verbs: [create] }
  - { apiGroups: [kustomize.toolkit.fluxcd.io], resources: [kustomizations], verbs: [get] }
  - { apiGroups: [bitnami.com], resources: [sealedsecrets], verbs: [get] }
  - { apiGroups: [external-secrets.io], resources: [externalsecrets], verbs: [get] }
  - { apiGroups: [secretgate.internal], resources: [secretexceptions], verbs: [list, watch] }
  - { apiGroups: [secretgate.internal], resources: [secretexceptions/status], verbs: [patch] }
  {{- if (.Values.policy | default dict).namespaceLabels }}
  - { apiGroups: [""], resources: [namespaces], verbs: [list, watch] }
  {{- end }}
  {{- if $selfManaged }}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    resourceNames: [{{ $name }}]
    verbs: [get, patch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "secretgate.labels" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }} }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "secretgate.metadata" . | nindent 2 }}
rules:
  - { apiGroups: [""], resources: [configmaps], resourceNames: [{{ $name }}], verbs: [get, list, watch] }
  {{- if $selfManaged }}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ include "secretgate.tlsSecret" . }}]
    verbs: [get, patch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "secretgate.metadata" . | nindent 2 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }} }
