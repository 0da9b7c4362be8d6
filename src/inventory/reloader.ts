import { RE2JS } from 're2js';
import { DAEMON_SET } from '../kinds/daemon-set.ts';
import { DEPLOYMENT } from '../kinds/deployment.ts';
import type { KindName } from '../kinds/kind.ts';
import type { Metadata } from '../kinds/metadata.ts';
import type { Workload } from '../kinds/pod-template.ts';
import { ROLLOUT } from '../kinds/rollout.ts';
import { STATEFUL_SET } from '../kinds/stateful-set.ts';

const AUTO = ['reloader.stakater.com/auto', 'secret.reloader.stakater.com/auto'];
const LIST = 'secret.reloader.stakater.com/reload';
const SEARCH = 'reloader.stakater.com/search';
const EXCLUDE = 'secrets.exclude.reloader.stakater.com/reload';

const RESTARTED_KINDS: readonly KindName[] = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, ROLLOUT];

/** What Go's ParseBool takes for true. */
const GO_TRUE = new Set(['1', 't', 'T', 'true', 'True', 'TRUE']);

/** What a workload's annotations ask of Reloader. */
export interface Reloading {
  readonly auto: boolean;
  readonly search: boolean;
  readonly patterns: readonly string[];
  readonly excluded: readonly string[];
}

/** What a Secret's annotations say to Reloader. */
export type ReloaderMark = 'ignore' | 'match';

export function reloaderMarkOf({ annotations }: Metadata): ReloaderMark | undefined {
  return (['ignore', 'match'] as const).find((mark) => annotations.get(`reloader.stakater.com/${mark}`) === 'true');
}

const entriesOf = (list = ''): string[] =>
  list
    .split(',')
    .map((entry) => entry.trim())
    .filter(Boolean);

/** The Pod template's annotations count only if the workload has none of Reloader's. */
export function reloadingOf(
  kind: KindName,
  { annotations }: Metadata,
  { templateAnnotations }: Workload,
): Reloading | undefined {
  const given = [annotations, templateAnnotations].find((map) => [...AUTO, LIST, SEARCH].some((key) => map.has(key)));
  if (!given || !RESTARTED_KINDS.includes(kind)) return undefined;
  return {
    auto: AUTO.some((key) => GO_TRUE.has(given.get(key) ?? '')),
    search: given.get(SEARCH) === 'true',
    patterns: entriesOf(given.get(LIST)),
    excluded: entriesOf(annotations.get(EXCLUDE)),
  };
}

/** RE2 is what Go has, and no pattern can make it backtrack. */
function matchesAsGo(pattern: string, name: string): boolean {
  try {
    return RE2JS.compile(`^${pattern}$`).matcher(name).find();
  } catch {
    return false;
  }
}

export function isReloaded(reloading: Reloading | undefined, name: string, mark: ReloaderMark | undefined): boolean {
  if (!reloading || mark === 'ignore' || reloading.excluded.includes(name)) return false;
  return (
    reloading.auto ||
    (reloading.search && mark === 'match') ||
    reloading.patterns.some((pattern) => pattern === name || matchesAsGo(pattern, name))
  );
}
