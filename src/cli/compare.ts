import { readSecret } from '../cluster/secrets.ts';
import { compareSecrets } from '../follow/compare.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { renderComparison } from '../report/compare.ts';
import { connect } from './connect.ts';
import type { ClusterFlags } from './options.ts';
import { printResult, type ResultFlags } from './output.ts';

export interface CompareFlags extends ClusterFlags, ResultFlags {
  readonly secondKubeconfig?: string;
  readonly secondContext?: string;
}

export async function run(firstName: ObjectName, secondName: ObjectName, flags: CompareFlags): Promise<void> {
  const { kubeconfig, context, secondKubeconfig, secondContext } = flags;
  const secondAccess =
    secondKubeconfig === undefined
      ? { kubeconfig, context: secondContext ?? context }
      : { kubeconfig: secondKubeconfig, context: secondContext };
  const first = await readSecret(await connect(flags), firstName);
  const second = await readSecret(await connect(secondAccess), secondName);
  const comparison = compareSecrets(first, second);
  printResult(flags, renderComparison(comparison));
  if (!comparison.same) process.exitCode = 1;
}
