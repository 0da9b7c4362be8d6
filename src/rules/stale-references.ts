import { isRestarted } from '../inventory/users.ts';
import type { Reference } from '../kinds/kind.ts';
import { isVersionedName } from '../values/versioned-name.ts';
import type { ReferrerSubject } from './subject.ts';

/** The Secrets that a workload reads in one way and that would go stale, with the place of the first. */
export function staleSecrets(
  { referrer, inventory }: ReferrerSubject,
  how: Reference['how'],
): { names: string[]; path: Reference['path'] }[] {
  const {
    references,
    longRunning,
    file,
    metadata: { namespace },
  } = referrer;
  if (!longRunning) return [];
  const restarts = (name: string): boolean => isRestarted(inventory, referrer, name);
  const changesName = (name: string): boolean =>
    isVersionedName(name) || (file !== undefined && inventory.builds.namesByHash(file, { namespace, name }));
  const stale = references.filter((use) => use.how === how && !restarts(use.name) && !changesName(use.name));
  return stale[0] ? [{ names: [...new Set(stale.map(({ name }) => name))], path: stale[0].path }] : [];
}
