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

{{/*
A JSON list of {namespaces, mode, denies, runs}: namespaceModes with what each entry inherits, and then one for all other
namespaces. `denies` and `runs` list rule ids. For the last, `mayDeny` adds those that a label can make deny.
*/}}
{{- define "secretgate.enforcements" -}}
{{- $policy := .Values.policy | default dict -}}
{{- $generated := .Files.Get "filter.json" | fromJson -}}
{{- $listed := $policy.namespaceModes | default list -}}
{{- $known := dict -}}
[{{- range $index, $entry := append $listed (dict "namespaces" (list "*")) -}}
{{- $level := $entry.level | default $policy.level -}}
{{- $byLabel := and $policy.namespaceLabels (eq $index (len $listed)) -}}
{{- $key := toJson (list $level $entry.rules $byLabel) -}}
{{- if not (hasKey $known $key) -}}
{{- $denies := list }}{{ $mayDeny := list }}{{ $runs := list -}}
{{- range $id, $default := $generated.defaultActions -}}
{{- $named := get ($entry.rules | default dict) $id | default (get ($policy.rules | default dict) $id) -}}
{{- $byStrict := and (not $named) (has $id $generated.deniedByStrict) -}}
{{- if ne $named "ignore" }}{{ $runs = append $runs $id }}{{ end -}}
{{- if or (eq ($named | default $default) "deny") (and $byStrict (not $byLabel) (eq ($level | toString) "strict")) }}{{ $denies = append $denies $id -}}
{{- else if and $byStrict $byLabel }}{{ $mayDeny = append $mayDeny $id }}{{ end -}}
{{- end -}}
{{- $_ := set $known $key (dict "denies" $denies "mayDeny" $mayDeny "runs" $runs) -}}
{{- end -}}
{{- if $index }},{{ end -}}
{{- merge (dict "namespaces" $entry.namespaces "mode" ($entry.mode | default $policy.mode | default "enforce")) (get $known $key) | toJson -}}
{{- end }}]
{{- end -}}

{{/*
(list ROOT ENFORCEMENTS IDS): CEL that says yes only where one of the rules denies. If the lists are too long for that,
it leaves out the entries that deny, and if they still are, it is empty.
*/}}
{{- define "secretgate.closes" -}}
{{- $all := list }}{{ $others := list -}}
{{- range $entry := index . 1 -}}
{{- $mode := "warn" -}}
{{- range last $ }}{{ if has . $entry.denies }}{{ $mode = "enforce" }}{{ end }}{{ end -}}
{{- $all = append $all (dict "namespaces" $entry.namespaces "mode" $mode) -}}
{{- if eq $mode "warn" }}{{ $others = append $others (last $all) }}{{ end -}}
{{- end -}}
{{- if not $others }}true
{{- else if eq (len $others) (len $all) }}false
{{- else -}}
{{- $list := include "secretgate.firstMode" $all -}}
{{- if gt (len $list) 3000 }}{{ $list = include "secretgate.firstMode" (append $others (last $all)) }}{{ end -}}
{{- if le (len $list) 3000 }}{{ include "secretgate.fill" (list ((first .).Files.Get "filter.json" | fromJson).namespaceIn (dict "list" $list)) }}{{ end -}}
{{- end -}}
{{- end -}}

{{/* JSON: {slots, widened}. The second names the lists that did not fit. */}}
{{- define "secretgate.slots" -}}
{{- $policy := .Values.policy | default dict -}}
{{- $slots := dict }}{{ $widened := list -}}
{{- $lengths := list 63 32 16 12 10 8 6 4 2 0 -}}

{{- $generated := .Files.Get "filter.json" | fromJson -}}
{{- $enforcements := include "secretgate.enforcements" . | fromJsonArray -}}
{{- range $id, $_ := $generated.defaultActions -}}
{{- $_ := set $slots (print "runs." $id) false }}{{ $_ := set $slots (print "denies." $id) false -}}
{{- end -}}
{{- range $enforcements -}}
{{- range .runs }}{{ $_ := set $slots (print "runs." .) true }}{{ end -}}
{{- range concat .denies .mayDeny }}{{ $_ := set $slots (print "denies." .) true }}{{ end -}}
{{- end -}}

{{- $room := 50000 -}}
{{- range $generated.closingGroups -}}
{{- $closes := include "secretgate.closes" (list $ $enforcements .) -}}
{{- if not $closes }}{{ $widened = append $widened "namespaceModes" }}{{ end -}}
{{- $_ := set $slots (print "closes." (first .)) ($closes | default "false") -}}
{{- if gt (len $closes) (len "false") }}{{ $room = sub $room (mul 2 (len $closes)) }}{{ end -}}
{{- end -}}

{{- $requiring := list -}}
{{- range $policy.requirements }}{{ if .origins }}{{ $requiring = concat $requiring .namespaces }}{{ end }}{{ end -}}
{{- $_ := set $slots "requiresOrigins" (not (empty $requiring)) -}}
{{- if gt (len (include "secretgate.anyOf" $requiring)) 2000 }}{{ $requiring = list "*" }}{{ end -}}
{{- $_ := set $slots "requiringNamespaces" (include "secretgate.anyOf" $requiring) -}}

{{- $scope := $policy.scrubLastApplied | default "stringData" -}}
{{- $_ := set $slots "scrubs" (ne $scope "none") -}}
{{- $_ := set $slots "scrubsAll" (eq $scope "all") -}}
{{- $_ := set $slots "recordsChanges" ($policy.recordChanges | default false) -}}

{{- /* Where a write may fail closed. Widened, that is wherever no warn entry could match. */ -}}
{{- $otherwise := dict "namespaces" (list "*") "mode" (ternary "enforce" (last $enforcements).mode ($policy.namespaceLabels | default false)) -}}
{{- $modes := initial $enforcements -}}
{{- $failOpen := dict "namespaces" (append (.Values.failOpenNamespaces | default list) .Release.Namespace) "mode" "warn" -}}
{{- $closed := include "secretgate.firstMode" (concat (list $failOpen) $modes (list $otherwise)) -}}
{{- /* Under namespaceLabels, the same namespaces in two halves: those that an entry matches, and the rest. */ -}}
{{- $taken := list $failOpen -}}
{{- range $modes }}{{ $taken = append $taken (dict "namespaces" .namespaces "mode" "warn") }}{{ end -}}
{{- $listedClosed := include "secretgate.firstMode" (concat (list $failOpen) $modes) -}}
{{- $unlistedClosed := include "secretgate.firstMode" (append $taken $otherwise) -}}
{{- if gt (len $closed) $room -}}
{{- $widened = append $widened "namespaceModes" -}}
{{- $warning := list $failOpen -}}
{{- range $modes }}{{ if eq .mode "warn" }}{{ $warning = append $warning . }}{{ end }}{{ end -}}
{{- range $lengths }}{{ if gt (len $closed) $room -}}
{{- $wider := dict "namespaces" (include "secretgate.widenedNamespaces" (list $warning .) | fromJsonArray) "mode" "warn" -}}
{{- $closed = include "secretgate.firstMode" (list $wider $otherwise) -}}
{{- end }}{{ end -}}
{{- $listedClosed = include "secretgate.firstMode" (list $failOpen) }}{{ $unlistedClosed = $closed -}}
{{- end -}}
{{- $_ := set $slots "closedNamespaces" $closed -}}
{{- $_ := set $slots "listedNamespaces" $listedClosed -}}
{{- $_ := set $slots "unlistedNamespaces" $unlistedClosed -}}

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

{{- dict "slots" $slots "widened" (uniq $widened) | toJson -}}
{{- end -}}
