import { NAMESPACE } from '../kinds/namespace.ts';
import type { Violation } from '../rules/rule.ts';
import { qualifiedName } from '../text/words.ts';

export interface Finding extends Omit<Violation, 'atMost' | 'narrowTo'> {
  readonly brief?: string;
  readonly rule: string;
  readonly action: 'deny' | 'warn' | 'record';
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly source?: string;
  readonly app?: string;
  /** A denial that warn mode turned into a warning. */
  readonly wouldDeny?: boolean;
  /** The reason of the allowlist entry or the exception that let it pass. */
  readonly allowlisted?: string;
  /** How the team can exempt it, where the policy leaves that to them. */
  readonly offer?: string;
  /** In an audit. */
  readonly object?: { readonly apiVersion: string; readonly uid: string };
  /** The rule threw, with this. It must pass the redactor before it is shown. */
  readonly crash?: { readonly error: unknown };
}

export type Outcome = Finding['action'] | 'would-deny' | 'allowlisted';

export function outcomeOf({ action, wouldDeny, allowlisted }: Finding): Outcome {
  if (allowlisted !== undefined) return 'allowlisted';
  return wouldDeny ? 'would-deny' : action;
}

/** The cause and the way out. */
export function messageOf({ cause, fix, offer, allowlisted }: Finding): string {
  return allowlisted === undefined
    ? `${cause} ${fix}${offer === undefined ? '' : ` ${offer}.`}`
    : `${cause} Allowlisted: ${allowlisted}`;
}

/** The rule, the object, the cause and the way out, for places that show nothing else. */
export function fullMessageOf(finding: Finding): string {
  const { rule, kind, wouldDeny } = finding;
  const prefix = `[${rule}] ${wouldDeny ? 'would be denied: ' : ''}${kind} ${kind === NAMESPACE.name ? finding.name : qualifiedName(finding)}`;
  return `${prefix}: ${messageOf(finding)} See: secretgate rules ${rule}`;
}

export const SEVERITY: Record<Finding['action'], number> = { record: 0, warn: 1, deny: 2 };
