import { basename, join, relative, resolve, sep } from 'node:path';
import { objectIdOf, SEVERITY, substanceOf, withRemark } from '../policy/finding.ts';
import { MANIFEST_NAME } from '../repository/find-files.ts';
import { isIgnored, rulesOf } from '../repository/git/ignore-rules.ts';
import { Repository, type Version } from '../repository/git/repository.ts';
import { repositoryRoot } from '../repository/git/root.ts';
import { fileTooLarge, MAX_FILE_BYTES } from '../repository/read.ts';
import { Report, type ReportedFinding } from '../scan/report.ts';
import { addTo, groupBy } from '../text/groups.ts';
import { decodeText } from '../text/lines.ts';
import { causeOf, Problem } from '../text/problem.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { quote } from '../text/words.ts';
import type { CheckOptions, checkPaths } from './check.ts';
import { FileChecker, isOtherJson } from './file-checker.ts';
import type { ValueFinding } from './recorder.ts';
import type { Scope } from './subjects.ts';

type WorkingTree = Awaited<ReturnType<typeof checkPaths>>;

export interface HistoryOptions extends Pick<CheckOptions, 'paths' | 'exclude'> {
  readonly scope: Scope;
  readonly repository: Repository;
}

/** The repository that the paths are in, once it is known to have its whole history. */
export function repositoryOf(paths: readonly string[]): Repository {
  const [root, other] = new Set(paths.map((path) => (path === '-' ? undefined : repositoryRoot(path))));
  if (root === undefined || other !== undefined || paths.includes('-'))
    throw new Problem('--since and --history need paths in one Git repository');
  const repository = new Repository(root);
  repository.refuseShallow();
  return repository;
}

/** A finding in a version of a file, with the commit that brought that version. */
type PastFinding = ValueFinding & { readonly commit?: string };

/** Judges each version of a file once. A file that a generator ever names is judged as that generator's in every version. */
async function checkVersions(
  all: readonly Version[],
  known: readonly Version[],
  now: WorkingTree,
  { repository, scope, paths, exclude }: HistoryOptions,
  isTree = false,
): Promise<{ findings: PastFinding[]; report: Report }> {
  const localPath = (path: string): string => relative('.', join(repository.root, path));
  const excluded = rulesOf('.', exclude);
  const roots = paths.map((path) => resolve(path));
  const isInScope = (file: string): boolean =>
    roots.some((root) => `${resolve(file)}${sep}`.startsWith(join(root, sep))) && !isIgnored(file, false, excluded);
  const versions = [...groupBy(all, ({ path, blob }) => `${blob} ${path}`).values()]
    .flatMap((same) => same.slice(0, 1))
    .map((version) => ({ ...version, path: localPath(version.path) }));
  const charts = new Set(
    [...known, ...all].filter(({ path }) => path.endsWith('Chart.yaml')).map(({ path }) => localPath(path)),
  );

  const checker = new FileChecker(scope, { exists: (path) => charts.has(relative('.', path)), tracksValues: true });
  const findings: PastFinding[] = [];
  const judging =
    (check: (file: string, bytes: Buffer) => void) =>
    ({ path, commit }: Version, bytes: Buffer | undefined): void => {
      const { errors } = checker.report;
      const before = errors.length;
      try {
        if (!bytes) throw fileTooLarge();
        check(path, bytes);
      } catch (error) {
        errors.push({ file: path, message: causeOf(error) });
      }
      if (isTree) return;
      for (const error of errors.splice(before)) errors.push({ ...error, commit });
      for (const finding of checker.recorder.scan.takeFindings()) findings.push({ ...finding, commit });
    };

  const manifests = versions.filter(({ path }) => MANIFEST_NAME.test(basename(path)) && isInScope(path));
  await repository.read(
    manifests,
    MAX_FILE_BYTES,
    judging((file, bytes) => {
      const source = decodeText(bytes);
      if (!isOtherJson(file, source)) checker.checkFile(file, source);
    }),
  );
  if (!isTree)
    for (const [path, named] of now.wanted) for (const one of named) addTo(checker.wanted, relative('.', path), one);
  await repository.read(
    versions.filter(({ path }) => checker.wanted.has(path)),
    MAX_FILE_BYTES,
    judging((file, bytes) => checker.checkWanted(file, bytes)),
  );
  const report = isTree ? checker.finish() : checker.report;
  return { findings: isTree ? [...report.findings, ...report.allowlisted] : findings, report };
}

const isAboutCredential = ({ valueDigest, credentialKeys, allowlisted }: ValueFinding): boolean =>
  valueDigest !== undefined && credentialKeys?.length !== 0 && allowlisted === undefined;

function fromCommit(finding: ValueFinding, commit: string | undefined, present: boolean): ReportedFinding {
  return withRemark(finding, { type: 'history', commit, present });
}

