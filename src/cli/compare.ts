import { readSecret } from '../cluster/secrets.ts';
import { compareSecrets } from '../follow/compare.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { clip, count, quote } from '../text/words.ts';
import { showField } from '../values/names.ts';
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
  const keys = compareSecrets(first, second);
  const differing = keys.filter(({ result }) => result !== 'same').length;
  const sameType = first.type === second.type;
  printResult(flags, { same: differing === 0, sameType, keys }, [
    ...keys.map(({ key, result }) => `${result.padEnd(16)}${clip(key)}`),
    differing === 0
      ? `The same values in ${count(keys.length, 'key')}.`
      : `Not the same in ${differing} of ${count(keys.length, 'key')}.`,
    ...(sameType
      ? []
      : [
          `Their types differ: ${quote(showField(first.type))} and ${quote(showField(second.type))}. A type cannot be changed in place.`,
        ]),
  ]);
  if (differing > 0) process.exitCode = 1;
}
