{{- $filled := include "secretgate.slots" . | fromJson }}
{{- $name := include "secretgate.name" . }}
{{- $operations := dict
  "validate" (dict "closed" (list "CREATE" "UPDATE") "open" (list "CREATE" "UPDATE" "DELETE"))
  "mutate" (dict "closed" (list "UPDATE") "open" (list "CREATE" "UPDATE" "DELETE"))
}}
{{- range $route, $kind := dict "validate" "Validating" "mutate" "Mutating" }}
{{- $conditions := dict }}
{{- range $side, $expression := get ($.Files.Get "filter.json" | fromJson).matchConditions $route }}
{{- $_ := set $conditions $side (include "secretgate.fill" (list $expression $filled.slots)) }}
{{- end }}
{{- $entries := list }}
{{- range $side, $_ := $conditions }}
{{- $rules := list (dict "apiGroups" (list "") "apiVersions" (list "v1") "resources" (list "secrets") "scope" "Namespaced" "operations" (index $operations $route $side)) }}
{{- if eq $side "open" }}
{{- $rules = append $rules (dict "apiGroups" (list "") "apiVersions" (list "v1") "resources" (list "namespaces") "scope" "Cluster" "operations" (list "DELETE")) }}
{{- end }}
{{- $entry := dict "name" (printf "fail-%s.secretgate.internal" $side) "failurePolicy" (ternary $.Values.failurePolicy "Ignore" (eq $side "closed")) "rules" $rules }}
{{- range $field, $selector := pick $.Values "namespaceSelector" "objectSelector" }}{{ if $selector }}{{ $_ := set $entry $field $selector }}{{ end }}{{ end }}
{{- $entries = append $entries $entry }}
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
    secretgate/filter-sha256: {{ printf "%s\n%s" $conditions.closed $conditions.open | sha256sum | quote }}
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
  {{- /* Both entries exist under every policy: one that an upgrade adds would start without a caBundle. */}}
  {{- range $index, $side := keys $conditions | sortAlpha }}
  - {{ index $entries $index | toYaml | indent 4 | trim }}
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    {{- if and (eq $route "mutate") (eq $side "open") ($.Values.policy | default dict).recordChanges }}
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
        expression: {{ get $conditions $side | quote }}
  {{- end }}
{{- end }}
