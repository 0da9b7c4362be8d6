import { createInterface } from 'node:readline/promises';
import { rewriteSecrets, type Totals } from '../encryption/rewrite.ts';
import { Problem } from '../text/problem.ts';
import { printable, qualifiedName, quote } from '../text/words.ts';
import { connect } from './connect.ts';
import type { ClusterFlags } from './options.ts';
import { printResult, type ResultFlags } from './output.ts';
import { progress } from './progress.ts';

export interface EncryptionRewriteFlags extends ClusterFlags, ResultFlags {
  readonly namespace?: string;
  readonly rate: number;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

const NOTHING_REWRITTEN =
  'Nothing was rewritten. Either all was current, or the API server never loaded the new configuration; "secretgate encryption status" tells which.';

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

export async function run(flags: EncryptionRewriteFlags): Promise<void> {
  const { namespace, rate, dryRun = false } = flags;
  const cluster = await connect(flags);
  const where = namespace === undefined ? 'all namespaces' : `namespace ${quote(namespace)}`;
  if (!dryRun && !flags.yes) await confirm(`Rewrite every Secret in ${where} of ${printable(cluster.host)}?`);

  const interruption = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interruption.abort());
  const { show, clear } = progress();
  const onProgress = (sofar: Totals): void => show(summary(sofar, dryRun));
  const totals = await rewriteSecrets({
    cluster,
    namespace,
    rate,
    dryRun,
    signal: interruption.signal,
    onProgress,
  }).finally(clear);

  const finished = !totals.interrupted && totals.failed.length === 0;
  const note = finished && !dryRun && totals.rewritten === 0 ? NOTHING_REWRITTEN : undefined;
  printResult(flags, { ...totals, dryRun, finished, note }, [
    ...totals.failed.map((failure) => `failed: ${qualifiedName(failure)}: ${failure.cause}`),
    `${summary(totals, dryRun)}.`,
    ...(finished
      ? []
      : [`${totals.interrupted ? 'Interrupted' : 'Not finished'}: remove no key. It is safe to run this again.`]),
    ...(note === undefined ? [] : [note]),
  ]);
  if (!finished) process.exitCode = totals.interrupted ? 2 : 1;
}
