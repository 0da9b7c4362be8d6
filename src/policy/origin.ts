import type { ObjectName } from '../kinds/metadata.ts';
import type { LabelChoice } from './enforcement.ts';

/** Why the built-in defaults apply. */
export type Fallback =
  | { readonly reason: 'none given' | 'no policy file' | 'not installed' | 'several installations' }
  | { readonly reason: 'unreadable'; readonly cause: string };

/** What the labels of a cluster's Namespaces do to a policy. */
export interface LabelEffects {
  /** The namespaces in which a label asks for less than the policy does, with what it asks for. */
  readonly loosened: readonly (Pick<LabelChoice, 'mode' | 'level'> & { readonly namespace: string })[];
  /** Those with a label whose value means nothing. */
  readonly invalid: readonly string[];
}

/** Where a policy came from. Every command that goes by one says so. */
export type PolicyOrigin = (
  | { readonly source: 'file'; readonly file: string; readonly foundNearby?: boolean }
  | { readonly source: 'installed'; readonly configMap: ObjectName; readonly asIfEnforced?: boolean }
  | { readonly source: 'defaults'; readonly fallback: Fallback }
) & {
  /** If it delegates: how many SecretExceptions were read from the cluster, or why they could not be. */
  readonly exceptions?:
    { readonly count: number; readonly malformed: readonly ObjectName[] } | { readonly cause: string };
  /** If it follows the labels of Namespaces: what they do, or why they could not be read. */
  readonly labels?: LabelEffects | { readonly cause: string };
};

/** Whether the defaults stand in for an installed policy that could not be had. */
export function standsInForInstalled(origin: PolicyOrigin): boolean {
  if (origin.source !== 'defaults') return false;
  return origin.fallback.reason === 'unreadable' || origin.fallback.reason === 'several installations';
}

/** Whether the webhook may go by something else. */
export function isDoubtful(origin: PolicyOrigin): boolean {
  return standsInForInstalled(origin) || [origin.exceptions, origin.labels].some((read) => read && 'cause' in read);
}
