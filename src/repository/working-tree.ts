import { createReadStream } from 'node:fs';
import { dirname } from 'node:path';
import { remembered } from '../text/groups.ts';
import { causeOf, Problem } from '../text/problem.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { commonFolder } from './common-folder.ts';
import { exists, isFile } from './disk.ts';
import { fileTypeOf } from './file-types.ts';
import { type IgnoreRules, isIgnored, rulesAbove, rulesOf, withGitignoreOf } from './git/ignore-rules.ts';
import { ownFileTest } from './git/own-files.ts';
import { repositoryRoot } from './git/root.ts';
import { TrackedFiles } from './git/tracked-files.ts';
import { readRegularFile, readStream } from './read.ts';
import { isSearchedAsText } from './text-files.ts';
import type { FileVersion, Selection, Tree } from './tree.ts';
import { type Alias, walk, type Walked } from './walk.ts';

export const STDIN = '<stdin>';

const MAY_BE_TRACKED =
  'a .gitignore covers it, and without .git it is not known whether Git tracks it; to have it checked, name it';

/** The files on disk, and for the path `-`, standard input. */
export class WorkingTree implements Tree {
  readonly root: string;
  readonly files: readonly string[];
  /** The files that were given by name, and so are read whatever that is. */
  readonly given: ReadonlySet<string>;
  readonly roots: readonly Alias[];
  readonly links: readonly string[];
  /** The folders that could not be read. */
  readonly errors: Unchecked[];
  readonly notChecked: Unchecked[] = [];
  readonly #tracked = new TrackedFiles((file, error) => {
    const message = `files that Git tracks and a .gitignore covers were not read: ${causeOf(error)}`;
    this.notChecked.push({ file, message });
  });
  readonly #isOwnFile: (path: string) => boolean;
  readonly #excluded: IgnoreRules;
  readonly #stdin: () => AsyncIterable<Buffer>;
  /** A pipe can be read only once. */
  readonly #pipes = new Map<string, Promise<Buffer>>();
  readonly #existing = new Map<string, boolean>();
  readonly #listings = new Map<string, string[]>();

  constructor({ paths, exclude }: Selection, stdin: () => AsyncIterable<Buffer>) {
    this.root = repositoryRoot(commonFolder(paths)) ?? commonFolder(paths);
    this.#stdin = stdin;
    this.#isOwnFile = ownFileTest(this.root, paths);
    this.#excluded = rulesOf('.', exclude);
    const { files, roots, links, ignored, failures } = this.#walk(
      paths.filter((path) => path !== '-'),
      (path) => fileTypeOf(path, this.has) !== undefined,
    );
    this.files = paths.includes('-') ? [STDIN, ...files] : files;
    this.given = new Set([STDIN, ...paths]);
    this.roots = roots;
    this.links = links;
    this.errors = failures.map(({ file, error }) => ({ file, message: causeOf(error) }));
    // An export of a commit has the files that were added in spite of a .gitignore, and nothing that says so.
    const hasRepository = new Map<string, boolean>();
    for (const file of ignored)
      if (!remembered(hasRepository, dirname(file), (folder) => repositoryRoot(folder) !== undefined))
        this.notChecked.push({ file, message: MAY_BE_TRACKED, reason: 'ignored' });
  }

  readonly has = (path: string): boolean => remembered(this.#existing, path, isFile);

  filesUnder(folder: string): readonly string[] {
    return remembered(this.#listings, folder, () => (exists(folder) ? this.#walk([folder], () => true).files : []));
  }

  isIgnored(path: string): boolean {
    const rules = withGitignoreOf(dirname(path), rulesAbove(dirname(path)));
    return isIgnored(path, false, rules) && !this.#tracked.has(path);
  }

  isExcluded(path: string): boolean {
    return isIgnored(path, false, this.#excluded);
  }

  async read(paths: readonly string[], use: (version: FileVersion) => void): Promise<void> {
    for (const path of paths) {
      const bytes = this.#isPipe(path) ? await this.#fromPipe(path) : (): Buffer => readRegularFile(path);
      use({ path, bytes });
    }
  }

  #walk(paths: readonly string[], isWanted: (path: string) => boolean): Walked {
    const isSpare = (path: string): boolean => isSearchedAsText(path) && !this.#isOwnFile(path);
    return walk(paths, { excluded: this.#excluded, tracked: this.#tracked, isWanted, isSpare });
  }

  /** A given path may be one, as in `<(helm template ...)`. */
  #isPipe(path: string): boolean {
    return path === STDIN || (this.given.has(path) && exists(path) && !isFile(path));
  }

  async #fromPipe(path: string): Promise<FileVersion['bytes']> {
    const read = (): Promise<Buffer> => readStream(path === STDIN ? this.#stdin() : createReadStream(path));
    try {
      const bytes = await remembered(this.#pipes, path, read);
      if (path === STDIN && bytes.length === 0) throw new Problem('empty; the command before the pipe may have failed');
      return () => bytes;
    } catch (error) {
      return () => {
        throw error;
      };
    }
  }
}
