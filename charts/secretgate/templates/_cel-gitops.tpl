{{/* Whether a GitOps source is writing. It mirrors src/gitops/attribution.ts, and may say yes more often but never less. */}}

{{/* A list of sources. */}}
{{- define "secretgate.cel.identified" -}}
{{- $users := list }}{{ $groups := list }}{{ $managers := list -}}
{{- range . -}}
{{- $users = concat $users (.users | default list) -}}
{{- $groups = concat $groups (.groups | default list) -}}
{{- $managers = concat $managers (.fieldManagers | default list) -}}
{{- end -}}
({{ include "secretgate.cel.matches" (list "request.userInfo.?username.orValue(\"\")" $users) }}
  || {{ include "secretgate.cel.matches" (list (include "secretgate.cel.manager" .) $managers) }}
  {{- if $groups }}
  || request.userInfo.?groups.orValue([]).exists(group, {{ include "secretgate.cel.matches" (list "group" $groups) }})
  {{- end }})
{{- end -}}

{{/* The built-ins. */}}
{{- define "secretgate.cel.marked" -}}
{{- $manager := include "secretgate.cel.manager" . -}}
{{- $applied := include "secretgate.cel.lastApplied" (list "object") -}}
{{- $entries := "dyn(object.metadata).?managedFields.orValue([])" -}}
{{- $owns := "entry.?fieldsV1[?\"f:metadata\"][?\"f:annotations\"][?\"f:%s\"].hasValue()" -}}
{{- $ownsApplied := printf $owns "kubectl.kubernetes.io/last-applied-configuration" -}}
{{- $trackingId := "argocd.argoproj.io/tracking-id" -}}
{{- $tracked := printf "%s.orValue(\"\").endsWith(\":/Secret:\" + request.namespace + \"/\" + object.metadata.?name.orValue(\"\"))" (include "secretgate.cel.entry" (list "object" "annotations" $trackingId)) -}}
{{- $marks := list -}}
{{- range .sources }}{{ if ne .mark.key $trackingId -}}
{{- $marks = append $marks (printf "%s.hasValue()" (include "secretgate.cel.entry" (list "object" .mark.in .mark.key))) -}}
{{- end }}{{ end -}}
{{- $other := include "secretgate.cel.any" $marks -}}
((has(object.metadata.labels) || has(object.metadata.annotations))
  && !({{ $manager }} in {{ prepend .handEdits "" | toJson }})
  && ({{ $tracked }} || {{ $other }})
  && ({{ $entries }}.exists(entry, entry.?manager.orValue("") == {{ $manager }} && entry.operation == "Apply"
      && (({{ $tracked }} && {{ printf $owns $trackingId }})
        || ({{ $other }} && entry.?fieldsV1[?"f:stringData"].hasValue())))
    || ({{ $applied }}.contains("\"Secret\"") && ({{ $tracked }} || {{ $applied }}.contains("\"stringData\""))
      && ({{ $entries }}.exists(entry, entry.?manager.orValue("") == {{ $manager }} && {{ $ownsApplied }})
        || !{{ $entries }}.exists(entry, {{ $ownsApplied }})))))
{{- end -}}

{{/* (list BUILT-INS POLICY) */}}
{{- define "secretgate.cel.fromGitops" -}}
{{- $builtIn := first . -}}
(({{ include "secretgate.cel.identified" (concat $builtIn.sources ((last .).gitopsSources | default list)) }}
  || {{ include "secretgate.cel.marked" $builtIn }})
  && !(object.type == "helm.sh/release.v1" && object.metadata.?name.orValue("").matches({{ toJson $builtIn.helmReleaseName }})
    && size(object.data) == 1 && "release" in object.data))
{{- end -}}
