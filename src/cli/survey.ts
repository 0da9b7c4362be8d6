import { setFlagsFromString } from 'node:v8';
import type { Cluster } from '../cluster/client.ts';
import { asIfEnforced, choosePolicy, type PolicyChoice } from '../survey/installed.ts';
import { type Survey, surveyCluster } from '../survey/survey.ts';
import { connect } from './connect.ts';
import type { ClusterFlags } from './options.ts';
import { progress } from './progress.ts';

export interface SurveyFlags extends ClusterFlags, PolicyChoice {}

/** Reads the cluster that the flags ask for, with progress on a terminal. */
export async function surveyWith(flags: SurveyFlags): Promise<{ survey: Survey; cluster: Cluster }> {
  // Each page is garbage once it is judged, and on a large machine V8 would let that pile up. A share of the heap
  // keeps the time in proportion to the cluster, which the fixed intervals of --optimize-for-size do not.
  setFlagsFromString('--heap-growing-percent=20');
  setFlagsFromString('--semi-space-growth-factor=1');
  const cluster = await connect(flags);
  const policy = asIfEnforced(await choosePolicy(cluster, flags));
  const { show, clear } = progress();
  const onProgress = (resource: string, objects: number): void =>
    show(`Reading ${resource}; ${objects} objects so far`);
  const survey = await surveyCluster({
    cluster,
    policy,
    namespace: flags.namespace,
    now: Date.now(),
    onProgress,
  }).finally(clear);
  return { survey, cluster };
}
