import { setFlagsFromString } from 'node:v8';
import { valuesInSecret, locate } from '../follow/locate.ts';
import { type ValueLocation, renderLocation } from '../report/locate.ts';
import type { NamedCluster } from '../survey/clusters.ts';
import { Problem } from '../text/problem.ts';
import { formsOfValue } from '../values/sought-forms.ts';
import { clustersOf } from './connect.ts';
import { type SeveralClustersFlags, QUALIFIED_NAME } from './options.ts';
import { type ResultFlags, printResult } from './output.ts';
import { readValue } from './value-input.ts';

export interface LocateFlags extends SeveralClustersFlags, ResultFlags {
  readonly fromFile?: string;
  readonly key?: string;
  readonly namespace?: string;
}

const EXIT_STATUS: Record<ValueLocation['verdict'], number> = { nowhere: 0, found: 1, unknown: 2 };

/** An argument may be a value that was given by mistake, so no error repeats it. */
async function valuesFrom(
  source: string | undefined,
  { fromFile, key }: LocateFlags,
  clusters: readonly NamedCluster[],
): Promise<Buffer[]> {
  if (fromFile !== undefined && source === undefined && key === undefined)
    return formsOfValue('', await readValue(fromFile));
  if (fromFile === undefined && (source ?? '-') === '-' && key === undefined)
    return formsOfValue('', await readValue('-'));
  const [, namespace, name] = QUALIFIED_NAME.exec(source ?? '') ?? [];
  if (fromFile === undefined && namespace !== undefined && name !== undefined && key !== undefined)
    return valuesInSecret(clusters, { namespace, name }, key);
  throw new Problem(
    'give the value in one way: "-" for standard input, --from-file FILE, or NAMESPACE/NAME with --key; never as an argument',
  );
}

export async function run(source: string | undefined, flags: LocateFlags): Promise<void> {
  // Each page is garbage once it is searched, and on a large machine V8 would let that pile up.
  setFlagsFromString('--optimize-for-size');
  const clusters = clustersOf(flags);
  const location = await locate(clusters, await valuesFrom(source, flags, clusters), flags.namespace);
  process.exitCode = EXIT_STATUS[location.verdict];
  printResult(flags, renderLocation(location));
}
