{{- define "secretgate.name" -}}
{{- $derived := ternary .Release.Name (printf "%s-secretgate" .Release.Name) (contains "secretgate" .Release.Name) -}}
{{- .Values.fullnameOverride | default $derived | trunc 45 | trimSuffix "-" -}}
{{- end -}}

{{- define "secretgate.selectorLabels" -}}
app.kubernetes.io/name: secretgate
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/component: webhook
{{- end -}}

{{- define "secretgate.labels" -}}
{{ include "secretgate.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* The metadata of a namespaced object that has the release's name. */}}
{{- define "secretgate.metadata" -}}
name: {{ include "secretgate.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "secretgate.labels" . | nindent 2 }}
{{- end -}}

{{- define "secretgate.tlsSecret" -}}
{{- if eq .Values.tls.mode "existing" -}}
{{- required "tls.mode=existing needs tls.existing.secretName" .Values.tls.existing.secretName -}}
{{- else -}}
{{- include "secretgate.name" . }}-{{ ternary "tls" "serving" (eq .Values.tls.mode "self-managed") -}}
{{- end -}}
{{- end -}}

{{/*
A JSON list of allowlist entries: one if protectedSecrets covers a Secret that Helm has to delete for this release,
which are the certificate's and Helm's own records, and otherwise none.
*/}}
{{- define "secretgate.ownSecrets" -}}
{{- $names := list (printf "sh.helm.release.v1.%s.v*" .Release.Name) -}}
{{- if eq .Values.tls.mode "self-managed" }}{{ $names = append $names (include "secretgate.tlsSecret" .) }}{{ end -}}
{{- $covered := printf "[%s]" (include "secretgate.anyObject" ((.Values.policy | default dict).protectedSecrets | default list)) | fromJsonArray | first -}}
{{- $entries := list -}}
{{- range $names }}{{ if regexMatch $covered (printf "%s/%s" $.Release.Namespace (replace "*" "1" .)) -}}
{{- $entries = list (dict "rules" (list "protected-secret") "namespaces" (list $.Release.Namespace) "names" $names "reason" "Added by the chart, so that Helm can uninstall this release") -}}
{{- end }}{{ end -}}
{{- toJson $entries -}}
{{- end -}}

{{- define "secretgate.policy" -}}
{{- $policy := deepCopy (.Values.policy | default dict) -}}
{{- with include "secretgate.ownSecrets" . | fromJsonArray -}}
{{- $_ := set $policy "allowlist" (concat ($policy.allowlist | default list) .) -}}
{{- end -}}
{{- toYaml $policy -}}
{{- end -}}

{{/* What the webhook's container and the test's have in common. */}}
{{- define "secretgate.container" -}}
{{- $image := .Values.image -}}
{{- $version := ternary (printf "@%s" $image.digest) (printf ":%v" ($image.tag | default .Chart.AppVersion)) (not (empty $image.digest)) -}}
image: {{ print $image.repository $version | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
resources:
  {{- toYaml .Values.resources | nindent 2 }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- end -}}

{{- define "secretgate.pod" -}}
{{- $fields := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" -}}
enableServiceLinks: false
securityContext:
  {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- range $field, $value := $fields }}
{{- if $value }}
{{ $field }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end -}}

{{/* The seconds in a duration such as 1h30m. */}}
{{- define "secretgate.seconds" -}}
{{- $total := 0 -}}
{{- range regexFindAll "[0-9]+[hms]" . -1 -}}
{{- $total = add $total (mul (regexFind "[0-9]+" . | atoi) (get (dict "h" 3600 "m" 60 "s" 1) (trunc -1 .))) -}}
{{- end -}}
{{- $total -}}
{{- end -}}

{{/* "on" or "off". Values that --reuse-values brings from an older chart have no deletionPolicy. */}}
{{- define "secretgate.deletionPolicy" -}}
{{- $denies := false -}}
{{- range include "secretgate.enforcements" . | fromJsonArray }}{{ if has "protected-secret" .denies }}{{ $denies = true }}{{ end }}{{ end -}}
{{- ternary "on" "off" (and (dig "enabled" true (.Values.deletionPolicy | default dict)) $denies) -}}
{{- end -}}
