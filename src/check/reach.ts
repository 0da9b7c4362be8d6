// An old breach of a requirement can grow without another finding: by a value, a store, a name or a way to a cluster.

import { resolve } from 'node:path';
import type { Way } from '../inventory/kustomize-route.ts';
import { allowSource } from '../inventory/requirements.ts';
import type { Finding } from '../policy/finding.ts';
import type { ObjectSubject } from '../rules/subject.ts';
import { fieldsAt } from '../text/fields.ts';
import type { ToolObject } from '../tools/tool.ts';
import { fingerprintOf } from '../values/fingerprint.ts';
import { isAboutStore } from './stakes.ts';
import type { Scope } from './subjects.ts';

/** All that an object brings into one namespace. */
export interface Reach {
  /** Fingerprints of the names of its Secrets, of its ciphertexts, and of the entries that it should not read. */
  readonly parts: ReadonlySet<string>;
  /** The overlays and appliers that lead there. */
  readonly ways: ReadonlySet<string>;
  readonly isApplied: boolean;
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

/** The file of one applier may be included by the kustomizations of several clusters. */
function namesOf({ applier, root }: Way, waysOf: Scope['waysOf']): string[] {
  if (!applier) return root ? [root.folder] : [];
  const clusters = (waysOf?.(applier.file) ?? []).flatMap((way) => way.root?.folder ?? []);
  return ['', ...clusters].map((cluster) => JSON.stringify([resolve(applier.file), applier.name, cluster]));
}

export function reachOf(finding: Finding, subject: ObjectSubject, at: Source, { policy, waysOf }: Scope): Reach {
  const { namespace } = finding;
  const requirements = policy.requirementsIn(namespace);
  const isAllowed = (store: string): boolean => isAboutStore(finding) && allowSource(requirements, store);
  const endOf = (way: Way): string =>
    subject.kind.scope === 'Cluster'
      ? namespace
      : way.namespace || subject.metadata.namespace || (way.applier?.defaultNamespace ?? '');
  const ways = (waysOf?.(at.file) ?? []).filter((way) => endOf(way) === namespace);
  const parts = [
    ...('facts' in subject ? partsOfTool(subject, isAllowed) : []),
    ...Object.entries(fieldsAt(at.value, 'spec', 'encryptedData')),
    ...ways.map(({ root, applier }) => ({ affixes: `${root?.affixes ?? ''}${applier?.affixes ?? ''}` })),
  ];
  return {
    parts: new Set(parts.map((part) => fingerprintOf(JSON.stringify(part)))),
    ways: new Set(ways.flatMap((way) => namesOf(way, waysOf))),
    isApplied: ways.some(({ applier }) => applier),
  };
}

const hasMore = (now: ReadonlySet<string>, before: ReadonlySet<string>): boolean =>
  [...now].some((one) => !before.has(one));

/** What has lost its last applier is taken to be built by itself, which is no new way. */
export function reachesFurther(now: Reach, before: Reach): boolean {
  return (
    hasMore(now.parts, before.parts) ||
    (now.isApplied === before.isApplied ? hasMore(now.ways, before.ways) : now.isApplied)
  );
}
