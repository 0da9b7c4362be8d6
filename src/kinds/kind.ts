import type { Path } from '../text/words.ts';
import { groupOf } from './metadata.ts';

/**
 * A container reads a Secret by `env`, `subPath` or `volume`, and the kubelet one that is `pull`. Any other object has a
 * `field` for it, holds a `grant` to read it, `produces` it, or has a `mention` of its name in a flag or the like.
 */
export type How = 'env' | 'subPath' | 'volume' | 'pull' | 'field' | 'grant' | 'mention' | 'produces';

/** A place where an object names a Secret. */
export interface Reference {
  readonly how: How;
  readonly name: string;
  /** If absent, the Secret is in the object's own namespace. */
  readonly namespace?: string;
  /** If absent, all keys are read. */
  readonly keys?: readonly string[];
  /** The one key that a subPath mount picks out of the whole Secret. It need not exist. */
  readonly subPathKey?: string;
  readonly container?: string;
  /** No container starts while the Secret is missing. */
  readonly required?: boolean;
  /** The object runs no container, and does not work as meant while the Secret is missing. */
  readonly expected?: boolean;
  /** The Secret may be in any namespace. */
  readonly anywhere?: boolean;
  /** The name may mean something other than this Secret, or may never be looked up. */
  readonly possible?: boolean;
  /** Where in the object the name stands. */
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
  /** Nothing that files show depends on it, so `check` takes it for any other kind. */
  readonly onlyInCluster?: boolean;
  /** Its objects move values between Secrets and stores, or are such stores. */
  readonly hasFlows?: boolean;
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
