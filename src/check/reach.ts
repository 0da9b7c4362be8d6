// An old breach of a requirement can grow without another finding: by a value, a store, a name or one more cluster.

import type { Way } from '../inventory/kustomize-route.ts';
import type { Finding } from '../policy/finding.ts';
import type { ObjectSubject } from '../rules/subject.ts';
import { fieldsAt } from '../text/fields.ts';
import { anyOf } from '../text/pattern.ts';
import type { ToolObject } from '../tools/tool.ts';
import { fingerprintOf } from '../values/fingerprint.ts';
import { isAboutStore } from './stakes.ts';
import type { Scope } from './subjects.ts';

/** How far a file has come towards a cluster. */
const STAGES = { leftOut: 0, ready: 1, applied: 2 };

/** All that an object brings into one namespace. */
export interface Reach {
  /** Fingerprints of the names of its Secrets, of its ciphertexts, and of the entries that it should not read. */
  readonly parts: ReadonlySet<string>;
  readonly ways: number;
  readonly stage: number;
}

/** An object as it was read, and the file whose ways it takes. */
interface Source {
  readonly value: unknown;
  readonly file: string;
}

function partsOfTool(
  { references, facts }: Pick<ToolObject, 'references' | 'facts'>,
  isAllowed: (store: string) => boolean,
): unknown[] {
  const { sources = [], flows = [], offspring } = facts;
  if (offspring) return partsOfTool(offspring.contents, isAllowed);
  const entries = flows.flatMap(({ store, entry, property, pinnedTo }) => {
    const source = store ? `${store.kind}/${store.name}` : '';
    return isAllowed(source) ? [] : { source, entry, property, pinnedTo };
  });
  const names = references.flatMap(({ how, name }) => (how === 'produces' ? { name } : []));
  return [...names, ...entries, ...sources.filter((source) => !isAllowed(source))];
}

function stageOf({ applier, isLeftOut }: Way): number {
  if (applier) return STAGES.applied;
  return isLeftOut ? STAGES.leftOut : STAGES.ready;
}

export function reachOf(finding: Finding, subject: ObjectSubject, at: Source, { policy, waysOf }: Scope): Reach {
  const { namespace } = finding;
  const requirements = policy.requirementsIn(namespace);
  const isAllowed = (store: string): boolean =>
    isAboutStore(finding) && requirements.every(({ stores = ['*'] }) => anyOf(stores)(store));
  const endOf = (way: Way): string =>
    subject.kind.scope === 'Cluster'
      ? namespace
      : way.namespace || subject.metadata.namespace || (way.applier?.defaultNamespace ?? '');
  const ways = (waysOf?.(at.file) ?? [{ namespace: '' }]).filter((way) => endOf(way) === namespace);
  const parts = [
    ...('facts' in subject ? partsOfTool(subject, isAllowed) : []),
    ...Object.entries(fieldsAt(at.value, 'spec', 'encryptedData')),
    ...ways.map(({ root, applier }) => ({ affixes: `${root?.affixes ?? ''}${applier?.affixes ?? ''}` })),
  ];
  return {
    parts: new Set(parts.map((part) => fingerprintOf(JSON.stringify(part)))),
    ways: ways.length,
    stage: ways.reduce((furthest, way) => Math.max(furthest, stageOf(way)), STAGES.leftOut),
  };
}

export function reachesFurther(now: Reach, before: Reach): boolean {
  return now.ways > before.ways || now.stage > before.stage || [...now.parts].some((part) => !before.parts.has(part));
}
