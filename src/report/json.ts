import { messageOf } from '../policy/finding.ts';
import type { Report, ReportedFinding } from '../scan/report.ts';
import { byApp } from './groups.ts';

export function jsonOfFinding(finding: ReportedFinding): object {
  const {
    rule,
    action,
    kind,
    namespace,
    name,
    file = null,
    line = null,
    keys,
    source,
    app,
    wouldDeny,
    hook,
    lastUsed,
  } = finding;
  const optional = {
    keys,
    credentialKeys: finding.credentialKeys,
    commit: finding.commit,
    present: finding.present,
    source,
    app,
    wouldDeny: wouldDeny === true || undefined,
    hook,
    lastUsed,
    expected: finding.expected,
    reason: finding.allowlisted,
  };
  return { rule, action, kind, namespace, name, message: messageOf(finding), file, line, ...optional };
}

export function json(report: Report): string {
  const { findings, allowlisted, notChecked, errors, notes, objects } = report;
  const owners =
    report.command === 'audit'
      ? byApp(findings).map((owner) => ({ ...owner, findings: owner.findings.length }))
      : undefined;
  const summary = {
    objects,
    deny: report.tally('deny'),
    warn: report.tally('warn'),
    record: report.tally('record'),
    owners,
  };
  return JSON.stringify(
    {
      findings: findings.map(jsonOfFinding),
      allowlisted: allowlisted.map(jsonOfFinding),
      notChecked,
      errors,
      notes,
      policy: report.basis,
      summary,
    },
    null,
    2,
  );
}
