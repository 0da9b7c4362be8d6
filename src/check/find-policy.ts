import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { defaultPolicy, loadPolicy, type Policy } from '../policy/policy.ts';
import { commonFolder } from '../repository/common-folder.ts';
import { repositoryRoot } from '../repository/git/root.ts';

const POLICY_NAME = '.secretgate.yaml';

/** The nearest policy at or above the paths, up to the root of their repository. Outside one, up to the working folder. */
function nearestPolicyFile(paths: readonly string[]): string | undefined {
  const start = commonFolder(paths);
  const top = repositoryRoot(start) ?? (relative('.', start).startsWith('..') ? start : resolve('.'));
  for (let folder = start; ; folder = dirname(folder)) {
    if (existsSync(join(folder, POLICY_NAME))) return relative('.', join(folder, POLICY_NAME));
    if (folder === top) return undefined;
  }
}

/** The policy that was given, or else the nearest one, or else the defaults. */
export function policyFor(paths: readonly string[], given: string | undefined): Policy {
  if (given !== undefined) return loadPolicy(given);
  const file = nearestPolicyFile(paths);
  if (file === undefined) return defaultPolicy({ reason: 'no policy file' });
  return { ...loadPolicy(file), origin: { source: 'file', file, foundNearby: true } };
}
