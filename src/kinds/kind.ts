import type { Path } from '../text/words.ts';
import { groupOf } from './metadata.ts';

/** A place where an object names a Secret. */
export interface Reference {
  readonly how: 'env' | 'subPath' | 'produces';
  readonly name: string;
  /** Where in the object. */
  readonly path: Path;
}

/** What is read of an object besides its metadata. Rules name the `type` that they take. */
export interface Contents {
  readonly type: string;
  readonly references: readonly Reference[];
}

export interface KindName {
  readonly name: string;
  readonly plural: string;
  readonly scope: 'Namespaced' | 'Cluster';
  /** How its names are shown, if Kubernetes allows more than a DNS name. */
  readonly showName?: (name: string) => string;
  /** An account that may not list it still passes `audit`, which notes what it left out. */
  readonly optional?: boolean;
  /** The newest first. */
  readonly apiVersions: readonly [string, ...string[]];
}

export interface Kind<Parsed extends Contents> extends KindName {
  /** Throws a ShapeProblem if a field that is needed is malformed. */
  readonly parse: (object: unknown) => Parsed;
}

/** For a kind of which only the metadata and the settings are read. */
export const parseNothing = (): Contents & { readonly type: 'other' } => ({ type: 'other', references: [] });

export type OtherKind = Kind<ReturnType<typeof parseNothing>>;

/** Matches any version of a kind's group. */
export function kindAmong<Known extends KindName>(
  kinds: readonly Known[],
  { apiVersion, kind }: { apiVersion?: unknown; kind?: unknown },
): Known | undefined {
  if (typeof apiVersion !== 'string') return undefined;
  return kinds.find(({ name, apiVersions }) => name === kind && groupOf(apiVersions[0]) === groupOf(apiVersion));
}
