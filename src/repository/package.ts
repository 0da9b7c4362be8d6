// A packaged chart or another archive, as a tree of files. Each goes by the package's path, followed by its own inside it.
import { join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { extract } from 'tar-stream';
import { groupBy } from '../text/groups.ts';
import { errorCode, Problem } from '../text/problem.ts';
import { isWithin } from './disk.ts';
import { fileTooLarge, MAX_FILE_BYTES } from './read.ts';
import type { Tree } from './tree.ts';

/** Helm's own limit. */
const MAX_UNPACKED_BYTES = 100 * 1024 * 1024;

interface PackedFile {
  readonly path: string;
  readonly content: Buffer;
}

async function filesIn(file: string, packed: Buffer): Promise<PackedFile[]> {
  const files: PackedFile[] = [];
  try {
    const entries = extract();
    entries.end(gunzipSync(packed, { maxOutputLength: MAX_UNPACKED_BYTES }));
    for await (const entry of entries) {
      const content = await buffer(entry);
      // The inner join keeps a name with ".." in it from leading out of the package.
      if (entry.header.type === 'file') files.push({ path: join(file, join('/', entry.header.name)), content });
    }
  } catch (error) {
    const isLarge = errorCode(error) === 'ERR_BUFFER_TOO_LARGE';
    throw new Problem(isLarge ? 'it unpacks to more than the limit of 100 MiB' : 'it is no whole tar file in gzip');
  }
  return files;
}

/** Throws a Problem if it cannot be unpacked. */
export async function treeOfPackage(file: string, packed: Buffer, outer: Tree): Promise<Tree> {
  const all = await filesIn(file, packed);
  const byPath = groupBy(all, ({ path }) => resolve(path));
  const files = [...new Set(all.map(({ path }) => path))].filter((path) => !outer.isExcluded(path)).sort();
  return {
    root: resolve(file),
    files,
    has: (path) => byPath.has(resolve(path)),
    filesUnder: (folder) => files.filter((path) => isWithin(resolve(path), resolve(folder))),
    isIgnored: () => false,
    isExcluded: (path) => outer.isExcluded(path),
    read(paths, use) {
      for (const { path, content } of paths.flatMap((one) => byPath.get(resolve(one)) ?? []))
        use({ path, bytes: () => withinLimit(content) });
      return Promise.resolve();
    },
  };
}

function withinLimit(content: Buffer): Buffer {
  if (content.length > MAX_FILE_BYTES) throw fileTooLarge();
  return content;
}
