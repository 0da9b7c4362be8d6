import { realPathOf } from '../repository/disk.ts';
import { Repository } from '../repository/git/repository.ts';
import { repositoryRoot } from '../repository/git/root.ts';
import type { Selection } from '../repository/tree.ts';
import { WorkingTree } from '../repository/working-tree.ts';
import type { Report } from '../scan/report.ts';
import { Problem } from '../text/problem.ts';
import { checkTree } from './check-tree.ts';
import { checkHistory } from './history.ts';
import { checkRenderings } from './render.ts';
import { checkSince, revisionOf } from './since.ts';
import type { Scope } from './subjects.ts';

export interface CheckOptions extends Selection {
  readonly stdin: () => AsyncIterable<Buffer>;
  readonly render?: boolean;
  /** Only what is new since this revision. */
  readonly since?: string;
  /** Each credential in any commit. */
  readonly history?: boolean;
  /** Says what may take a while, or reaches the network. */
  readonly announce?: (message: string) => void;
}

/** The repository that the paths are in, once it is known to have its whole history. */
function repositoryOf({ paths, announce }: CheckOptions): Repository {
  const [root, other] = new Set(paths.map((path) => (path === '-' ? undefined : repositoryRoot(realPathOf(path)))));
  if (root === undefined || other !== undefined || paths.includes('-'))
    throw new Problem('--since and --history need paths in one Git repository');
  const repository = new Repository(root, announce);
  repository.refuseShallow();
  return repository;
}

/** Judges files, folders and, for the path `-`, standard input. */
export async function checkPaths(options: CheckOptions, scope: Scope): Promise<Report> {
  const { since, history, render } = options;
  const repository = since !== undefined || history ? repositoryOf(options) : undefined;
  const tree = new WorkingTree(options, options.stdin);
  const revision = repository && since !== undefined ? revisionOf(since, repository, tree) : undefined;
  const now = await checkTree(tree, scope, {
    given: tree.given,
    isUnchanged: revision?.isUnchanged,
    isCompared: repository !== undefined || scope.credentials !== undefined,
    afterFiles: render ? checkRenderings : undefined,
  });
  now.report.errors.unshift(...tree.errors);
  now.report.notChecked.unshift(...tree.notChecked);
  if (!repository) return now.report;
  const present = { ...now, tree, repository };
  return revision ? checkSince(revision, present, scope) : checkHistory(present);
}
