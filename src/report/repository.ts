import { dirname, relative, resolve, sep } from 'node:path';
import { repositoryRoot } from '../repository/git/root.ts';

/** A report can have thousands of findings in one folder. */
const rootByFolder = new Map<string, string | undefined>();

function cachedRoot(folder: string): string | undefined {
  if (!rootByFolder.has(folder)) rootByFolder.set(folder, repositoryRoot(folder));
  return rootByFolder.get(folder);
}

/** The working folder's repository comes first, so that a file in a submodule goes by its path in the outer one. */
function rootAround(file: string): string | undefined {
  const path = resolve(file);
  const roots = [cachedRoot(resolve('.')), cachedRoot(dirname(path))];
  return roots.find((root) => root !== undefined && path.startsWith(root + sep));
}

/** A path as GitHub needs it: from the root of the repository, wherever the command ran. Outside one, as it was given. */
export function fromRepositoryRoot(file: string): string {
  const root = file === '<stdin>' ? undefined : rootAround(file);
  const path = root === undefined ? file : relative(root, file);
  return path.replaceAll(sep, '/');
}