/** A report like `now`, with other findings. An old version that cannot be read cannot be mended, so it fails nothing. */
function reportOf(
  now: Report,
  findings: readonly ValueFinding[],
  errors: readonly Unchecked[],
  unread: readonly Unchecked[],
): Report {
  const report = Object.assign(new Report('check', now.policy), { objects: now.objects, sawManifest: true });
  report.add([...findings, ...now.allowlisted].map((finding) => ({ ...finding, valueDigest: undefined })));
  report.errors.push(...errors);
  report.notChecked.push(
    ...now.notChecked,
    ...[...groupBy(unread, ({ file }) => file).values()].flatMap((same) => same.slice(0, 1)),
  );
  return report;
}

/** The most severe finding about each value, and the first of those. */
function onePerValue(findings: readonly PastFinding[]): Map<string | undefined, PastFinding> {
  const groups = [...groupBy(findings.filter(isAboutCredential), ({ valueDigest }) => valueDigest)];
  return new Map(
    groups.map(([digest, same]) => {
      const worst = same.reduce((one, other) => (SEVERITY[other.action] > SEVERITY[one.action] ? other : one));
      return [digest, { ...worst, commit: same[0]?.commit }];
    }),
  );
}

/** Each credential of every branch and tag once, with its first commit. */
export async function checkHistory(now: WorkingTree, options: HistoryOptions): Promise<Report> {
  const { repository } = options;
  const changes = repository.commitOf('HEAD')
    ? repository.changesIn(['HEAD', '--branches', '--tags', '--remotes'])
    : [];
  const past = await checkVersions(changes, [], now, options);
  const [earlier, current] = [onePerValue(past.findings), onePerValue(now.findings)];
  const findings = [
    ...[...current].map(([digest, finding]) => fromCommit(finding, earlier.get(digest)?.commit, true)),
    ...[...earlier].flatMap(([digest, finding]) =>
      current.has(digest) ? [] : fromCommit(finding, finding.commit, false),
    ),
  ];
  return reportOf(now, findings, now.errors, past.report.errors);
}

/** What a finding is about, in whichever object. Several rules can report one value, so for a value the rule is left out. */
function contentOf(finding: ValueFinding): string {
  return finding.valueDigest === undefined ? substanceOf(finding) : JSON.stringify([finding.keys, finding.valueDigest]);
}

/** `identityOf`, but a new value is a new finding. An object without a name is known by its file. */
function identityAcrossCommits(finding: ValueFinding): string {
  return objectIdOf(finding) + (finding.name ? '' : resolve(finding.file ?? '')) + contentOf(finding);
}

/** The findings that `before` does not have. One that has only moved, from an object that has lost it, is not new. */
function newAmong(now: readonly ValueFinding[], before: readonly ValueFinding[]): ValueFinding[] {
  const [was, is] = [new Set(before.map(identityAcrossCommits)), new Set(now.map(identityAcrossCommits))];
  const gone = groupBy(
    before.filter((finding) => !is.has(identityAcrossCommits(finding))),
    contentOf,
  );
  return now.filter((finding) => {
    if (was.has(identityAcrossCommits(finding))) return false;
    // Each that has gone accounts for one move only.
    const movedFrom = gone.get(contentOf(finding))?.pop();
    return movedFrom === undefined;
  });
}

/** What is new since a revision: in the files now, or in a commit between and removed again. */
export async function checkSince(revision: string, now: WorkingTree, options: HistoryOptions): Promise<Report> {
  const { repository } = options;
  const commit = repository.commitOf(revision);
  if (commit === undefined) throw new Problem(`Git knows no revision ${quote(revision)}; fetch it first`);
  // If the revision has moved on, what it has dropped since this branch left it is not new here.
  const tree = [...new Set([commit, repository.mergeBase(commit) ?? commit])].flatMap((one) => repository.filesAt(one));
  const base = await checkVersions(tree, [], now, options, true);
  const changes = repository.changesIn(['HEAD', `^${commit}`]);
  const between = await checkVersions(changes, tree, now, options);

  const standing: ValueFinding[] = [...base.findings, ...now.findings, ...now.allowlisted];
  const known = new Set(standing.map(({ valueDigest }) => valueDigest));
  const removed = [...onePerValue(between.findings)].flatMap(([digest, finding]) =>
    known.has(digest) ? [] : fromCommit(finding, finding.commit, false),
  );
  // A file that was broken then, and has not changed, fails nothing now.
  const blobs = new Set(tree.map(({ path, blob }) => `${join(repository.root, path)} ${blob}`));
  const isOld = ({ file = '' }: Unchecked): boolean =>
    blobs.has(`${resolve(file)} ${repository.blobOf(resolve(file)) ?? ''}`);
  const errors = groupBy(now.errors, isOld);
  return reportOf(now, [...newAmong(now.findings, base.findings), ...removed], errors.get(false) ?? [], [
    ...(errors.get(true) ?? []),
    ...between.report.errors,
  ]);
}
