import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

/** A folder and each one above it, as absolute paths, the innermost first. */
export function foldersUpFrom(folder: string): string[] {
  const here = resolve(folder);
  const above = dirname(here);
  return above === here ? [here] : [here, ...foldersUpFrom(above)];
}

/** The nearest folder at or above this one that has a `.git`. */
export function repositoryRoot(folder: string): string | undefined {
  return foldersUpFrom(folder).find((one) => existsSync(join(one, '.git')));
}

/** The folders from this one up to `top`, both included. None if `top` is not at or above it. */
export function foldersUpTo(top: string, folder: string): string[] {
  const folders = foldersUpFrom(folder);
  return folders.slice(0, folders.indexOf(top) + 1);
}
