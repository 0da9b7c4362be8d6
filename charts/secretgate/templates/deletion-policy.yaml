{{- if eq (include "secretgate.deletionPolicy" .) "on" }}
{{- $name := include "secretgate.name" . }}
{{- $policy := .Values.policy | default dict }}
{{- $generated := (.Files.Get "filter.json" | fromJson).deletionPolicy }}

{{- /* An entry with many patterns is cut into several that mean the same. */}}
{{- $listed := list }}{{ $modes := list }}{{ $exempt := list }}
{{- range $entry := $policy.protectedSecrets }}
{{- range $namespaces := chunk 300 ($entry.namespaces | default (list "*")) }}{{ range chunk 300 ($entry.names | default (list "*")) }}
{{- $listed = append $listed (dict "namespaces" $namespaces "names" .) }}
{{- end }}{{ end }}
{{- end }}
{{- range $entry := include "secretgate.enforcements" . | fromJsonArray }}
{{- $mode := ternary $entry.mode "warn" (has "protected-secret" $entry.denies) }}
{{- range chunk 300 $entry.namespaces }}{{ $modes = append $modes (dict "namespaces" . "mode" $mode) }}{{ end }}
{{- end }}
{{- range concat ($policy.allowlist | default list) (include "secretgate.ownSecrets" . | fromJsonArray) }}{{ if and (has "protected-secret" .rules) (not .paths) }}
{{- $user := include "secretgate.anyOf" (.users | default (list "*")) }}
{{- $group := ternary "\"\"" (include "secretgate.anyOf" (.groups | default list)) (empty .groups) }}
{{- $exempt = append $exempt (printf "{\"object\": %s, \"user\": %s, \"group\": %s}" (include "secretgate.anyObject" (list .)) $user $group) }}
{{- end }}{{ end }}

{{- $variables := list }}
{{- $slots := dict "policyDigest" (include "secretgate.policy" . | sha256sum) }}
{{- range $list, $entries := dict "listed" $listed "modes" $modes "exempt" $exempt }}
{{- $names := list }}
{{- range $index, $part := include "secretgate.parts" $entries | fromJsonArray }}{{ if $part }}
{{- $constant := printf "[%s]" (join ", " $part) }}
{{- if eq $list "listed" }}{{ $constant = include "secretgate.anyObject" $part }}{{ end }}
{{- if eq $list "modes" }}{{ $constant = include "secretgate.firstMode" $part }}{{ end }}
{{- $expression := include "secretgate.fill" (list (get $generated.lists $list) (dict "part" $constant)) }}
{{- $variables = append $variables (dict "name" (print $list $index) "expression" $expression) }}
{{- $names = append $names (print "variables." $list $index) }}
{{- if or (gt (len $expression) 100000) (gt (len (toJson $variables)) 800000) }}
{{- fail "protectedSecrets, namespaceModes and the allowlist of protected-secret are too large for the deletion policy: the limit is 800,000 characters, and 100,000 for one entry; use * in them, or set deletionPolicy.enabled=false" }}
{{- end }}
{{- end }}{{ end }}
{{- $_ := set $slots $list (printf "[%s]" (join ", " $names | default "false")) }}
{{- end }}

{{- /* One line, and without the two phrases on which Flux's force deletes an object. */}}
{{- $help := regexReplaceAll "(?i)(immutable) (field)" (regexReplaceAll "(?i)(is) (immutable)" (regexReplaceAll "[\\s\\pC\\pZ]+" ($policy.help | default "") " " | trim) "${1}-${2}") "${1}-${2}" }}
{{- $validations := list }}{{ $expressions := list }}
{{- range $generated.validations }}
{{- $message := include "secretgate.fill" (list .message $slots) }}
{{- if and $help (not (contains "@policyDigest@" .message)) }}{{ $message = printf "%s. Help: %s" (trimSuffix "." $message) $help }}{{ end }}
{{- $validations = append $validations (dict "expression" (include "secretgate.fill" (list .expression $slots)) "message" $message "reason" .reason) }}
{{- end }}
{{- range concat $variables $validations }}{{ $expressions = append $expressions .expression }}{{ end }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels:
    {{- include "secretgate.labels" . | nindent 4 }}
  annotations:
    secretgate/namespace: {{ .Release.Namespace | quote }}
    secretgate/filter-sha256: {{ join "\n" $expressions | sha256sum | quote }}
spec:
  {{- /* It must never refuse what the webhook would allow, so not for an error either. */}}
  failurePolicy: Ignore
  matchConstraints:
    {{- range $field, $selector := pick .Values "namespaceSelector" "objectSelector" }}
    {{- if $selector }}
    {{ $field }}: {{ toJson $selector }}
    {{- end }}
    {{- end }}
    resourceRules:
      - { apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [UPDATE, DELETE] }
      - { apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: [DELETE] }
      - { apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE], resourceNames: [{{ $name }}-policy-canary] }
  variables:
    {{- toYaml $variables | nindent 4 }}
  validations:
    {{- toYaml $validations | nindent 4 }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "secretgate.labels" . | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
