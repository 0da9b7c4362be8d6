import { setFlagsFromString } from 'node:v8';
import { audit } from '../audit/audit.ts';
import { loadPolicy } from '../policy/policy.ts';
import type { Scan } from '../scan/scan.ts';
import { connect } from './connect.ts';
import type { ClusterFlags } from './options.ts';
import { progress } from './progress.ts';

/** The audit that the flags ask for, with progress on a terminal. */
export async function auditWith(flags: ClusterFlags & { policy?: string; namespace?: string }): Promise<Scan> {
  // Each page is garbage once it is judged, and on a large machine V8 would let that pile up.
  setFlagsFromString('--optimize-for-size');
  const policy = loadPolicy(flags.policy);
  const cluster = await connect(flags);
  const { show, clear } = progress();
  const onProgress = (resource: string, objects: number): void =>
    show(`Reading ${resource}; ${objects} objects so far`);
  return audit({ cluster, policy, namespace: flags.namespace, now: Date.now(), onProgress }).finally(clear);
}
