import { kindAmong, LONG_RUNNING } from '../objects/kinds.ts';
import { groupOf } from '../objects/metadata.ts';
import { isVersionedName } from '../objects/versioned-name.ts';
import type { SecretUse } from '../objects/workload.ts';
import type { Subject } from './subject.ts';

const RELOADER_ALL = [
  'reloader.stakater.com/auto',
  'secret.reloader.stakater.com/auto',
  'reloader.stakater.com/search',
];

/** Reloader reads its lists as regular expressions. Only `.*` is honoured here, so that none can be hostile. */
function reloaderNames(list: string | undefined, secret: string): boolean {
  return (list ?? '').split(',').some((entry) => {
    const pattern = entry.trim();
    return pattern.endsWith('.*') ? secret.startsWith(pattern.slice(0, -2)) : pattern === secret;
  });
}

function isReloaded(annotations: ReadonlyMap<string, string>, secret: string): boolean {
  if (reloaderNames(annotations.get('secrets.exclude.reloader.stakater.com/reload'), secret)) return false;
  return (
    RELOADER_ALL.some((key) => annotations.get(key) === 'true') ||
    reloaderNames(annotations.get('secret.reloader.stakater.com/reload'), secret)
  );
}

/** The Secrets that a workload reads in one way and that would go stale, with the place of the first. */
export function staleSecrets(
  subject: Subject,
  how: SecretUse['how'],
): { names: string[]; path: SecretUse['path'] } | undefined {
  if (subject.type !== 'workload' || subject.workload.idle) return undefined;
  const { metadata, workload } = subject;
  // The finding belongs to the owner, or to nobody if that is a Job.
  if (metadata.ownerReferences.some((owner) => kindAmong(LONG_RUNNING, owner) ?? groupOf(owner.apiVersion) === 'batch'))
    return undefined;
  const annotations = new Map([...workload.templateAnnotations, ...metadata.annotations]);
  const uses = workload.uses.filter(
    (use) => use.how === how && !isVersionedName(use.secret) && !isReloaded(annotations, use.secret),
  );
  return uses[0] && { names: [...new Set(uses.map(({ secret }) => secret))], path: uses[0].path };
}
