{{- define "secretgate.testHook" -}}
annotations:
  helm.sh/hook: test
  helm.sh/hook-weight: "-1"
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded,hook-failed
{{- end -}}

{{- if .Values.tests.enabled }}
{{- $release := include "secretgate.name" . }}
{{- $name := printf "%s-doctor" $release }}
{{- $canaries := dict "apiGroups" (list "") "resources" (list "secrets") "verbs" (list "create") }}
{{- $grants := list
  (dict "kind" "ClusterRole" "name" $name "rules" (list
    (dict "apiGroups" (list "admissionregistration.k8s.io") "resources" (list "validatingwebhookconfigurations" "mutatingwebhookconfigurations" "validatingadmissionpolicies" "validatingadmissionpolicybindings") "resourceNames" (list $release) "verbs" (list "get"))
    (dict "apiGroups" (list "") "resources" (list "namespaces") "verbs" (list "list"))
    (dict "apiGroups" (list "secretgate.internal") "resources" (list "secretexceptions") "verbs" (list "list"))))
  (dict "kind" "Role" "name" $name "namespace" .Release.Namespace "rules" (list
    $canaries
    (dict "apiGroups" (list "") "resources" (list "secrets") "resourceNames" (list (include "secretgate.tlsSecret" .)) "verbs" (list "get"))
    (dict "apiGroups" (list "") "resources" (list "configmaps") "resourceNames" (list $release) "verbs" (list "get"))
    (dict "apiGroups" (list "discovery.k8s.io") "resources" (list "endpointslices") "verbs" (list "list"))))
}}
{{- /* "helm test --logs" looks for a Pod under the name of every hook, so all have the Pod's. */}}
{{- if ne .Values.tests.canaryNamespace .Release.Namespace }}
{{- $grants = append $grants (dict "kind" "Role" "name" $name "namespace" .Values.tests.canaryNamespace "rules" (list $canaries)) }}
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  {{- include "secretgate.testHook" . | nindent 2 }}
{{- range $grants }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}
metadata:
  {{- pick . "name" "namespace" | toYaml | nindent 2 }}
  {{- include "secretgate.testHook" . | nindent 2 }}
rules:
  {{- toYaml .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}Binding
metadata:
  {{- pick . "name" "namespace" | toYaml | nindent 2 }}
  {{- include "secretgate.testHook" . | nindent 2 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ .kind }}, name: {{ .name }} }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Release.Namespace | quote }} }
{{- end }}
---
apiVersion: v1
kind: Pod
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  annotations:
    helm.sh/hook: test
    {{- /* It stays until the next test, for its log. */}}
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "secretgate.pod" . | nindent 2 }}
  serviceAccountName: {{ $name }}
  restartPolicy: Never
  containers:
    - name: doctor
      {{- include "secretgate.container" . | nindent 6 }}
      args: [doctor, --name={{ $release }}, {{ printf "--canary-namespace=%s" .Values.tests.canaryNamespace | quote }}]
{{- end }}
