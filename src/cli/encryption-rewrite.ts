import { createInterface } from 'node:readline/promises';
import type { Cluster } from '../cluster/client.ts';
import { loadValidConfiguration } from '../encryption/load.ts';
import { proveLoaded } from '../encryption/loaded-file.ts';
import { rewrite, type Totals } from '../encryption/rewrite.ts';
import { SECRET } from '../kinds/secret.ts';
import { Problem } from '../text/problem.ts';
import { readSettings } from '../text/settings-file.ts';
import { clip, printable, qualifiedName, quote } from '../text/words.ts';
import { connect } from './connect.ts';
import type { ClusterFlags } from './options.ts';
import { printResult, type ResultFlags } from './output.ts';
import { progress } from './progress.ts';

export interface EncryptionRewriteFlags extends ClusterFlags, ResultFlags {
  readonly namespace?: string;
  readonly config?: string;
  readonly rate: number;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

const NOTHING_REWRITTEN =
  'Nothing was rewritten. Either all was current, or the API server never loaded the new configuration; "secretgate encryption status" tells which.';

const SECRETS_ONLY = 'This covered Secrets only. If the key encrypts other resources too, run it with --config.';

async function confirm(question: string): Promise<void> {
  if (!process.stdin.isTTY) throw new Problem('there is no terminal to confirm on; pass --yes, or try --dry-run');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  const answer = await Promise.race([terminal.question(`${question} [y/N] `).catch(() => ''), closed]);
  terminal.close();
  if (!/^y(?:es)?$/i.test(answer.trim())) throw new Problem('not confirmed; nothing was changed');
}

function summary(
  { rewritten, alreadyCurrent, wouldRewrite, deletedMeanwhile, failed }: Totals,
  dryRun: boolean,
): string {
  const done = dryRun
    ? `Dry run: ${wouldRewrite} would be rewritten if stale`
    : `${rewritten} rewritten, ${alreadyCurrent} already current`;
  return `${done}, ${deletedMeanwhile} deleted meanwhile, ${failed.length} failed`;
}

const hasObjects = ({ failed, ...counts }: Totals): boolean => failed.length > 0 || Object.values(counts).some(Boolean);

function linesOf(resource: string, totals: Totals, { config, dryRun = false }: EncryptionRewriteFlags): string[] {
  const prefix = config === undefined ? '' : `${clip(resource)}: `;
  return [
    ...totals.failed.map((failure) => `failed: ${prefix}${qualifiedName(failure)}: ${failure.cause}`),
    ...(resource === SECRET.plural || hasObjects(totals) ? [`${prefix}${summary(totals, dryRun)}.`] : []),
  ];
}

async function confirmed(flags: EncryptionRewriteFlags, cluster: Cluster, unproved: string | undefined): Promise<void> {
  const { namespace, config, dryRun, yes } = flags;
  if (dryRun || yes) return;
  const what = config === undefined ? 'every Secret' : `all that ${printable(config)} covers`;
  const where = namespace === undefined ? 'all namespaces' : `namespace ${quote(namespace)}`;
  await confirm(
    `${unproved === undefined ? '' : `${unproved}\n`}Rewrite ${what} in ${where} of ${printable(cluster.host)}?`,
  );
}

function closingLines(flags: EncryptionRewriteFlags, finished: boolean, interrupted: boolean): string[] {
  return [
    ...(finished
      ? []
      : [`${interrupted ? 'Interrupted' : 'Not finished'}: remove no key. It is safe to run this again.`]),
    ...(flags.config === undefined ? [SECRETS_ONLY] : []),
  ];
}

export async function run(flags: EncryptionRewriteFlags): Promise<void> {
  const { namespace, rate, config, dryRun = false } = flags;
  const file = config === undefined ? undefined : { name: config, bytes: readSettings(config) };
  const configuration = file && loadValidConfiguration(file.name, file.bytes);
  const cluster = await connect(flags);
  const doubt = file && (await proveLoaded(cluster, file.bytes, file.name));
  const notProved =
    doubt && `Not proved: ${doubt}. Remove no key until "secretgate encryption status --config" passes.`;
  await confirmed(flags, cluster, notProved);

  const interruption = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => interruption.abort());
  const { signal } = interruption;
  const { show, clear } = progress();
  const onProgress = (resource: string, sofar: Totals): void => show(`${resource}: ${summary(sofar, dryRun)}`);
  const byResource = await rewrite({ cluster, configuration, namespace, rate, dryRun, signal, onProgress }).finally(
    clear,
  );

  const resources = [...byResource].map(([resource, totals]) => ({ resource, ...totals }));
  const interrupted = signal.aborted;
  const finished = !interrupted && resources.every(({ failed }) => failed.length === 0);
  const mayBeUnloaded =
    !dryRun && (!file || doubt !== undefined) && resources.every(({ rewritten }) => rewritten === 0);
  const note = finished && mayBeUnloaded ? NOTHING_REWRITTEN : undefined;
  printResult(flags, {
    json: { ...byResource.get(SECRET.plural), interrupted, dryRun, finished, note, notProved, resources },
    lines: [
      ...[...byResource].flatMap(([resource, totals]) => linesOf(resource, totals, flags)),
      ...closingLines(flags, finished, interrupted),
      ...[note, notProved].filter((line) => line !== undefined),
    ],
  });
  if (!finished) process.exitCode = interrupted ? 2 : 1;
}
