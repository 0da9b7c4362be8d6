import { statSync } from 'node:fs';
import { isWithin, onDisk, realPathOf } from '../repository/disk.ts';
import type { Repository } from '../repository/git/repository.ts';
import { foldersUpFrom } from '../repository/git/root.ts';
import { StoredTree, treeAt } from '../repository/git/stored-tree.ts';
import type { WorkingTree } from '../repository/working-tree.ts';
import type { Report } from '../scan/report.ts';
import { Problem } from '../text/problem.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { quote } from '../text/words.ts';
import { type CheckedTree, checkTree } from './check-tree.ts';
import { type Past, type Present, checkCommits, byCredential, onlyInPast, reportLike } from './history.ts';
import { type CheckFinding, newAmong } from './sameness.ts';
import { isAboutStore } from './stakes.ts';
import type { Scope } from './subjects.ts';

const allFindingsOf = ({ findings, allowlisted }: Report): CheckFinding[] => [...findings, ...allowlisted];

interface Base extends CheckedTree {
  readonly tree: StoredTree;
  /** The real paths of the files that are on disk as they were then. */
  readonly unchanged: ReadonlySet<string>;
}

/** Returns the function that says whether something that was not read was so then too, and has not been touched. */
function oldnessBy({ report, tree, unchanged }: Base, now: Present): (unchecked: Unchecked) => boolean {
  const idOf = ({ file = '', message }: Unchecked): string => `${tree.realPathOf(file)} ${message}`;
  const before = new Set([...report.errors, ...report.notChecked].map(idOf));
  // A chart is listed by its folder.
  const changed = now.tree.files.map(realPathOf).filter((path) => !unchanged.has(path));
  const touched = new Set(changed.flatMap(foldersUpFrom));
  return (unchecked) => before.has(idOf(unchecked)) && !touched.has(realPathOf(unchecked.file ?? ''));
}

/** Whether a requirement is met may depend on these, and they on any other file, such as a chart's values. */
const OPEN_UNDER_REQUIREMENT = new Set<Unchecked['reason']>(['patched', 'not followed', 'no namespace', 'chart']);

const differs = ({ tree, unchanged }: Base, now: Present): boolean =>
  [...now.tree.files.map(realPathOf), ...tree.files.map((file) => tree.realPathOf(file))].some(
    (path) => !unchanged.has(path),
  );

/** What these take in was not read. That may take in more, and so any file of the repository. */
const LEADS_OUTSIDE = new Set<Unchecked['reason']>(['outside', 'not followed']);

/** Whether a file that was not read is new or changed, on disk or in a commit between. */
function hasUnreadChange(bases: readonly Base[], between: Past, { tree, wasRead, repository }: Present): boolean {
  const isUnread = (real: string): boolean => !wasRead(real) && !real.endsWith('.md') && !tree.isExcluded(real);
  const isChanged = (real: string): boolean => bases.every(({ unchanged }) => !unchanged.has(real));
  const isOutside = (real: string): boolean =>
    isWithin(real, repository.root) && !tree.roots.some((root) => isWithin(real, root.real));
  // The file that this report is sent to is still empty.
  const isFilled = (real: string): boolean => statSync(onDisk(real)).size > 0;
  const counts = (real: string): boolean => isOutside(real) && isUnread(real);
  if ([...between.changed].some(counts)) return true;
  const all = tree.filesUnder(tree.root).map(realPathOf);
  return all.some((real) => isChanged(real) && counts(real) && isFilled(real));
}

/** Without its patch, an object may be back on a store that it was denied for all along. */
function removedPatches(before: Report, now: Report): Unchecked[] {
  if (!now.findings.some(isAboutStore)) return [];
  const filesOf = ({ notChecked }: Report): Set<string | undefined> =>
    new Set(notChecked.filter(({ reason }) => reason === 'patched').map(({ file }) => file));
  const remaining = filesOf(now);
  const message = 'a patch that may have chosen a store is gone; --render checks what is built';
  return [...filesOf(before)]
    .filter((file) => !remaining.has(file))
    .map((file) => ({ file, message, reason: 'patched' }));
}

/** The revision that the present is compared with. */
export interface Revision {
  readonly commit: string;
  /** If the revision has moved on, what it has dropped since this branch left it is not new here. So there may be two. */
  readonly trees: readonly ReturnType<typeof treeAt>[];
  readonly isUnchanged: (path: string) => boolean;
}

export function revisionOf(name: string, repository: Repository, working: WorkingTree): Revision {
  const commit = repository.commitOf(name);
  if (commit === undefined) throw new Problem(`Git knows no revision ${quote(name)}; fetch it first`);
  const commits = new Set([commit, repository.mergeBase(commit) ?? commit]);
  const trees = [...commits].map((one) => treeAt(repository, one, working));
  return { commit, trees, isUnchanged: (path) => trees.every(({ unchanged }) => unchanged.has(realPathOf(path))) };
}

/** What is new since a revision: in the files now, or in a commit between and removed again. */
export async function checkSince(
  { commit, trees, isUnchanged }: Revision,
  now: Present,
  scope: Scope,
): Promise<Report> {
  const { repository } = now;
  const options = { isCompared: true, given: now.tree.given, isUnchanged };
  const bases: Base[] = [];
  for (const stored of trees) bases.push({ ...stored, ...(await checkTree(stored.tree, scope, options)) });
  const head = repository.commitOf('HEAD') ?? commit;
  const between = await checkCommits([head, `^${commit}`], now, bases);

  const standing = allFindingsOf(now.report);
  const newToEach = bases.map(({ report }) => new Set(newAmong(standing, allFindingsOf(report))));
  const known = byCredential([...standing, ...bases.flatMap(({ report }) => allFindingsOf(report))]);
  const report = reportLike(now.report);
  report.add([
    ...standing.filter((finding) => newToEach.every((fresh) => fresh.has(finding))),
    ...onlyInPast(between, known),
  ]);

  const oldnesses = bases.map((base) => oldnessBy(base, now));
  const isNew = (unchecked: Unchecked): boolean => !oldnesses.some((isOld) => isOld(unchecked));
  report.errors.push(...now.report.errors.filter(isNew));
  const removed = bases.slice(-1).flatMap((base) => removedPatches(base.report, now.report));
  const keepsDoubts = scope.policy.requiringPatterns.length > 0 && bases.every((base) => differs(base, now));
  const leadsOutside = ({ reason }: Unchecked): boolean => LEADS_OUTSIDE.has(reason);
  const hasChangedOutside = now.report.notChecked.some(leadsOutside) && hasUnreadChange(bases, between, now);
  const isOpen = (one: Unchecked): boolean =>
    isNew(one) || (hasChangedOutside && leadsOutside(one)) || (keepsDoubts && OPEN_UNDER_REQUIREMENT.has(one.reason));
  report.notChecked.push(...now.report.notChecked.filter(isOpen), ...removed, ...between.notChecked);
  return report;
}
