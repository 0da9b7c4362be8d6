// The one way from files to findings, for the working tree, a commit and a range of history.

import { resolve } from 'node:path';
import { fileTypeOf, isSopsText } from '../repository/file-types.ts';
import { LockedFile, unlessLocked } from '../repository/git/git-crypt.ts';
import type { FileUse, NamedFile } from '../repository/named-file.ts';
import { SopsRules, sopsStateOf } from '../repository/sops/marks.ts';
import { isSearchedAsText } from '../repository/text-files.ts';
import type { FileVersion, Tree } from '../repository/tree.ts';
import type { Report } from '../scan/report.ts';
import { groupBy } from '../text/groups.ts';
import { decodeText } from '../text/lines.ts';
import { causeOf } from '../text/problem.ts';
import { count } from '../text/words.ts';
import { checkFile, type TreeCheck } from './check-file.ts';
import { addsToOwnReading, checkNamed } from './check-named.ts';
import { FILE_KIND, searchText } from './check-values.ts';
import { scopeAfter } from './informed-scope.ts';
import { type WasRead, wasReadAmong, withPartsOutside } from './outside-parts.ts';
import { checkPackage } from './packages.ts';
import { Recorder } from './recorder.ts';
import { circumstancesOf, looseMetadata, type Scope } from './subjects.ts';
import { WantedFiles } from './wanted.ts';

/**
 * In history, every version of a file is judged for the uses that any commit made of it. To keep the work linear, only
 * this many of the latest of a kind count. An older one could matter only if the allowlist exempts all of those.
 */
const MAX_USES_IN_HISTORY = 8;

export interface TreeOptions {
  /** Findings will be compared with those of other revisions. */
  readonly isCompared?: boolean;
  /** The tree holds many versions of each file. These are the files that are named in the revisions around them. */
  readonly history?: { readonly named: readonly NamedFile[] };
  /** The files that were asked for by name. */
  readonly given?: ReadonlySet<string>;
  /** Says which files are the same in all the trees that are compared. An archive among them is not opened. */
  readonly isUnchanged?: (path: string) => boolean;
  /** The tree is the inside of an archive. */
  readonly isPacked?: boolean;
  /** Runs once all files have been read. */
  readonly afterFiles?: (check: TreeCheck) => Promise<void>;
}

export interface CheckedTree {
  readonly report: Report;
  readonly wasRead: WasRead;
  readonly named: readonly NamedFile[];
  /** With the exceptions and the overlays that the files turned out to hold. */
  readonly scope: Scope;
}

function latestUses(uses: readonly FileUse[]): FileUse[] {
  const byKind = groupBy(uses, (use) => `${use.as} ${'generated' in use ? use.generated.kind.name : ''}`);
  return [...byKind.values()].flatMap((same) => same.slice(-MAX_USES_IN_HISTORY));
}

class TreeChecker implements TreeCheck {
  readonly tree: Tree;
  readonly recorder: Recorder;
  readonly templates = new Map<string, Set<string>>();
  readonly wanted = new WantedFiles();
  readonly want = this.wanted.add;
  readonly #options: TreeOptions;
  readonly #sops: SopsRules;
  /** The absolute paths of the files whose documents have been read. */
  readonly #read = new Set<string>();
  /** Those of the files that another has named as values. */
  readonly #values = new Set<string>();
  /** Those of the files that have been judged as another file uses them. */
  readonly #named = new Set<string>();
  /** Those of the files that have been listed as encrypted. */
  readonly #locked = new Set<string>();

