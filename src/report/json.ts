import { livenessOf } from '../inventory/value-place.ts';
import { SECRET } from '../kinds/secret.ts';
import { remarkOf } from '../policy/finding.ts';
import { messageOf } from '../policy/wording.ts';
import { Report, type ReportedFinding, type Threshold } from '../scan/report.ts';
import { countRefused, triageOf } from '../scan/triage.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { showName } from '../values/names.ts';
import { byApp } from './groups.ts';
import { jsonOfPlace, titleOfScope } from './locate.ts';
import { jsonOfPolicy, usingPolicy } from './policy.ts';
import { WHY_EXPECTED, whyUnchecked } from './wording.ts';

function liveFieldsOf(finding: ReportedFinding): object {
  const { clusters } = remarkOf(finding, 'live') ?? {};
  if (!clusters) return {};
  return {
    live: livenessOf(clusters),
    places: clusters.flatMap(({ cluster, places }) => places.map((place) => jsonOfPlace(cluster, place))),
  };
}

/** `failOn` is given for the findings of a cluster, which are sorted by what they call for. */
export function jsonOfFinding(finding: ReportedFinding, failOn?: Threshold): object {
  const { rule, action, kind, namespace, name, file = null, line = null } = finding;
  const secrets = finding.secrets.map(showName);
  const isOnlyItself = kind === SECRET.name && secrets.length === 1;
  const history = remarkOf(finding, 'history');
  return {
    rule,
    action,
    kind,
    namespace,
    name,
    message: messageOf(finding),
    file,
    line,
    secrets: secrets.length === 0 || isOnlyItself ? undefined : secrets,
    keys: finding.keys,
    credentialKeys: finding.credentialKeys,
    settings: finding.settings?.length ? finding.settings : undefined,
    commit: history?.commit,
    present: history?.present,
    files: history?.files,
    ...liveFieldsOf(finding),
    source: finding.source,
    app: finding.app,
    wouldDeny: finding.wouldDeny ? true : undefined,
    triage: failOn && triageOf(finding, failOn),
    hook: finding.hook,
    lastUsed: finding.lastUsed,
    expected: finding.expected && WHY_EXPECTED[finding.expected],
    reason: finding.allowlisted,
  };
}

function jsonOfUnchecked(unchecked: Unchecked): object {
  return { ...unchecked, message: whyUnchecked(unchecked) };
}

export function json(report: Report, failOn: Threshold): string {
  const { findings, allowlisted, notChecked, errors, notes, objects, policy } = report;
  const isAudit = report.command === 'audit';
  const summary = {
    objects,
    deny: report.tally('deny'),
    warn: report.tally('warn'),
    record: report.tally('record'),
    refused: isAudit ? countRefused(findings) : undefined,
    owners: isAudit ? byApp(findings).map((owner) => ({ ...owner, findings: owner.findings.length })) : undefined,
  };
  const document = {
    findings: findings.map((finding) => jsonOfFinding(finding, isAudit ? failOn : undefined)),
    allowlisted: allowlisted.map((finding) => jsonOfFinding(finding)),
    notChecked: notChecked.map(jsonOfUnchecked),
    errors: errors.map(jsonOfUnchecked),
    // A policy that nobody named is worth a note too.
    notes: policy.source === 'file' && policy.foundNearby ? [...notes, usingPolicy(policy)] : notes,
    policy: jsonOfPolicy(policy),
    clusters: report.clusters?.map((cluster) => ({ cluster, scope: titleOfScope(undefined) })),
    summary,
  };
  return JSON.stringify(document, null, 2);
}
