{{- if .Values.prometheusRule.enabled }}
{{- $job := printf "job=%q,namespace=%q" (include "secretgate.name" .) .Release.Namespace }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "secretgate.metadata" . | nindent 2 }}
    {{- with .Values.prometheusRule.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups:
    - name: secretgate
      rules:
        - alert: SecretgateDown
          expr: absent(up{ {{- $job -}} } == 1)
          for: 5m
          labels: { severity: critical }
          annotations:
            summary: No replica is up, so GitOps writes of Secret values are refused. Run "secretgate doctor".
        - alert: SecretgatePolicyBroken
          expr: secretgate_policy_last_reload_successful{ {{- $job -}} } == 0
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: The policy file is broken and an older one is in force. The log names the mistake.
        - alert: SecretgateWatchBroken
          expr: secretgate_watch_up{ {{- $job -}} } == 0
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: A replica cannot watch a resource. Without its watch, SecretExceptions stop counting after 15 minutes. Run "secretgate doctor".
        - alert: SecretgateCertificateFailing
          expr: secretgate_certificate_last_reload_successful{ {{- $job -}} } == 0
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: The certificate cannot be loaded or renewed. Run "secretgate doctor".
        - alert: SecretgateCertificateExpiring
          expr: secretgate_certificate_expiry_timestamp_seconds{ {{- $job -}} } - time() < 7 * 86400
          for: 15m
          labels: { severity: critical }
          annotations:
            summary: The certificate ends within a week. Run "secretgate doctor".
        - alert: SecretgateAllowlistExpiring
          expr: secretgate_allowlist_next_expiry_timestamp_seconds{ {{- $job -}} } - time() < 14 * 86400
          for: 1h
          labels: { severity: warning }
          annotations:
            summary: An allowlist entry or a SecretException lapses within 14 days. "secretgate doctor" names it.
        - alert: SecretgateDenyingGitOps
          {{- /* Argo CD gives up within minutes, so one denial counts. A series that is new has not increased. */}}
          {{- $denials := printf "secretgate_findings_total{%s,action=\"deny\",source!=\"none\"}" $job }}
          expr: sum by (rule, source) (({{ $denials }} unless last_over_time({{ $denials }}[1h] offset 1h)) or increase({{ $denials }}[1h])) > 0
          labels: { severity: warning }
          annotations:
            summary: A GitOps source was denied within the last hour, so its sync may be stuck. The log names the Secret.
{{- end }}
