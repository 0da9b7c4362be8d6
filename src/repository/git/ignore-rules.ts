import { join, relative, resolve, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { decodeText } from '../../text/lines.ts';
import { exists } from '../disk.ts';
import { readRegularFile } from '../read.ts';
import { foldersUpTo, repositoryRoot } from './root.ts';

/** Patterns in .gitignore syntax with the folder that they are relative to, the innermost first. */
export type IgnoreRules = readonly { readonly folder: string; readonly patterns: Ignore }[];

export function rulesOf(folder: string, patterns: string | readonly string[]): IgnoreRules {
  return [{ folder: resolve(folder), patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns) }];
}

export function withGitignoreOf(folder: string, outer: IgnoreRules): IgnoreRules {
  const file = join(folder, '.gitignore');
  return exists(file) ? [...rulesOf(folder, decodeText(readRegularFile(file))), ...outer] : outer;
}

/** What the folders above this one say, up to the root of its repository. Outside a repository, up to the working folder. */
export function rulesAbove(folder: string): IgnoreRules {
  const [, ...above] = foldersUpTo(repositoryRoot(folder) ?? process.cwd(), folder);
  return above.reduceRight<IgnoreRules>((outer, parent) => withGitignoreOf(parent, outer), []);
}

export function isIgnored(path: string, isFolder: boolean, rules: IgnoreRules): boolean {
  for (const { folder, patterns } of rules) {
    const inside = relative(folder, resolve(path)).replaceAll(sep, '/');
    if (inside === '') continue;
    const { ignored, unignored } = patterns.test(isFolder ? `${inside}/` : inside);
    if (ignored || unignored) return ignored;
  }
  return false;
}
