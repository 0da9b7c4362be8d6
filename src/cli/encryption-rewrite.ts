import { createInterface } from 'node:readline/promises';
import type { Cluster } from '../cluster/client.ts';
import { distributionWarning } from '../encryption/distribution.ts';
import { loadValidConfiguration } from '../encryption/load.ts';
import { proveLoaded } from '../encryption/loaded-file.ts';
import { rewrite } from '../encryption/rewrite.ts';
import { describeNotProved, type Totals, describeTotals, renderRewrite } from '../report/encryption-rewrite.ts';
import { Problem } from '../text/problem.ts';
import { readSettings } from '../text/settings-file.ts';
import { printable, quote } from '../text/words.ts';
import { connect } from './connect.ts';
import type { ClusterFlags } from './options.ts';
import { printAside, printResult, type ResultFlags } from './output.ts';
import { progress } from './progress.ts';

export interface EncryptionRewriteFlags extends ClusterFlags, ResultFlags {
  readonly namespace?: string;
  readonly config?: string;
  readonly rate: number;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

async function confirm(question: string): Promise<void> {
  if (!process.stdin.isTTY) throw new Problem('there is no terminal to confirm on; pass --yes, or try --dry-run');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  const answer = await Promise.race([terminal.question(`${question} [y/N] `).catch(() => ''), closed]);
  terminal.close();
  if (!/^y(?:es)?$/i.test(answer.trim())) throw new Problem('not confirmed; nothing was changed');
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

export async function run(flags: EncryptionRewriteFlags): Promise<void> {
  const { namespace, rate, config, dryRun = false } = flags;
  const file = config === undefined ? undefined : { name: config, bytes: readSettings(config) };
  const configuration = file && loadValidConfiguration(file.name, file.bytes);
  const warning = file && configuration && distributionWarning(file.name, configuration);
  if (warning !== undefined) printAside([`warning: ${warning}`]);
  const cluster = await connect(flags);
  const doubt = file && (await proveLoaded(cluster, file.bytes, file.name));
  await confirmed(flags, cluster, doubt && describeNotProved(doubt));

  const interruption = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => interruption.abort());
  const { signal } = interruption;
  const { show, clear } = progress();
  const onProgress = (resource: string, sofar: Totals): void => show(`${resource}: ${describeTotals(sofar, dryRun)}`);
  const byResource = await rewrite({ cluster, configuration, namespace, rate, dryRun, signal, onProgress }).finally(
    clear,
  );

  const interrupted = signal.aborted;
  const finished = !interrupted && [...byResource.values()].every(({ failed }) => failed.length === 0);
  printResult(
    flags,
    renderRewrite({ byResource, hasConfig: file !== undefined, doubt, warning, dryRun, interrupted, finished }),
  );
  if (!finished) process.exitCode = interrupted ? 2 : 1;
}
