import { createHash } from 'node:crypto';
import { LONG_RUNNING, WORKLOAD_KINDS } from '../kinds/index.ts';
import { kindAmong, type KindName, type Reference } from '../kinds/kind.ts';
import type { KindAndName, Metadata } from '../kinds/metadata.ts';
import type { ContainerState, Workload } from '../kinds/pod-template.ts';
import type { Projection } from '../kinds/projection.ts';
import { instantOf } from '../text/time.ts';
import { type KnownContents, TOOLS } from '../tools/index.ts';
import type { ProvidedMount, RestartTest, ToolFacts } from '../tools/tool.ts';

/** All that is kept of an object's metadata. Annotations can hold values, so none is. */
export type Identity = Pick<Metadata, 'namespace' | 'name' | 'generateName'> & { readonly uid?: string };

/** An object that refers to Secrets. */
export interface Referrer extends ToolFacts {
  readonly kind: KindName;
  readonly metadata: Identity;
  readonly createdAt?: number;
  readonly references: readonly Reference[];
  /** The file that it was read from, if any. */
  readonly file?: string;
  readonly owner?: KindAndName;
  /** A workload that will start containers, and is no part of another. */
  readonly starts?: boolean;
  /** It `starts`, and keeps running. A Job or CronJob reads its Secrets anew at each run, and is not. */
  readonly longRunning?: boolean;
  readonly idle?: boolean;
  readonly held?: boolean;
  /** Its Pod template has an annotation with which a chart restarts it when what it rendered has changed. */
  readonly hasChecksum?: boolean;
  readonly restartTests?: readonly RestartTest[];
  readonly mounts?: readonly ProvidedMount[];
  readonly containers?: readonly ContainerState[];
  readonly node?: string;
  readonly projections?: readonly Projection[];
}

/** One reference to a Secret, with the object that makes it. */
export interface SecretUse {
  readonly referrer: Referrer;
  readonly reference: Reference;
}

export function controllerOf({ ownerReferences }: Metadata): KindAndName | undefined {
  const owner = ownerReferences.find(({ controller }) => controller || ownerReferences.length === 1);
  return owner && { kind: owner.kind, name: owner.name };
}

/** `checksum/secret`, `checksum/db-credentials`, `checksum/tls` */
const ABOUT_SECRET = /secret|cred|passw|token|tls|cert/i;

/** A chart that sums an empty template, or a `lookup` that nothing answers, gives the same whatever its Secret holds. */
const SUMS_OF_NOTHING = new Set(
  ['', '\n', '\n\n', 'null', '{}', 'map[]', '<nil>'].map((text) => createHash('sha256').update(text).digest('hex')),
);

/** Nothing says what `checksum/config` covers. */
const isChecksumOfSecret = ([annotation, sum]: readonly [string, string]): boolean =>
  /checksum/i.test(annotation) && ABOUT_SECRET.test(annotation) && !SUMS_OF_NOTHING.has(sum);

function workloadFacts(kind: KindName, metadata: Metadata, workload: Workload): Partial<Referrer> {
  const { idle, held, containers, node, projections } = workload;
  const starts = !idle && !metadata.ownerReferences.some((owner) => kindAmong(WORKLOAD_KINDS, owner));
  const longRunning = starts && LONG_RUNNING.some((one) => one === kind);
  const restartTests = longRunning
    ? TOOLS.flatMap((tool) => tool.restartTestOf?.({ kind, metadata, workload }) ?? [])
    : undefined;
  const mounts =
    workload.driverMounts.length > 0 ? TOOLS.flatMap((tool) => tool.mountsOf?.(workload) ?? []) : undefined;
  const hasChecksum = [...workload.templateAnnotations].some(isChecksumOfSecret);
  return { idle, held, hasChecksum, containers, node, projections, starts, longRunning, restartTests, mounts };
}

function factsOf(kind: KindName, metadata: Metadata, contents: KnownContents | undefined): Partial<Referrer> {
  if (contents?.type === 'workload') return workloadFacts(kind, metadata, contents);
  return contents && 'facts' in contents ? contents.facts : {};
}

/** What is kept of an object. Undefined if it has nothing to do with any Secret. */
export function referrerOf(
  kind: KindName,
  metadata: Metadata,
  contents: KnownContents | undefined,
  mentions: readonly Reference[],
  file?: string,
): Referrer | undefined {
  const { namespace, name, generateName, uid } = metadata;
  const references = [...(contents?.references ?? []), ...mentions];
  const facts = factsOf(kind, metadata, contents);
  const { mounts = [], flows = [], standsFor } = facts;
  if (references.length + mounts.length + flows.length === 0 && standsFor === undefined) return undefined;
  return {
    kind,
    metadata: { namespace, name, generateName, uid },
    createdAt: instantOf(metadata.creationTimestamp),
    references,
    file,
    owner: controllerOf(metadata),
    ...facts,
  };
}

export function referenceOfMount({ container, bySubPath }: ProvidedMount, name: string): Reference {
  return { how: bySubPath ? 'subPath' : 'volume', name, container, path: [] };
}
