{{/* The policy's lists as regular expressions in CEL string literals. Each pattern is escaped twice, so it stays text. */}}

{{/* (list PATTERNS STAR SUFFIX): the choices of a regular expression. STAR is what `*` stands for. */}}
{{- define "secretgate.choices" -}}
{{- range $index, $pattern := first . }}{{ if $index }}|{{ end }}{{ regexQuoteMeta $pattern | splitList "\\*" | join (index $ 1) }}{{ last $ }}{{ end -}}
{{- end -}}

{{/* A list of patterns for any text. An empty list matches nothing. */}}
{{- define "secretgate.anyOf" -}}
{{- ternary "$a" (printf "(?s)^(?:%s)$" (include "secretgate.choices" (list . ".*" ""))) (empty .) | toJson -}}
{{- end -}}

{{/* A list of {namespaces, names}, for the text NAMESPACE/NAME. */}}
{{- define "secretgate.anyObject" -}}
{{- $choices := list -}}
{{- range . -}}
{{- $namespaces := include "secretgate.choices" (list (.namespaces | default (list "*")) "[^/]*" "") -}}
{{- $names := include "secretgate.choices" (list (.names | default (list "*")) "[^/]*" "") -}}
{{- $choices = append $choices (printf "(?:%s)/(?:%s)" $namespaces $names) -}}
{{- end -}}
{{- printf "^(?:%s)$" (join "|" $choices) | toJson -}}
{{- end -}}

{{/* A list of {namespaces, mode}, for the text NAMESPACE/!. What it finds ends in "/" if the first match enforces. */}}
{{- define "secretgate.firstMode" -}}
{{- $choices := list -}}
{{- range . }}{{ if .namespaces -}}
{{- $choices = append $choices (include "secretgate.choices" (list .namespaces "[^/]*" (ternary "/" "/!" (eq .mode "enforce")))) -}}
{{- end }}{{ end -}}
{{- printf "^(?:%s)" (join "|" $choices) | toJson -}}
{{- end -}}

{{/* (list ENTRIES LENGTH): their namespaces cut to a length, as a JSON list. It matches all that they match, and more. */}}
{{- define "secretgate.widenedNamespaces" -}}
{{- $found := dict -}}
{{- range first . }}{{ range .namespaces | default (list "*") -}}
{{- $_ := set $found (ternary (printf "%s*" (trunc (last $) .)) . (gt (len .) (last $))) true -}}
{{- end }}{{ end -}}
{{- keys $found | sortAlpha | toJson -}}
{{- end -}}

{{/* A list, as a JSON list of parts that each fit in one expression. */}}
{{- define "secretgate.parts" -}}
{{- $parts := list }}{{ $part := list }}{{ $size := 0 -}}
{{- range . -}}
{{- if and $part (gt (add $size (len (toJson .))) 40000) }}{{ $parts = append $parts $part }}{{ $part = list }}{{ $size = 0 }}{{ end -}}
{{- $part = append $part . }}{{ $size = add $size (len (toJson .)) -}}
{{- end -}}
{{- append $parts $part | toJson -}}
{{- end -}}
