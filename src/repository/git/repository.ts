import { spawn, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { causeOf, Problem } from '../../text/problem.ts';
import { either } from '../../text/regex.ts';
import { printable } from '../../text/words.ts';

const MAX_LISTING_BYTES = 1024 * 1024 * 1024;

/** The blob and the path of a regular file, from "git ls-tree -z": `100644 blob 0a1b\tapp/secret.yaml\0` */
const TREE_ENTRY = /100\d+ blob (\w+)\t([^\0]*)\0/g;

/** The line that `changesIn` asks for before each commit's changes: `commit=0a1b` */
const COMMIT_HEADER = /commit=(\w+)/;
/**
 * The new mode, the new blob and the path of a change, from "git log --raw -z". A merge has one old mode and one old blob
 * for each parent. `:100644 100644 a… b… M\0app/secret.yaml\0`
 */
const RAW_CHANGE = /:+(?:\d{6} )*(\d{6}) (?:\w{40,64} )*(\w{40,64}) [A-Z]+\0([^\0]*)\0/;
const LOG_ENTRY = either([COMMIT_HEADER, RAW_CHANGE], 'g');

/** The modes of links, submodules and deleted files start otherwise. */
const REGULAR_FILE_MODE = '100';

/** Git's own messages are not shown: they can quote a file. */
function run(folder: string, args: readonly string[], input?: string): string | undefined {
  const { status, stdout, error } = spawnSync('git', ['-C', folder, '-c', 'core.fsmonitor=false', ...args], {
    input,
    encoding: 'utf8',
    maxBuffer: MAX_LISTING_BYTES,
  });
  if (error) throw new Problem(`cannot run git: ${causeOf(error)}`);
  return status === 0 ? stdout : undefined;
}

/** A file as it is in some commit. */
export interface Version {
  readonly path: string;
  readonly blob: string;
  readonly commit: string;
}

export class Repository {
  readonly root: string;

  constructor(root: string) {
    this.root = root;
  }

  #output(...args: string[]): string {
    const output = run(this.root, args);
    if (output === undefined)
      throw new Problem(`"git ${args[0] ?? ''}" failed in ${printable(this.root)}; run "git status" there to see why`);
    return output;
  }

  /** The absolute paths of the files that Git tracks although a .gitignore covers them. */
  trackedButIgnored(): string[] {
    const listing = this.#output('ls-files', '-z', '--cached', '--ignored', '--exclude-per-directory=.gitignore');
    return listing
      .split('\0')
      .filter(Boolean)
      .map((path) => join(this.root, path));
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

  /** The id that a file would have if it were committed now. */
  blobOf(file: string): string | undefined {
    return run(this.root, ['hash-object', '--', file])?.trim();
  }

  mergeBase(commit: string): string | undefined {
    return run(this.root, ['merge-base', commit, 'HEAD'])?.trim();
  }

  filesAt(commit: string): Version[] {
    const listing = this.#output('ls-tree', '-r', '-z', commit);
    return [...listing.matchAll(TREE_ENTRY)].map(([, blob = '', path = '']) => ({ path, blob, commit }));
  }

  /** What each commit adds or changes, parents first. Of a merge, what differs from all its parents. */
  changesIn(revisions: readonly string[]): Version[] {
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
      else if (mode?.startsWith(REGULAR_FILE_MODE)) versions.push({ path, blob, commit });
    }
    return versions;
  }

  /** Calls `use` with each version's bytes, in order, or with nothing if they are over a limit. */
  async read(
    versions: readonly Version[],
    maxBytes: number,
    use: (version: Version, bytes: Buffer | undefined) => void,
  ): Promise<void> {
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