  constructor(tree: Tree, scope: Scope, options: TreeOptions) {
    this.tree = tree;
    this.recorder = new Recorder(scope, options.isCompared ?? false);
    this.#options = options;
    this.#sops = new SopsRules(tree, (file, error) =>
      this.recorder.scan.report.notChecked.push({ file, message: `its rules were not applied: ${causeOf(error)}` }),
    );
    options.history?.named.forEach(this.want);
  }

  async readFiles(): Promise<void> {
    const { files, has } = this.tree;
    const isGiven = (path: string): boolean => this.#options.given?.has(path) ?? false;
    const ofKnownType = files.filter((path) => isGiven(path) || fileTypeOf(path, has) !== undefined);
    const packages = new Set(ofKnownType.filter((path) => fileTypeOf(path, has) === 'package'));
    await this.#judgeEach(
      ofKnownType.filter((path) => !packages.has(path)),
      ({ path }, source) => {
        if (checkFile(path, source, isGiven(path), this)) this.#read.add(resolve(path));
        return this.#read.has(resolve(path)) || isSopsText(path);
      },
    );
    for (const path of packages) await this.#readPackage(path);
    // A file that is named may name others.
    for (let named = this.wanted.takeNew(this.tree); named.size > 0; named = this.wanted.takeNew(this.tree))
      await this.#readNamed(named);
    const isText = (path: string): boolean =>
      fileTypeOf(path, has) !== 'jsonnet' && (isSearchedAsText(path) || isGiven(path));
    const isLeft = (path: string): boolean => !this.#read.has(resolve(path)) && !this.#named.has(resolve(path));
    await this.#judgeEach(files.filter(isText).filter(isLeft), (version, source) =>
      searchText(version, source, this.recorder),
    );
  }

  async #readPackage(file: string): Promise<void> {
    const { scope, scan, isCompared } = this.recorder;
    this.#read.add(resolve(file));
    // Helm unpacks a chart's dependencies as it packs it, so this is rare, and could go on for ever.
    if (this.#options.isPacked)
      scan.report.notChecked.push({ file, message: 'an archive inside an archive, which was not opened' });
    else if (!this.#options.isUnchanged?.(file))
      await checkPackage(file, this, async (tree) => {
        return (await checkTree(tree, scope, { isCompared, isPacked: true })).report;
      });
  }

  async #readNamed(named: ReadonlyMap<string, readonly NamedFile[]>): Promise<void> {
    const { tree, recorder } = this;
    const isHistory = this.#options.history !== undefined;
    const uses = new Map<string, FileUse[]>();
    for (const [path, namings] of named) {
      const useful = namings.map(({ use }) => use).filter((use) => addsToOwnReading(path, use, this));
      if (useful.length === 0 || tree.isIgnored(path)) continue;
      if (tree.has(path)) uses.set(path, isHistory ? latestUses(useful) : useful);
      // The name is left out: it may be a literal that was put in the wrong list.
      else
        for (const { file, line } of namings)
          recorder.scan.report.notChecked.push({
            file,
            line,
            message: 'the file that is named here cannot be read: there is no such file',
          });
    }
    await this.#judgeEach([...uses.keys()], ({ path, bytes }) => {
      checkNamed(path, bytes(), uses.get(path) ?? [], this.#read.has(resolve(path)), this);
      return true;
    });
    for (const [path, all] of uses) {
      this.#named.add(resolve(path));
      if (all.some(({ as }) => as === 'Helm values')) this.#values.add(resolve(path));
      if (all.some(({ as }) => as === 'Helm values' || as === 'manifests')) this.#read.add(resolve(path));
    }
  }

  /** A file that fails does not stop the others. `judge` returns whether the file is of a kind that SOPS encrypts. */
  async #judgeEach(
    paths: readonly string[],
    judge: (version: FileVersion, source: () => string) => boolean,
  ): Promise<void> {
    const { recorder } = this;
    const { errors } = recorder.scan.report;
    const isHistory = this.#options.history !== undefined;
    if (!isHistory) await this.#sops.loadFor(paths);
    await this.tree.read(paths, (version) => {
      const { path, commit } = version;
      const errorsBefore = errors.length;
      const holdsValues = recorder.watchForValues();
      let text: string | undefined;
      const bytes = (): Buffer => unlessLocked(version.bytes());
      const source = (): string => (text ??= decodeText(bytes()));
      recorder.commit = isHistory ? commit : undefined;
      try {
        if (judge({ ...version, bytes }, source) && !isHistory) this.#checkSops(path, source(), holdsValues());
      } catch (error) {
        if (error instanceof LockedFile) this.#noteLocked(path, error);
        else errors.push({ file: path, message: causeOf(error) });
      }
      if (isHistory) for (const error of errors.splice(errorsBefore)) errors.push({ ...error, commit });
    });
  }

  #noteLocked(file: string, { message }: LockedFile): void {
    if (this.#locked.has(resolve(file))) return;
    this.#locked.add(resolve(file));
    this.recorder.scan.report.notChecked.push({ file, message, reason: 'git-crypt' });
  }

  #checkSops(file: string, source: string, holdsValues: boolean): void {
    const state = sopsStateOf(file, source, this.#sops, holdsValues);
    if (!state) return;
    const circumstances = circumstancesOf(FILE_KIND, looseMetadata({}), file, this.recorder.scope);
    const at = { value: undefined, file, origin: 'as written', lineOf: () => 1 } as const;
    this.recorder.record({ ...circumstances, type: 'sops-file', ...state }, at, false);
  }

  /** Under the name of a link, a manifest may take another way to the cluster. */
  #noteLinks(): void {
    const { tree, recorder } = this;
    if (!recorder.doubts) return;
    for (const link of tree.links ?? [])
      if (tree.filesUnder(link).some((file) => fileTypeOf(file, tree.has)))
        recorder.doubts.unfollowed.note(link, 'link');
  }

  #notePartsOutside(wasRead: WasRead): void {
    const { scan, intakes, doubts } = this.recorder;
    // A rendering has all that a kustomization takes in. Under a requirement, what it includes is listed as a doubt.
    const kustomizations = this.#options.afterFiles ? [] : scan.inventory.builds.kustomizations;
    const built = kustomizations.flatMap(({ file, includes, tools }) =>
      [...(doubts ? [] : includes), ...tools].map((part) => ({ file, part })),
    );
    for (const one of withPartsOutside([...built, ...intakes], this.tree, wasRead)) scan.report.notChecked.push(one);
  }

  finish(): CheckedTree {
    for (const [file, { size }] of this.templates) {
      const message = `a chart with ${count(size, 'template')}, of which only the literal parts were read; pass --render to check its output`;
      this.recorder.scan.report.notChecked.push({ file, message, reason: 'chart' });
    }
    this.#noteLinks();
    const wasRead = wasReadAmong([...this.tree.files, ...this.#named, ...this.#locked]);
    // History is about the files that commits brought.
    if (!this.#options.history && !this.#options.isPacked) this.#notePartsOutside(wasRead);
    const { notChecked } = this.recorder.scan.report;
    // A file that was taken for another tool's may since have been named as values.
    const stillUnread = notChecked.filter(
      ({ file = '', reason }) => reason !== 'other tool' || !this.#values.has(resolve(file)),
    );
    notChecked.length = 0;
    for (const one of stillUnread) notChecked.push(one);
    const report = this.recorder.finish(this.tree.files, this.#options.history !== undefined);
    return { report, wasRead, named: this.wanted.all, scope: this.recorder.scope };
  }
}

export async function checkTree(tree: Tree, scope: Scope, options: TreeOptions = {}): Promise<CheckedTree> {
  let checker = new TreeChecker(tree, scope, options);
  await checker.readFiles();
  const informed = options.history ? undefined : scopeAfter(checker.recorder);
  if (informed) {
    checker = new TreeChecker(tree, informed, options);
    await checker.readFiles();
  }
  await options.afterFiles?.(checker);
  return checker.finish();
}
