import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

/** The nearest folder at or above this one that has a `.git`. */
export function repositoryRoot(folder: string): string | undefined {
  const here = resolve(folder);
  if (existsSync(join(here, '.git'))) return here;
  return dirname(here) === here ? undefined : repositoryRoot(dirname(here));
}
