import { setFlagsFromString } from 'node:v8';
import { audit } from '../audit/audit.ts';
import type { Cluster } from '../cluster/client.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import type { Scan } from '../scan/scan.ts';
import { choosePolicy } from '../survey/installed.ts';
import { connect } from './connect.ts';
import type { ClusterFlags } from './options.ts';
import { progress } from './progress.ts';

export interface SurveyFlags extends ClusterFlags {
  readonly policy?: string;
  readonly policyConfigMap?: ObjectName;
  readonly namespace?: string;
}

/** The audit that the flags ask for, with progress on a terminal. */
export async function auditWith(flags: SurveyFlags): Promise<{ scan: Scan; cluster: Cluster }> {
  // Each page is garbage once it is judged, and on a large machine V8 would let that pile up.
  setFlagsFromString('--optimize-for-size');
  const cluster = await connect(flags);
  const { policy, basis } = await choosePolicy(cluster, flags);
  const { show, clear } = progress();
  const onProgress = (resource: string, objects: number): void =>
    show(`Reading ${resource}; ${objects} objects so far`);
  const scan = await audit({ cluster, policy, namespace: flags.namespace, now: Date.now(), onProgress }).finally(clear);
  scan.report.basis = basis;
  return { scan, cluster };
}
