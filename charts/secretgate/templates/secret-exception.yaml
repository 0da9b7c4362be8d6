{{- /* A template, since Helm never upgrades what is in crds/. A second release leaves it to the first. */}}
{{- $crd := "secretexceptions.secretgate.internal" }}
{{- if dig "installCRD" true (.Values.exceptions | default dict) }}
{{- $existing := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $crd }}
{{- $owner := dig "metadata" "annotations" dict $existing }}
{{- if or (not $existing) (and (eq (get $owner "meta.helm.sh/release-name") .Release.Name) (eq (get $owner "meta.helm.sh/release-namespace") .Release.Namespace)) }}
{{- $list := dict "type" "array" "minItems" 1 "maxItems" 50 "items" (dict "type" "string" "minLength" 1 "maxLength" 253) }}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ $crd }}
  annotations:
    {{- /* Deleting it would delete every team's exceptions. */}}
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: secretgate.internal
  scope: Namespaced
  names: { kind: SecretException, plural: secretexceptions, singular: secretexception }
  versions:
    - name: v1
      served: true
      storage: true
      subresources: { status: {} }
      additionalPrinterColumns:
        - { name: Rules, type: string, jsonPath: .spec.rules }
        - { name: Expires, type: string, jsonPath: .spec.expires }
        - { name: State, type: string, jsonPath: .status.state }
        - { name: Why, type: string, jsonPath: .status.message }
      schema:
        openAPIV3Schema:
          description: Exempts Secrets of its own namespace from rules, as far as secretgate's policy delegates that.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [rules, names, reason, expires]
              properties:
                rules: {{ merge (dict "description" "Rule ids.") $list | toJson }}
                names: {{ merge (dict "description" "Names, in which * matches any run of characters.") $list | toJson }}
                keys: {{ merge (dict "description" "If given, every offending key must be listed.") $list | toJson }}
                reason: { type: string, maxLength: 512, pattern: '\S' }
                expires:
                  description: Good through this day, UTC.
                  type: string
                  pattern: '^\d{4}-\d\d-\d\d(T00:00:00Z)?$'
            status:
              type: object
              properties:
                state: { type: string }
                message: { type: string }
{{- end }}
{{- end }}
---
# Whoever may edit a namespace may write exceptions there. The policy decides what they count for.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "secretgate.name" . }}-exceptions
  labels:
    {{- include "secretgate.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - { apiGroups: [secretgate.internal], resources: [secretexceptions], verbs: [get, list, watch, create, update, patch, delete] }
  - { apiGroups: [openreports.io, wgpolicyk8s.io], resources: [reports, policyreports], verbs: [get, list, watch] }
