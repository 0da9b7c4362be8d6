import type { Metadata } from '../kinds/metadata.ts';
import type { Workload } from '../kinds/pod-template.ts';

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

/** The Secrets of a workload on whose change Reloader restarts it. */
export function reloadedSecrets(metadata: Metadata, { templateAnnotations, references }: Workload): string[] {
  const annotations = new Map([...templateAnnotations, ...metadata.annotations]);
  return references.map(({ name }) => name).filter((name) => isReloaded(annotations, name));
}
