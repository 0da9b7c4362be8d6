{{/*
"npm run generate" writes the conditions into filter.json, from the rules' own source. Each @name@ in them is a slot
for a constant that comes from the values, and this file fills those in.

An expression may have 100,000 characters, so each list has a share of that. One that is longer is replaced with a
wider one, which makes the API server send more requests, and only ever to the fail-open entry.
*/}}

{{/* (list EXPRESSION SLOTS). In one pass, so that an @ in the policy stays text. */}}
{{- define "secretgate.fill" -}}
{{- range $index, $part := splitList "@" (first .) -}}
{{- if eq (mod $index 2) 0 }}{{ $part }}{{ else }}{{ get (last $) $part | toString | required (printf "no slot %s" $part) }}{{ end -}}
{{- end -}}
{{- end -}}

{{/* JSON: {slots, widened}. The second names the lists that did not fit. */}}
{{- define "secretgate.slots" -}}
{{- $policy := .Values.policy | default dict -}}
{{- $slots := dict }}{{ $widened := list -}}
{{- $lengths := list 63 32 16 12 10 8 6 4 2 0 -}}

{{- range $id, $default := (.Files.Get "filter.json" | fromJson).defaultActions -}}
{{- $action := get ($policy.rules | default dict) $id | default $default -}}
{{- $_ := set $slots (print "runs." $id) (ne $action "ignore") -}}
{{- $_ := set $slots (print "denies." $id) (eq $action "deny") -}}
{{- end -}}

{{- $scope := $policy.scrubLastApplied | default "stringData" -}}
{{- $_ := set $slots "scrubs" (ne $scope "none") -}}
{{- $_ := set $slots "scrubsAll" (eq $scope "all") -}}
{{- $_ := set $slots "recordsChanges" ($policy.recordChanges | default false) -}}

{{- /* Where a write may fail closed. Widened, that is wherever no warn entry could match. */ -}}
{{- $otherwise := dict "namespaces" (list "*") "mode" ($policy.mode | default "enforce") -}}
{{- $modes := $policy.namespaceModes | default list -}}
{{- $failOpen := dict "namespaces" (append (.Values.failOpenNamespaces | default list) .Release.Namespace) "mode" "warn" -}}
{{- $closed := include "secretgate.firstMode" (concat (list $failOpen) $modes (list $otherwise)) -}}
{{- if gt (len $closed) 50000 -}}
{{- $widened = append $widened "namespaceModes" -}}
{{- $warning := list $failOpen -}}
{{- range $modes }}{{ if eq .mode "warn" }}{{ $warning = append $warning . }}{{ end }}{{ end -}}
{{- range $lengths }}{{ if gt (len $closed) 50000 -}}
{{- $wider := dict "namespaces" (include "secretgate.widenedNamespaces" (list $warning .) | fromJsonArray) "mode" "warn" -}}
{{- $closed = include "secretgate.firstMode" (list $wider $otherwise) -}}
{{- end }}{{ end -}}
{{- end -}}
{{- $_ := set $slots "closedNamespaces" $closed -}}

{{- $enforced := include "secretgate.firstMode" (append $modes $otherwise) -}}
{{- if gt (len $enforced) 8000 }}{{ $enforced = toJson "^[^/]*/" }}{{ end -}}
{{- $_ := set $slots "enforcedNamespaces" $enforced -}}

{{- $listed := $policy.protectedSecrets | default list -}}
{{- $protected := include "secretgate.anyObject" $listed -}}
{{- range $lengths }}{{ if gt (len $protected) 8000 -}}
{{- $wider := dict "namespaces" (include "secretgate.widenedNamespaces" (list $listed .) | fromJsonArray) -}}
{{- $protected = include "secretgate.anyObject" (list $wider) -}}
{{- end }}{{ end -}}
{{- $_ := set $slots "protectedSecrets" $protected -}}

{{- $sources := $policy.gitopsSources | default list -}}
{{- $patterns := dict -}}
{{- range $field := list "users" "groups" "fieldManagers" -}}
{{- $all := list -}}
{{- range $sources }}{{ $all = concat $all (get . $field | default list) }}{{ end -}}
{{- $_ := set $patterns $field (include "secretgate.anyOf" $all) -}}
{{- if eq $field "groups" }}{{ $_ := set $slots "sources.hasGroups" (not (empty $all)) }}{{ end -}}
{{- end -}}
{{- $fits := le (len (join "" (values $patterns))) 8000 -}}
{{- if not $fits }}{{ $widened = append $widened "gitopsSources" }}{{ end -}}
{{- range $field, $pattern := $patterns }}{{ $_ := set $slots (print "sources." $field) (ternary $pattern "\"$a\"" $fits) }}{{ end -}}
{{- $_ := set $slots "sources.any" (not (empty $sources)) -}}
{{- $_ := set $slots "sources.exact" (and $fits (not (empty $sources))) -}}
{{- /* A match costs a fortieth of the two lengths' product. The groups may use 15% of the limit of a million. */ -}}
{{- $_ := set $slots "sources.maxGroupText" (div 6000000 (len $patterns.groups) | toString) -}}

{{- dict "slots" $slots "widened" $widened | toJson -}}
{{- end -}}
