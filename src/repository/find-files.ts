import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../text/problem.ts';
import { either } from '../text/regex.ts';
import { type IgnoreRules, isIgnored, rulesAbove, rulesOf, withGitignoreOf } from './git/ignore-rules.ts';
import type { TrackedFiles } from './git/tracked-files.ts';

const MANIFEST_NAMES = {
  /** `secret.yaml`, `secret.json` */
  plain: /\.(?:ya?ml|json)$/,
  kustomization: /^Kustomization$/,
  /** `db.sops.env`, `db.enc.ini` */
  encrypted: /.\.(?:sops|enc)\.(?:env|ini)$/,
  /** `secret.yaml.j2`, `values.yaml.gotmpl` */
  template: /\.ya?ml\.(?:j2|tpl|tmpl|gotmpl)$/,
};

/** The names of the files in a folder that are read. */
export const MANIFEST_NAME = either(Object.values(MANIFEST_NAMES), 'i');

/** Stands for the rules inside an ignored folder, where only what Git tracks is read. It is known by identity. */
const ALL_IGNORED: IgnoreRules = [];

export interface FoundFile {
  readonly file: string;
  /** Given on the command line, and so read whatever its name. */
  readonly named: boolean;
  readonly error?: unknown;
}

/** A folder that was asked for is checked even if Git ignores it, as rendered output often is. */
function inheritedRules(folder: string): IgnoreRules {
  const rules = rulesAbove(folder);
  return isIgnored(folder, true, rules) ? [] : rules;
}

function isIgnoredUnder(rules: IgnoreRules | undefined, path: string, isFolder: boolean): boolean {
  return rules !== undefined && (rules === ALL_IGNORED || isIgnored(path, isFolder, rules));
}

/** A broken link is an error only if it was asked for, or is named like a manifest. */
function isStrayLink(name: string | undefined, error: unknown): boolean {
  return name !== undefined && !MANIFEST_NAME.test(name) && ['ENOENT', 'ELOOP'].includes(errorCode(error) ?? '');
}

/** Each file under the paths once, in a stable order. A folder that cannot be read comes with its error. */
export function* findFiles(
  paths: readonly string[],
  exclude: readonly string[],
  tracked: TrackedFiles,
): Generator<FoundFile> {
  const excluded = rulesOf('.', exclude);
  const seen = new Set<string>();

  /** A path from the command line has no `name`, and no `rules` yet. */
  function* visit(path: string, name: string | undefined, rules: IgnoreRules | undefined): Generator<FoundFile> {
    const named = name === undefined;
    try {
      const stats = statSync(path);
      const isFolder = stats.isDirectory();
      if (!named && !isFolder && !(stats.isFile() && MANIFEST_NAME.test(name))) return;
      const ignored = isIgnoredUnder(rules, path, isFolder);
      if (isIgnored(path, isFolder, excluded) || (ignored && !tracked.has(path))) return;
      const identity = stats.isFIFO() ? path : realpathSync.native(path);
      if (seen.has(identity)) return;
      seen.add(identity);
      if (isFolder) yield* children(path, ignored ? ALL_IGNORED : (rules ?? inheritedRules(path)));
      else yield { file: path, named };
    } catch (error) {
      if (!isStrayLink(name, error)) yield { file: path, named, error };
    }
  }

  function* children(folder: string, outer: IgnoreRules): Generator<FoundFile> {
    const rules = outer === ALL_IGNORED ? outer : withGitignoreOf(folder, outer);
    for (const name of readdirSync(folder).sort()) if (name !== '.git') yield* visit(join(folder, name), name, rules);
  }

  for (const path of paths) yield* visit(path, undefined, undefined);
}
