import { resolve } from 'node:path';
import { checkPaths } from '../check/check.ts';
import { type FixTarget, planFix } from '../fix/fix.ts';
import { replaceFiles } from '../fix/replace-files.ts';
import { isObjectName } from '../kinds/metadata.ts';
import { type FixKind, manifestsOf, fixLines } from '../report/fix.ts';
import { describeUnchecked } from '../report/wording.ts';
import { commonFolder } from '../repository/common-folder.ts';
import { isWithin } from '../repository/disk.ts';
import { repositoryRoot } from '../repository/git/root.ts';
import { WorkingTree } from '../repository/working-tree.ts';
import { Problem } from '../text/problem.ts';
import { scopeOfCheck } from './check-scope.ts';
import type { ClusterFlags } from './options.ts';
import { printAside } from './output.ts';

export interface FixFlags extends ClusterFlags {
  readonly to: FixKind;
  readonly write?: boolean;
  readonly policy?: string;
  readonly namespace?: string;
  readonly exclude?: string[];
  readonly cert?: string;
  readonly controllerName?: string;
  readonly controllerNamespace?: string;
  readonly store?: string;
  readonly remoteKey: string;
  readonly allKeys?: boolean;
}

function targetOf(flags: FixFlags): FixTarget {
  const { to, cert, kubeconfig, context, controllerName, controllerNamespace, remoteKey } = flags;
  if (to === 'sops') return { to };
  if (to === 'sealed-secret') {
    const given = {
      cert,
      kubeconfig,
      context,
      'controller-name': controllerName,
      'controller-namespace': controllerNamespace,
    };
    return {
      to,
      flags: Object.entries(given).flatMap(([flag, value]) => (value === undefined ? [] : `--${flag}=${value}`)),
    };
  }
  const [kind = '', name = ''] = flags.store?.split('/') ?? [];
  if (!['SecretStore', 'ClusterSecretStore'].includes(kind) || !isObjectName(name))
    throw new Problem('--to external-secret needs --store SecretStore/NAME or --store ClusterSecretStore/NAME');
  return { to, store: { kind, name }, remoteKey, allKeys: flags.allKeys ?? false };
}

export async function run(paths: string[], flags: FixFlags): Promise<void> {
  const { namespace, exclude = [], write = false } = flags;
  const target = targetOf(flags);
  if (paths.includes('-')) throw new Problem('fix takes files and folders, and no standard input');
  const stdin = (): typeof process.stdin => process.stdin;
  const report = await checkPaths({ paths, exclude, stdin }, scopeOfCheck(paths, flags));
  const root =
    repositoryRoot(commonFolder(paths)) ?? (isWithin(commonFolder(paths), resolve('.')) ? '.' : commonFolder(paths));
  const tree = new WorkingTree({ paths: [root], exclude: [] }, stdin);
  const plan = await planFix({ target, tree, findings: report.findings, namespace, writes: write });
  if (write) replaceFiles(plan.replacements);
  process.exitCode = report.errors.length > 0 ? 2 : Number(plan.byHand.length > 0);
  process.stdout.write(manifestsOf(plan));
  process.stderr.write(`${fixLines(plan, flags.to, write).join('\n')}\n`);
  printAside(report.errors.map((error) => `not read: ${describeUnchecked(error)}`));
}
