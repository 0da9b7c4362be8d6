import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';

const roots = new Map<string, string | undefined>();

function rootAbove(folder: string): string | undefined {
  if (!roots.has(folder)) {
    const above = (): string | undefined => (dirname(folder) === folder ? undefined : rootAbove(dirname(folder)));
    roots.set(folder, existsSync(join(folder, '.git')) ? folder : above());
  }
  return roots.get(folder);
}

/** A path as GitHub needs it: from the root of the repository, wherever the command ran. Outside one, as it was given. */
export function fromRepositoryRoot(file: string): string {
  const isInside = (root: string | undefined): boolean => root !== undefined && resolve(file).startsWith(root + sep);
  const root =
    file === '<stdin>' ? undefined : [rootAbove(resolve('.')), rootAbove(dirname(resolve(file)))].find(isInside);
  return (root === undefined ? file : relative(root, file)).replaceAll(sep, '/');
}
