import { explain } from '../follow/explain.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { renderExplanation } from '../report/explain.ts';
import { choosePolicy, type PolicyChoice } from '../survey/installed.ts';
import { connect } from './connect.ts';
import type { ClusterFlags } from './options.ts';
import { printResult, type ResultFlags } from './output.ts';

export interface ExplainFlags extends ClusterFlags, ResultFlags, PolicyChoice {}

export async function run(name: ObjectName, flags: ExplainFlags): Promise<void> {
  const cluster = await connect(flags);
  const now = Date.now();
  const policy = await choosePolicy(cluster, { ...flags, namespace: name.namespace });
  printResult(flags, renderExplanation(await explain({ cluster, policy, now }, name), now));
}
