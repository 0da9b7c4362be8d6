import { withRemark } from '../policy/finding.ts';
import { fileTypeOf } from '../repository/file-types.ts';
import type { Repository } from '../repository/git/repository.ts';
import { treeOfChanges } from '../repository/git/stored-tree.ts';
import type { NamedFile } from '../repository/named-file.ts';
import type { Tree } from '../repository/tree.ts';
import type { WorkingTree } from '../repository/working-tree.ts';
import { Report } from '../scan/report.ts';
import { addTo, groupBy } from '../text/groups.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { type CheckedTree, checkTree } from './check-tree.ts';
import { type CheckFinding, severityOf } from './sameness.ts';

/** The working tree, once it has been checked. */
export interface Present extends CheckedTree {
  readonly tree: WorkingTree;
  readonly repository: Repository;
}

/** The findings about each credential, by its fingerprint. */
export function byCredential(findings: readonly CheckFinding[]): Map<string, CheckFinding[]> {
  const groups = new Map<string, CheckFinding[]>();
  for (const finding of findings) {
    const [value] = finding.values ?? [];
    if (value?.isCredential) addTo(groups, value.fingerprint, finding);
  }
  return groups;
}

export interface Past {
  /** Each credential's findings, the oldest first. */
  readonly credentials: ReadonlyMap<string, readonly CheckFinding[]>;
  /** An old version that cannot be read cannot be mended, so it is only listed, once for each file. */
  readonly notChecked: readonly Unchecked[];
  /** The real paths of the files that the commits bring, those outside the given paths too. */
  readonly changed: ReadonlySet<string>;
}

/** Judges each version of a file that some commits bring. `earlier` are the trees that those commits start from. */
export async function checkCommits(
  revisions: readonly string[],
  now: Present,
  earlier: readonly { tree: Tree; named: readonly NamedFile[] }[] = [],
): Promise<Past> {
  const around = [...earlier, now];
  const hasElsewhere: Tree['has'] = (path) => around.some(({ tree }) => tree.has(path));
  const { tree, commits, changed } = treeOfChanges(now.repository, revisions, now.tree, hasElsewhere);
  const history = { named: around.flatMap(({ named }) => named) };
  const { report } = await checkTree(tree, now.scope, { isCompared: true, history, given: now.tree.given });
  const ages = new Map(commits.map((commit, index) => [commit, index]));
  const ageOf = ({ commit = '' }: CheckFinding): number => ages.get(commit) ?? 0;
  const isUnopened = (file: string, reason: Unchecked['reason']): boolean =>
    reason === 'other source' || reason === 'keystore' || (!reason && fileTypeOf(file, tree.has) === 'package');
  const removed = report.notChecked.filter(({ file = '', reason }) => isUnopened(file, reason) && !now.tree.has(file));
  const unread = groupBy([...report.errors, ...removed], ({ file }) => file);
  return {
    credentials: byCredential(report.findings.toSorted((one, other) => ageOf(one) - ageOf(other))),
    notChecked: [...unread.values()].flatMap((same) => same.slice(0, 1)),
    changed,
  };
}

/** One finding for all about a credential: the first of the most severe, with its first commit and the number of its files. */
function summedUp(findings: readonly CheckFinding[], commit: string | undefined, present: boolean): CheckFinding {
  const worst = findings.reduce((one, other) => (severityOf(other) > severityOf(one) ? other : one));
  const { size: files } = new Set(findings.map(({ file }) => file));
  return withRemark(worst, { type: 'history', commit, present, files });
}

const worstOf = (findings: readonly CheckFinding[] = []): number =>
  findings.reduce((worst, finding) => Math.max(worst, severityOf(finding)), -Infinity);

/** The credentials of the past that `known` lacks, or has only in a place where they are judged more mildly. */
export function onlyInPast({ credentials }: Past, known: ReadonlyMap<string, readonly CheckFinding[]>): CheckFinding[] {
  return [...credentials].flatMap(([credential, findings]) => {
    const milder = worstOf(known.get(credential));
    const stricter = findings.filter((finding) => severityOf(finding) > milder);
    return stricter.length > 0 ? summedUp(stricter, stricter[0]?.commit, false) : [];
  });
}

/** An empty report about the same objects. */
export function reportLike({ policy, objects }: Report): Report {
  return Object.assign(new Report('check', policy), { objects, sawManifest: true });
}

/** Each credential of every branch and tag once, with its first commit. */
export async function checkHistory(now: Present): Promise<Report> {
  // A new orphan branch has no commit yet.
  const head = now.repository.commitOf('HEAD') === undefined ? [] : ['HEAD'];
  const past = await checkCommits([...head, '--branches', '--tags', '--remotes'], now);
  const current = byCredential(now.report.findings);
  const firstCommitOf = (credential: string): string | undefined => past.credentials.get(credential)?.[0]?.commit;
  const report = reportLike(now.report);
  report.add([
    ...[...current].map(([credential, findings]) => summedUp(findings, firstCommitOf(credential), true)),
    ...onlyInPast(past, current),
    ...now.report.allowlisted,
  ]);
  report.errors.push(...now.report.errors);
  report.notChecked.push(...now.report.notChecked, ...past.notChecked);
  return report;
}
