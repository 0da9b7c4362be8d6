import { setFlagsFromString } from 'node:v8';
import { dump } from 'js-yaml';
import { audit } from '../audit/audit.ts';
import { suggestAllowlist } from '../audit/suggest.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { loadPolicy } from '../policy/policy.ts';
import { connect } from './connect.ts';
import type { ClusterFlags } from './options.ts';
import { progress } from './progress.ts';
import { printReport, printUnchecked, type ReportFlags } from './report.ts';

export interface AuditFlags extends ClusterFlags, ReportFlags {
  readonly namespace?: string;
  readonly suggestAllowlist?: boolean;
  readonly all?: boolean;
  readonly whoCan?: ObjectName;
}

export async function run(flags: AuditFlags): Promise<void> {
  // Each page is garbage once it is judged, and on a large machine V8 would let that pile up.
  setFlagsFromString('--optimize-for-size');
  const policy = loadPolicy(flags.policy);
  const cluster = await connect(flags);
  const [now, { show, clear }] = [Date.now(), progress()];
  const onProgress = (resource: string, objects: number): void =>
    show(`Reading ${resource}; ${objects} objects so far`);
  const report = await audit({ cluster, policy, namespace: flags.namespace, now, onProgress }).finally(clear);
  if (!flags.suggestAllowlist) {
    printReport(report, flags);
    return;
  }
  const suggestion = { allowlist: suggestAllowlist(report.findings, flags.failOn, now) };
  process.exitCode = report.exitStatus(flags.failOn);
  process.stdout.write(
    flags.format === 'json'
      ? `${JSON.stringify(suggestion, null, 2)}\n`
      : dump(suggestion, { flowLevel: 3, lineWidth: -1, skipInvalid: true }),
  );
  printUnchecked(report);
}
