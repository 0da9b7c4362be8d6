{{/*
The matchConditions of the four webhook entries, as JSON: {validate|mutate: {closed, open}}.

An entry has one condition, because the API server evaluates all of an entry's conditions but cuts a single
expression short. `open` leaves out what `closed` takes, so that no request is judged twice.
*/}}
{{- define "secretgate.filter" -}}
{{- $builtIn := .Files.Get "built-in.json" | fromJson -}}
{{- $policy := .Values.policy | default dict -}}
{{- $actions := merge (dict) ($policy.rules | default dict) $builtIn.rules -}}
{{- $gitopsActions := pick $actions "gitops-string-data" "gitops-untraced-value" "gitops-inline-data" "unresolved-placeholder" | values -}}
{{- $gitopsAction := ternary "deny" (ternary "ignore" "warn" (empty (without $gitopsActions "ignore"))) (has "deny" $gitopsActions) -}}

{{- $changes := include "secretgate.cel.changesData" . -}}
{{- $gitops := include "secretgate.cel.fromGitops" (list $builtIn $policy) -}}
{{- $marker := include "secretgate.cel.hasMarker" $builtIn -}}
{{- $protected := include "secretgate.cel.isProtected" (list $builtIn $policy) -}}
{{- $immutable := "object.?immutable.orValue(false)" -}}

{{- /* Per rule: the writes that it may flag, the creates that it may flag, and whether those may fail closed. */ -}}
{{- $cases := list
  (dict "action" (get $actions "legacy-token") "closes" true
    "write" (include "secretgate.cel.mintsToken" .) "create" (include "secretgate.cel.isToken" .))
  (dict "action" $gitopsAction "closes" true
    "write" (printf "(%s && %s)" $changes $gitops) "create" (printf "(has(object.data) && %s)" $gitops))
  (dict "action" (get $actions "redacted-value")
    "write" (printf "(%s && %s)" $changes $marker) "create" $marker)
  (dict "action" (get $actions "immutable-unversioned")
    "write" (printf "(%s && (oldObject == null || !oldObject.?immutable.orValue(false)))" $immutable) "create" $immutable)
  (dict "action" (get $actions "protected-secret")
    "write" (printf "(oldObject != null && %s && %s)" $protected (include "secretgate.cel.empties" .)))
  (dict "action" (get $actions "terminating-owner") "write" (include "secretgate.cel.addsOwner" $builtIn))
-}}

{{- $canary := printf "(request.?dryRun.orValue(false) && %s.hasValue())" (include "secretgate.cel.entry" (list "object" "labels" $builtIn.canaryLabel)) -}}
{{- $flagged := list $canary }}{{ $denied := list }}{{ $closedWrites := list }}{{ $closedCreates := list -}}
{{- range $cases -}}
{{- if and (eq .action "deny") .create }}{{ $denied = append $denied .create }}{{ end -}}
{{- if and (eq .action "deny") .closes -}}
{{- $closedWrites = append $closedWrites .write }}{{ $closedCreates = append $closedCreates .create -}}
{{- else if ne .action "ignore" }}{{ $flagged = append $flagged .write -}}
{{- end -}}
{{- end -}}

{{- $enforces := include "secretgate.cel.enforces" $policy -}}
{{- $exempt := include "secretgate.cel.matches" (list "request.namespace" (append (.Values.failOpenNamespaces | default list) .Release.Namespace)) -}}
{{- $mayClose := printf "%s && !%s" $enforces $exempt -}}
{{- $forced := include "secretgate.cel.forcesRecreate" . -}}

{{- $mutated := list $canary (printf "(%s && %s)" $forced (include "secretgate.cel.any" $denied)) -}}
{{- $scope := $policy.scrubLastApplied | default "stringData" -}}
{{- if ne $scope "none" -}}
{{- $mutated = append $mutated (printf "(%s && %s)" (include "secretgate.cel.needsScrub" (list $builtIn $scope)) $enforces) -}}
{{- end -}}

{{- $closable := include "secretgate.cel.any" $closedWrites -}}
{{- $validateClosed := printf "%s && %s" $closable $mayClose -}}
{{- $mutateClosed := printf "%s && %s && %s" $forced (include "secretgate.cel.any" $closedCreates) $mayClose -}}
{{- $open := include "secretgate.cel.any" $flagged -}}
{{- $deletion := ternary "false" $protected (eq (get $actions "protected-secret") "ignore") -}}
{{- /* In this order, an ordinary write does not pay for the long GitOps test a second time. */ -}}
{{- $validateOpen := printf "object == null ? %s : (%s) ? %s && !%s : %s || %s" $deletion $mayClose $open $closable $open $closable -}}
{{- $mutateOpen := printf "%s && !(%s)" (include "secretgate.cel.any" $mutated) $mutateClosed -}}
{{- dict "validate" (dict "closed" $validateClosed "open" $validateOpen) "mutate" (dict "closed" $mutateClosed "open" $mutateOpen) | toJson -}}
{{- end -}}

{{/* (list BUILT-INS SCOPE). An annotation that does not change is scrubbed only by an apply, never by a relabelling. */}}
{{- define "secretgate.cel.needsScrub" -}}
{{- $applied := include "secretgate.cel.lastApplied" (list "object") -}}
({{ $applied }}.contains("\"Secret\"")
  && ({{ $applied }}.contains("\"stringData\""){{ if eq (last .) "all" }} || {{ $applied }}.contains("\"data\""){{ end }})
  && (oldObject == null || {{ $applied }} != {{ include "secretgate.cel.lastApplied" (list "oldObject") }}
    || ({{ include "secretgate.cel.manager" . }} in ["kubectl-client-side-apply", "argocd-controller"]
      && !{{ $applied }}.contains({{ first (first .).markers | toJson }}))))
{{- end -}}
