{{/*
Building blocks of the filter, each a CEL expression in parentheses. An error in one refuses the write under
failurePolicy Fail, so every field that may be absent is read with `?`.
*/}}

{{/* (list TEXT PATTERNS). Patterns are escaped as a string, and first as a regular expression if need be, so they stay text. */}}
{{- define "secretgate.cel.matches" -}}
{{- $choices := list -}}
{{- range last . }}{{ $choices = append $choices (regexQuoteMeta . | splitList "\\*" | join ".*") }}{{ end -}}
{{- if contains "*" (join "" (last .)) -}}
{{ first . }}.matches({{ printf "(?s)^(?:%s)$" (join "|" $choices) | toJson }})
{{- else -}}
({{ first . }} in {{ last . | toJson }})
{{- end -}}
{{- end -}}

{{/* A list of expressions. */}}
{{- define "secretgate.cel.any" -}}
({{ join " || " . | default "false" }})
{{- end -}}

{{/* (list OBJECT "labels"|"annotations" KEY), as an optional. */}}
{{- define "secretgate.cel.entry" -}}
{{ index . 0 }}.metadata.?{{ index . 1 }}[?{{ index . 2 | toJson }}]
{{- end -}}

{{- define "secretgate.cel.manager" -}}
dyn(request.options).?fieldManager.orValue("")
{{- end -}}

{{/* (list OBJECT) */}}
{{- define "secretgate.cel.lastApplied" -}}
{{ include "secretgate.cel.entry" (list (first .) "annotations" "kubectl.kubernetes.io/last-applied-configuration") }}.orValue("")
{{- end -}}

{{/* Whole maps are compared: a loop over many keys takes seconds. */}}
{{- define "secretgate.cel.changesData" -}}
(has(object.data) && (oldObject == null || !has(oldObject.data) || object.data != oldObject.data))
{{- end -}}

{{- define "secretgate.cel.isToken" -}}
(object.type == "kubernetes.io/service-account-token")
{{- end -}}

{{- define "secretgate.cel.mintsToken" -}}
({{ include "secretgate.cel.isToken" . }} && (oldObject == null
  || {{ include "secretgate.cel.entry" (list "object" "annotations" "kubernetes.io/service-account.name") }}.orValue("")
  != {{ include "secretgate.cel.entry" (list "oldObject" "annotations" "kubernetes.io/service-account.name") }}.orValue("")
  || (object.?data.?token.orValue("") == "" && oldObject.?data.?token.orValue("") != "")))
{{- end -}}

{{/* The built-ins. Past 1000 keys the loop is too slow, so the webhook looks instead. */}}
{{- define "secretgate.cel.hasMarker" -}}
(has(object.data) && (size(object.data) > 1000 || object.data.exists(key, object.data[key] in {{ toJson .markers }})))
{{- end -}}

{{/* An update that the API server refuses with a 422, on which forcing tools delete and re-create. */}}
{{- define "secretgate.cel.forcesRecreate" -}}
(oldObject != null && (object.type != oldObject.type || (oldObject.?immutable.orValue(false)
  && (!object.?immutable.orValue(false) || object.?data.orValue({}) != oldObject.?data.orValue({})))))
{{- end -}}

{{/* The policy. */}}
{{- define "secretgate.cel.enforces" -}}
({{ range .namespaceModes -}}
{{ include "secretgate.cel.matches" (list "request.namespace" .namespaces) }} ? {{ eq .mode "enforce" }} : {{ end -}}
{{ ne (.mode | default "enforce") "warn" }})
{{- end -}}

{{/* (list BUILT-INS POLICY). Of the stored Secret, which must exist. */}}
{{- define "secretgate.cel.isProtected" -}}
({{ include "secretgate.cel.entry" (list "oldObject" "labels" (first .).protectedLabel) }}.orValue("") == "true"
  || {{ include "secretgate.cel.entry" (list "oldObject" "labels" (first .).sealingKeyLabel) }}.hasValue()
  {{- range (last .).protectedSecrets }}
  || ({{ include "secretgate.cel.matches" (list "request.namespace" (.namespaces | default (list "*"))) }}
    && {{ include "secretgate.cel.matches" (list "oldObject.metadata.name" (.names | default (list "*"))) }})
  {{- end }})
{{- end -}}

{{- define "secretgate.cel.empties" -}}
(oldObject != null && has(oldObject.data) && (!has(object.data) || (object.data != oldObject.data
  && (size(object.data) > 1000 || object.data.all(key, object.data[key] == "" || object.data[key] == null)))))
{{- end -}}

{{/* The built-ins. */}}
{{- define "secretgate.cel.addsOwner" -}}
(oldObject != null && object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind in {{ toJson .ownerKinds }}
  && !oldObject.metadata.?ownerReferences.orValue([]).exists(known, known.uid == owner.uid)))
{{- end -}}
