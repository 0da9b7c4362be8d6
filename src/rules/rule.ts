import type { Subject } from './subject.ts';

export const ACTIONS = ['deny', 'warn', 'record', 'ignore'] as const;
export type Action = (typeof ACTIONS)[number];

export type Place = 'admission' | 'check' | 'audit';

/** Allowlist selectors that mean something for some rules only. `namespaces` and `names` suit every rule. */
export const RULE_SELECTORS = ['users', 'groups', 'sources', 'apps', 'serviceAccounts', 'keys'] as const;
export type RuleSelector = (typeof RULE_SELECTORS)[number];

/** What a rule found. Its text may name objects and keys, and never holds a value. */
export interface Violation {
  readonly cause: string;
  readonly fix: string;
  /** Follows `Secret "name"` in a warning of 120 characters. Needed by admission rules. */
  readonly brief?: string;
  readonly keys?: readonly string[];
  /** Where in the manifest. Without it, the first key stands for the place. */
  readonly path?: readonly PropertyKey[];
  /** Caps the action, for a case that must be reported and must not be refused. */
  readonly atMost?: 'warn' | 'record';
}

export interface Rule {
  readonly id: string;
  readonly defaultAction: Exclude<Action, 'ignore'>;
  readonly places: readonly Place[];
  readonly selectors: readonly RuleSelector[];
  /** Completes "fires when". */
  readonly summary: string;
  readonly explanation: string;
  /** `reportedKeys` are those that earlier rules have shown to the user. */
  readonly check: (subject: Subject, reportedKeys: ReadonlySet<string>) => Violation | undefined;
}
