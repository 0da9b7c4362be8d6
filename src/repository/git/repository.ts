import { spawn, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { causeOf, Problem } from '../../text/problem.ts';
import { either } from '../../text/regex.ts';
import { count, printable, quote } from '../../text/words.ts';
import { pathOf } from '../disk.ts';

const MAX_LISTING_BYTES = 1024 * 1024 * 1024;

/** The mode, the id and the path of an entry, from "git ls-tree -z": `100644 blob 0a1b\tapp/secret.yaml\0` */
const TREE_ENTRY = /(\d{6}) \w+ (\w+)\t([^\0]*)\0/gy;

/** The line that `changesIn` asks for before each commit's changes: `commit=0a1b` */
const COMMIT_HEADER = /commit=(\w+)/;
/**
 * The new mode, the new blob and the path of a change, from "git log --raw -z". A merge has one old mode and one old blob
 * for each parent. `:100644 100644 a… b… M\0app/secret.yaml\0`
 */
const RAW_CHANGE = /:(?:\d{6} )*(\d{6}) (?:\w{40,64} )*(\w{40,64}) [A-Z]+\0([^\0]*)\0/;
const LOG_ENTRY = either([COMMIT_HEADER, RAW_CHANGE], 'g');

/** The modes of links, submodules and deleted files start otherwise. */
const REGULAR_FILE_MODE = '100';
const SUBMODULE_MODE = '160000';

/** `remote.origin.partialclonefilter` */
const PARTIAL_CLONE_SETTING = /^remote\.(.+)\.partialclonefilter$/;
const FETCH_BLOBS_ONLY = ['--no-tags', '--no-write-fetch-head', '--recurse-submodules=no', '--filter=blob:none'];

/** Git's own messages are not shown: they can quote a file. Its output is read as Latin-1, for `pathOf`. */
function run(folder: string, args: readonly string[], input?: string): string | undefined {
  const { status, stdout, error } = spawnSync('git', ['-C', folder, '-c', 'core.fsmonitor=false', ...args], {
    input,
    encoding: 'latin1',
    maxBuffer: MAX_LISTING_BYTES,
  });
  if (error) throw new Problem(`cannot run git: ${causeOf(error)}`);
  return status === 0 ? stdout : undefined;
}

/** A file as it is in some commit. */
export interface Version {
  /** Absolute. */
  readonly path: string;
  readonly blob: string;
  readonly commit: string;
}

export class Repository {
  readonly root: string;
  /** Says what may take a while, or reaches the network. */
  readonly announce: (message: string) => void;

  constructor(root: string, announce: (message: string) => void = () => undefined) {
    this.root = root;
    this.announce = announce;
  }

  #absolute(path: string): string {
    return join(this.root, pathOf(path));
  }

  #paths(...args: string[]): string[] {
    const listed = this.#output(...args).split('\0');
    return listed.filter(Boolean).map((path) => this.#absolute(path));
  }

  #output(...args: string[]): string {
    const output = run(this.root, args);
    if (output === undefined)
      throw new Problem(`"git ${args[0] ?? ''}" failed in ${printable(this.root)}; run "git status" there to see why`);
    return output;
  }

  /** The absolute paths of the files that Git tracks although a .gitignore covers them. */
  trackedButIgnored(): string[] {
    return this.#paths('ls-files', '-z', '--cached', '--ignored', '--exclude-per-directory=.gitignore');
  }

  /** The absolute paths of the files and folders that Git leaves out by any rule, those of this user and this clone included. */
  untrackedAndIgnored(): string[] {
    return this.#paths('ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory');
  }

  refuseShallow(): void {
    if (this.#output('rev-parse', '--is-shallow-repository').trim() === 'true')
      throw new Problem(
        'this is a shallow clone, so its history is not all here; run "git fetch --unshallow", or check out with fetch-depth: 0',
      );
  }

  commitOf(revision: string): string | undefined {
    return run(this.root, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`])?.trim();
  }

  /** The absolute paths of the tracked files that differ on disk from a commit, as Git sees them through its filters. */
  changedSince(commit: string): string[] {
    return this.#paths(
      'diff',
      '--name-only',
      '-z',
      '--no-renames',
      '--no-ext-diff',
      '--ignore-submodules',
      commit,
      '--',
    );
  }

  mergeBase(commit: string): string | undefined {
    return run(this.root, ['merge-base', commit, 'HEAD'])?.trim();
  }

  /** A commit's regular files, and its submodules with the commit of each. */
  entriesAt(commit: string): { files: Version[]; submodules: Omit<Version, 'blob'>[] } {
    const files: Version[] = [];
    const submodules: Omit<Version, 'blob'>[] = [];
    for (const [, mode = '', id = '', path = ''] of this.#output('ls-tree', '-r', '-z', commit).matchAll(TREE_ENTRY)) {
      if (mode.startsWith(REGULAR_FILE_MODE)) files.push({ path: this.#absolute(path), blob: id, commit });
      else if (mode === SUBMODULE_MODE) submodules.push({ path: this.#absolute(path), commit: id });
    }
    return { files, submodules };
  }

  /** What each commit adds or changes, parents first. Of a merge, what differs from all its parents. */
  changesIn(revisions: readonly string[]): Version[] {
    if (this.#partialClone()?.filter.includes('tree:'))
      this.announce(
        'this clone has no trees, so Git fetches those of each commit; clone with --filter=blob:none instead',
      );
    const log = this.#output(
      'log',
      '--reverse',
      '--topo-order',
      '--root',
      '-c',
      '--raw',
      '-z',
      '--no-abbrev',
      '--no-renames',
      '--no-show-signature',
      '--format=commit=%H',
      ...revisions,
      '--',
    );
    const versions: Version[] = [];
    let commit = '';
    for (const [, nextCommit, mode, blob = '', path = ''] of log.matchAll(LOG_ENTRY)) {
      if (nextCommit !== undefined) commit = nextCommit;
      else if (mode?.startsWith(REGULAR_FILE_MODE)) versions.push({ path: this.#absolute(path), blob, commit });
    }
    return versions;
  }

  /** The remote that a partial clone gets its missing objects from. */
  #partialClone(): { remote: string; filter: string } | undefined {
    const setting = run(this.root, ['config', '--get-regexp', PARTIAL_CLONE_SETTING.source]);
    const [name = '', filter = ''] = setting?.split(/\s/) ?? [];
    const remote = PARTIAL_CLONE_SETTING.exec(name)?.[1];
    return remote === undefined ? undefined : { remote, filter };
  }

  /** Left to itself, a partial clone would fetch each of them in a request of its own. */
  #fetchMissing(versions: readonly Version[]): void {
    const { remote } = this.#partialClone() ?? {};
    if (remote === undefined) return;
    const listing = this.#output('cat-file', '--batch-all-objects', '--unordered', '--batch-check=%(objectname)');
    const present = new Set(listing.split('\n'));
    const missing = new Set(versions.map(({ blob }) => blob).filter((blob) => !present.has(blob)));
    if (missing.size === 0) return;
    this.announce(`this clone lacks ${count(missing.size, 'file version')}; fetching from ${quote(remote)}`);
    const fetch = ['-c', 'fetch.negotiationAlgorithm=noop', 'fetch', ...FETCH_BLOBS_ONLY, '--stdin', '--', remote];
    if (run(this.root, fetch, [...missing].join('\n')) === undefined)
      throw new Problem('this clone lacks old file versions, and they cannot be fetched; clone without --filter');
  }

  /** Calls `use` with each version's bytes, in order, or with nothing if they are over a limit. */
  async read<Wanted extends Version>(
    versions: readonly Wanted[],
    maxBytes: number,
    use: (version: Wanted, bytes: Buffer | undefined) => void,
  ): Promise<void> {
    if (versions.length === 0) return;
    this.#fetchMissing(versions);
    const request = (some: readonly Version[]): string => some.map(({ blob }) => `${blob}\n`).join('');
    const sizes = (run(this.root, ['cat-file', '--batch-check=%(objectsize)'], request(versions)) ?? '')
      .split('\n')
      .map(Number);
    if (sizes.length <= versions.length || sizes.some(Number.isNaN))
      throw new Problem('git cannot read every file of the history; run "git fsck"');
    const fits = (index: number): boolean => (sizes[index] ?? 0) <= maxBytes;
    const child = spawn('git', ['-C', this.root, 'cat-file', '--buffer', '--batch='], {
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    // If git has gone, reading says so. Unhandled, the broken pipe would pass for that of our own output.
    child.stdin.on('error', () => undefined).end(request(versions.filter((_, index) => fits(index))));
    const take = reader(child.stdout);
    for (const [index, version] of versions.entries()) {
      // Git puts an empty header line before each file, and a newline after it.
      const framed = fits(index) ? await take(1 + (sizes[index] ?? 0) + 1) : undefined;
      use(version, framed?.subarray(1, -1));
    }
    child.stdout.destroy();
  }
}

/** Returns the function that takes the next so many bytes of a stream. */
function reader(stream: AsyncIterable<Buffer>): (size: number) => Promise<Buffer> {
  const chunks = stream[Symbol.asyncIterator]();
  let rest: Buffer = Buffer.of();
  return async (size) => {
    const parts = [rest];
    let length = rest.length;
    while (length < size) {
      const next = await chunks.next();
      if (next.done) throw new Problem('git ended before it had given every file');
      parts.push(next.value);
      length += next.value.length;
    }
    const bytes = parts.length === 1 ? rest : Buffer.concat(parts);
    rest = bytes.subarray(size);
    return bytes.subarray(0, size);
  };
}
