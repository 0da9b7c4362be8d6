{{- $audit := .Values.audit | default dict }}
{{- if $audit.enabled }}
{{- $release := include "secretgate.name" . }}
{{- $name := printf "%s-audit" $release }}
{{- $labels := merge (dict "app.kubernetes.io/component" "audit") (include "secretgate.labels" . | fromYaml) }}
{{- $metadata := dict "name" $name "namespace" .Release.Namespace "labels" $labels }}
apiVersion: v1
kind: ServiceAccount
metadata: {{ toJson $metadata }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{ omit $metadata "namespace" | toJson }}
rules:
  {{- /* Any kind can refer to a Secret. "get" stays narrow, since on subresources it reaches into Pods and nodes. */}}
  - { apiGroups: ["*"], resources: ["*"], verbs: [list] }
  - { apiGroups: [""], resources: [configmaps], resourceNames: [{{ $release }}], verbs: [get] }
  - apiGroups: [kustomize.toolkit.fluxcd.io, bitnami.com, external-secrets.io, cert-manager.io]
    resources: [kustomizations, sealedsecrets, externalsecrets, certificates]
    verbs: [get]
  - apiGroups: [openreports.io, wgpolicyk8s.io]
    resources: [reports, clusterreports, policyreports, clusterpolicyreports]
    verbs: [create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{ omit $metadata "namespace" | toJson }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }} }
---
apiVersion: batch/v1
kind: CronJob
metadata: {{ toJson $metadata }}
spec:
  schedule: {{ $audit.schedule | default "17 * * * *" | quote }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 1
      activeDeadlineSeconds: 1800
      template:
        metadata:
          labels: {{ toJson $labels }}
        spec:
          {{- include "secretgate.pod" . | nindent 10 }}
          serviceAccountName: {{ $name }}
          restartPolicy: Never
          containers:
            - name: audit
              {{- $values := merge (dict "resources" ($audit.resources | default .Values.resources)) (omit .Values "resources") }}
              {{- include "secretgate.container" (dict "Values" $values "Chart" .Chart) | nindent 14 }}
              args: [audit, --write-reports, --exit-zero, {{ printf "--policy-config-map=%s/%s" .Release.Namespace $release | quote }}]
{{- end }}
