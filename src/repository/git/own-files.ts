import { resolve } from 'node:path';
import { isWithin } from '../disk.ts';
import { Repository } from './repository.ts';
import { foldersUpFrom } from './root.ts';

function ignoredIn(root: string): string[] {
  try {
    return new Repository(root).untrackedAndIgnored().map((path) => resolve(path));
  } catch {
    // Without Git, or outside a repository, every file is searched.
    return [];
  }
}

/**
 * Says whether Git keeps a file out, as many people have it do with every `.env`. A folder that holds a `given` path was
 * asked for all the same. Git is asked only once a file is.
 */
export function ownFileTest(root: string, given: readonly string[]): (path: string) => boolean {
  let ignored: Set<string> | undefined;
  const isAskedFor = (folder: string): boolean => given.some((path) => isWithin(resolve(path), folder));
  return (path) => {
    ignored ??= new Set(ignoredIn(root).filter((one) => !isAskedFor(one)));
    return ignored.size > 0 && foldersUpFrom(resolve(path)).some((one) => ignored?.has(one));
  };
}
