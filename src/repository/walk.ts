import { type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../text/problem.ts';
import { entriesOf, onDisk, realPathOf } from './disk.ts';
import { type IgnoreRules, rulesAbove, isIgnored, withGitignoreOf } from './git/ignore-rules.ts';
import type { TrackedFiles } from './git/tracked-files.ts';

/** Stands for the rules inside an ignored folder, where only what Git tracks is read. It is known by identity. */
const ALL_IGNORED: IgnoreRules = [];

/** A path as it is shown, and where it really is. */
export interface Alias {
  readonly path: string;
  readonly real: string;
}

export interface Walked {
  /** Each once, in a stable order. */
  readonly files: string[];
  /** The given paths, and the links that led out of them. */
  readonly roots: Alias[];
  /** The links to what had been found under another name. */
  readonly links: string[];
  /** The files and folders that only a .gitignore has kept out. */
  readonly ignored: string[];
  readonly failures: { readonly file: string; readonly error: unknown }[];
}

export interface WalkOptions {
  readonly excluded: IgnoreRules;
  readonly tracked: TrackedFiles;
  /** It is not asked about a file that is given by name. */
  readonly isWanted: (path: string) => boolean;
  /** Files that are taken last, and only if no link has led to them under a name that is wanted. */
  readonly isSpare: (path: string) => boolean;
}

/** A folder that was asked for is checked even if Git ignores it, as rendered output often is. */
function inheritedRules(folder: string): IgnoreRules {
  const rules = rulesAbove(folder);
  return isIgnored(folder, true, rules) ? [] : rules;
}

const isIgnoredUnder = (rules: IgnoreRules | undefined, path: string, isFolder: boolean): boolean =>
  rules !== undefined && (rules === ALL_IGNORED || isIgnored(path, isFolder, rules));

const isBrokenLink = (error: unknown): boolean => ['ENOENT', 'ELOOP'].includes(errorCode(error) ?? '');

/** Finds the files under some paths. Links come last, so that a file that is there itself goes by its own path. */
export function walk(paths: readonly string[], { excluded, tracked, isWanted, isSpare }: WalkOptions): Walked {
  const walked: Walked = { files: [], roots: [], links: [], ignored: [], failures: [] };
  const seen = new Set<string>();
  // A given path has no rules yet.
  const starts: { path: string; rules?: IgnoreRules }[] = paths.map((path) => ({ path }));
  const spares: { alias: Alias; rules: IgnoreRules }[] = [];

  const isLeftOut = (path: string, isFolder: boolean, rules: IgnoreRules | undefined): boolean =>
    isIgnored(path, isFolder, excluded) || (isIgnoredUnder(rules, path, isFolder) && !tracked.has(path));

  /** Returns whether it was taken. */
  function visit({ path, real }: Alias, isFolder: boolean, rules: IgnoreRules | undefined): boolean {
    if (seen.has(real)) return false;
    if (isLeftOut(path, isFolder, rules)) {
      if (!isIgnored(path, isFolder, excluded)) walked.ignored.push(path);
      return false;
    }
    seen.add(real);
    if (!isFolder) walked.files.push(path);
    else {
      try {
        visitEntries({ path, real }, isIgnoredUnder(rules, path, true) ? ALL_IGNORED : (rules ?? inheritedRules(path)));
      } catch (error) {
        walked.failures.push({ file: path, error });
      }
    }
    return true;
  }

  function visitEntries(folder: Alias, outer: IgnoreRules): void {
    const rules = outer === ALL_IGNORED ? outer : withGitignoreOf(folder.path, outer);
    for (const [name, entry] of entriesOf(folder.path)) {
      const path = join(folder.path, name);
      if (name === '.git') continue;
      const alias = { path, real: join(folder.real, name) };
      if (entry.isSymbolicLink()) starts.push({ path, rules });
      else if (entry.isDirectory() || (entry.isFile() && isWanted(path))) visit(alias, entry.isDirectory(), rules);
      else if (entry.isFile() && isSpare(path)) spares.push({ alias, rules });
    }
  }

  const isWorthFollowing = (link: string, stats: Stats): boolean =>
    stats.isDirectory() || (stats.isFile() && (isWanted(link) || isSpare(link)));

  for (const { path, rules } of starts) {
    const isGiven = rules === undefined;
    try {
      const stats = statSync(onDisk(path));
      if (!isGiven && !isWorthFollowing(path, stats)) continue;
      const alias = { path, real: stats.isFile() || stats.isDirectory() ? realPathOf(path) : path };
      if (visit(alias, stats.isDirectory(), rules)) walked.roots.push(alias);
      else if (!isGiven && !isLeftOut(path, stats.isDirectory(), rules)) walked.links.push(path);
    } catch (error) {
      const matters = isGiven || isWanted(path) || !isBrokenLink(error);
      if (matters && !isIgnored(path, false, excluded)) walked.failures.push({ file: path, error });
    }
  }
  for (const { alias, rules } of spares) visit(alias, false, rules);
  return walked;
}
