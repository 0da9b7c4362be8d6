# Every key of policy format version 1 in release 0.2.0.
version: 1
mode: enforce
namespaceModes:
  - { namespaces: [sandbox-strict], mode: enforce }
  - { namespaces: ['sandbox-*'], mode: warn }
rules:
  gitops-string-data: deny
  gitops-untraced-value: deny
  gitops-inline-data: deny
  legacy-token: deny
  immutable-unversioned: record
  unresolved-placeholder: ignore
  redacted-value: warn
  plaintext-in-git: deny
  protected-secret: deny
  terminating-owner: warn
  secret-sub-path: deny
  secret-env: warn
  secret-read-access: warn
  external-secret-immutable: warn
  sealed-secret-scope: deny
  sync-failing: warn
  leftover-keys: warn
  last-applied-values: record
  tls-expiring: warn
  plaintext-outside-secret: record
  sops-not-encrypted: deny
  generated-value: record
  audit-policy-logs-secrets: record
  malformed-value: deny
  secret-missing: deny
  stale-consumer: record
  secret-unused: warn
gitopsSources:
  - { name: pipeline, users: ['ci-*'], groups: [robots], fieldManagers: [deploy] }
allowlist:
  - rules: [gitops-string-data, gitops-inline-data]
    namespaces: [shop]
    names: ['repo-*']
    users: ['*:argocd-application-controller']
    groups: [deployers]
    sources: [argocd]
    apps: [shop]
    keys: [url]
    reason: Repository addresses
    expires: 2027-06-30
  - { rules: [gitops-string-data], names: [lapsed], reason: Migration, expires: 2020-01-01 }
  - { rules: [legacy-token], serviceAccounts: [builder], reason: An old build system }
  - { rules: [protected-secret], users: [operator], reason: Restores }
  - { rules: [gitops-string-data, plaintext-in-git], paths: [examples], reason: Examples }
presets: [argocd-cluster-add, argocd-operator, argo-workflows, rancher, istio, openshift, velero, plain-configuration]
protectedSecrets:
  - { namespaces: [shop], names: ['vault-*'] }
scrubLastApplied: all
help: https://wiki.example.com/secrets
exceptions:
  delegated: { namespaces: ['team-*'], rules: [gitops-string-data, gitops-inline-data], maxDays: 45 }
