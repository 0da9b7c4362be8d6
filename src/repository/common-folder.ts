import { dirname, relative, resolve } from 'node:path';
import { isFile } from './disk.ts';

/** The innermost folder that holds all the paths. Standard input counts as the working folder. */
export function commonFolder(paths: readonly string[]): string {
  const folders = paths.map((path) => (isFile(path) ? dirname(resolve(path)) : resolve(path === '-' ? '.' : path)));
  return folders.reduce((common, folder) => {
    while (relative(common, folder).startsWith('..')) common = dirname(common);
    return common;
  });
}
