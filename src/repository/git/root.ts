import { dirname, join, resolve } from 'node:path';
import { exists, realPathOf, isWithin } from '../disk.ts';

/** A folder and each one above it, as absolute paths, the innermost first. */
export function foldersUpFrom(folder: string): string[] {
  const here = resolve(folder);
  const above = dirname(here);
  return above === here ? [here] : [here, ...foldersUpFrom(above)];
}

/** The nearest folder at or above this one that has a `.git`. */
export function repositoryRoot(folder: string): string | undefined {
  return foldersUpFrom(folder).find((one) => exists(join(one, '.git')));
}

/** The folders from this one up to `top`, both included. None if `top` is not at or above it. */
export function foldersUpTo(top: string, folder: string): string[] {
  const folders = foldersUpFrom(folder);
  return folders.slice(0, folders.indexOf(top) + 1);
}

/** The real folder that no file may lead out of: the repository, or else the working folder, or else this one. */
export function boundaryOf(folder: string): string {
  const real = realPathOf(folder);
  return repositoryRoot(real) ?? (isWithin(real, process.cwd()) ? process.cwd() : real);
}
