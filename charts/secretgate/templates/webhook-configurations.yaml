{{- $filled := include "secretgate.slots" . | fromJson }}
{{- $name := include "secretgate.name" . }}
{{- $operations := dict
  "validate" (dict "closed" (list "CREATE" "UPDATE") "open" (list "CREATE" "UPDATE" "DELETE"))
  "mutate" (dict "closed" (list "UPDATE") "open" (list "CREATE" "UPDATE" "DELETE"))
}}
{{- $policy := .Values.policy | default dict }}
{{- $names := dict "closed" "fail-closed" "open" "fail-open" "listed" "fail-closed-listed" "labelled" "fail-open-labelled" }}
{{- /* The namespaces whose mode is enforce if no entry of namespaceModes matches, and the others. */}}
{{- $warns := eq ($policy.mode | default "enforce") "warn" }}
{{- $enforcing := dict "key" "secretgate/mode" "operator" (ternary "In" "NotIn" $warns) "values" (list (ternary "enforce" "warn" $warns)) }}
{{- $warning := merge (dict "operator" (ternary "NotIn" "In" $warns)) $enforcing }}
{{- range $route, $kind := dict "validate" "Validating" "mutate" "Mutating" }}
{{- $entries := list }}{{ $conditions := list }}
{{- range $side := list "closed" "open" "listed" "labelled" }}
{{- $entry := dict "name" (printf "%s.secretgate.internal" (get $names $side)) "failurePolicy" (ternary $.Values.failurePolicy "Ignore" (has $side (list "closed" "listed"))) }}
{{- $condition := "false" }}
{{- if or $policy.namespaceLabels (has $side (list "closed" "open")) }}
{{- $condition = include "secretgate.fill" (list (index ($.Files.Get "filter.json" | fromJson).matchConditions $route $side) $filled.slots) }}
{{- $rules := list (dict "apiGroups" (list "") "apiVersions" (list "v1") "resources" (list "secrets") "scope" "Namespaced" "operations" (index $operations $route (ternary "open" "closed" (eq $side "open")))) }}
{{- if eq $side "open" }}
{{- $rules = append $rules (dict "apiGroups" (list "") "apiVersions" (list "v1") "resources" (list "namespaces") "scope" "Cluster" "operations" (list "DELETE")) }}
{{- end }}
{{- $_ := set $entry "rules" $rules }}
{{- range $field, $selector := pick $.Values "namespaceSelector" "objectSelector" }}{{ if $selector }}{{ $_ := set $entry $field $selector }}{{ end }}{{ end }}
{{- if and $policy.namespaceLabels (ne $side "open") }}
{{- $selector := deepCopy ($.Values.namespaceSelector | default dict) }}
{{- $_ := set $selector "matchExpressions" (append ($selector.matchExpressions | default list) (ternary $enforcing $warning (eq $side "closed"))) }}
{{- $_ := set $entry "namespaceSelector" $selector }}
{{- end }}
{{- end }}
{{- $entries = append $entries $entry }}{{ $conditions = append $conditions $condition }}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $kind }}WebhookConfiguration
metadata:
  name: {{ $name }}
  labels:
    {{- include "secretgate.labels" $ | nindent 4 }}
  annotations:
    {{- range $key, $value := $.Values.webhookAnnotations }}
    {{- if hasPrefix "secretgate/" $key }}{{ fail "webhookAnnotations may not set an annotation that starts with secretgate/" }}{{ end }}
    {{ quote $key }}: {{ quote $value }}
    {{- end }}
    {{- /* For `secretgate doctor`. */}}
    secretgate/entries: {{ toJson $entries | quote }}
    secretgate/policy-sha256: {{ include "secretgate.policy" $ | sha256sum | quote }}
    secretgate/filter-sha256: {{ join "\n" $conditions | sha256sum | quote }}
    {{- with $filled.widened }}
    secretgate/filter-widened: {{ join " and " . | quote }}
    {{- end }}
    secretgate/deletion-policy: {{ include "secretgate.deletionPolicy" $ | quote }}
    secretgate/tls-mode: {{ $.Values.tls.mode }}
    secretgate/tls-secret: {{ include "secretgate.tlsSecret" $ | quote }}
    {{- if eq $.Values.tls.mode "cert-manager" }}
    cert-manager.io/inject-ca-from: {{ $.Release.Namespace }}/{{ $name }}
    {{- end }}
webhooks:
  {{- /* All entries exist under every policy: one that an upgrade adds would start without a caBundle. */}}
  {{- range $index, $entry := $entries }}
  - {{ $entry | toYaml | indent 4 | trim }}
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    {{- if and (eq $route "mutate") (hasPrefix "fail-open." $entry.name) $policy.recordChanges }}
    {{- /* Another webhook may change the values after this one has seen them. */}}
    reinvocationPolicy: IfNeeded
    {{- end }}
    timeoutSeconds: {{ $.Values.timeoutSeconds }}
    clientConfig:
      service:
        namespace: {{ $.Release.Namespace | quote }}
        name: {{ $name }}
        port: {{ $.Values.service.port }}
        path: /{{ $route }}
      {{- if eq $.Values.tls.mode "existing" }}
      {{- $bundle := required "tls.mode=existing needs tls.existing.caBundle" $.Values.tls.existing.caBundle }}
      caBundle: {{ ternary (b64enc $bundle) (nospace $bundle) (contains "-----BEGIN" $bundle) | quote }}
      {{- end }}
    matchConditions:
      - name: secretgate
        expression: {{ index $conditions $index | quote }}
  {{- end }}
{{- end }}
