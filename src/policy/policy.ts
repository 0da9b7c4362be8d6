import { createHash } from 'node:crypto';
import { type SourceFinder, sourceFinder } from '../gitops/writer.ts';
import type { ReferringField } from '../inventory/unparsed-references.ts';
import type { Action, Rule } from '../rules/rule.ts';
import { anyOf } from '../text/pattern.ts';
import { readSettings } from '../text/settings-file.ts';
import { printable } from '../text/words.ts';
import { type Allowlist, compileAllowlist } from './allowlist.ts';
import { parsePolicyDocument } from './document.ts';
import { DEFAULT_MAX_DAYS } from './exception-days.ts';
import type { Delegation, ExceptionFinder, Exceptions } from './exceptions.ts';
import type { Fallback, PolicyOrigin } from './origin.ts';
import { PLAIN_CONFIGURATION } from './preset-names.ts';
import { presetExemption } from './presets.ts';
import type { AllowlistEntry, Mode, PolicyDocument } from './schema.ts';

/** Where the chart keeps the policy in its ConfigMap. */
export const POLICY_KEY = 'policy.yaml';

type SecretTest = (namespace: string, name: string) => boolean;

export interface Policy extends Exceptions {
  /** SHA-256 of the file, by which `doctor` tells what a replica has loaded. */
  readonly digest: string;
  readonly origin: PolicyOrigin;
  readonly mode: Mode;
  readonly scrubLastApplied: NonNullable<PolicyDocument['scrubLastApplied']>;
  readonly recordChanges: boolean;
  readonly entries: readonly AllowlistEntry[];
  readonly allowlist: Allowlist;
  readonly passesConfiguration: boolean;
  /** Whether one object can get different verdicts in two namespaces. */
  readonly variesByNamespace: boolean;
  readonly help?: string;
  readonly modeIn: (namespace: string) => Mode;
  readonly actionOf: (rule: Rule) => Action;
  readonly sourceOf: SourceFinder;
  readonly protects: SecretTest;
  readonly referringFields: readonly ReferringField[];
  /** Whether it says that some program finds a Secret by its name. */
  readonly saysIsFound: SecretTest;
}

function delegationOf({ exceptions }: PolicyDocument): Delegation | undefined {
  if (!exceptions?.delegated) return undefined;
  const { namespaces, rules, maxDays = DEFAULT_MAX_DAYS } = exceptions.delegated;
  return { inNamespace: anyOf(namespaces), rules, maxDays };
}

function testOf(entries: readonly { namespaces?: string[]; names?: string[] }[]): SecretTest {
  const matchers = entries.map(({ namespaces = ['*'], names = ['*'] }) => [anyOf(namespaces), anyOf(names)] as const);
  return (namespace, name) => matchers.some(([isNamespace, isName]) => isNamespace(namespace) && isName(name));
}

function referencesOf(document: PolicyDocument): Pick<Policy, 'referringFields' | 'saysIsFound'> {
  const references = document.references ?? [];
  return {
    referringFields: references.flatMap(({ kind, field, ...rest }) => (kind && field ? { ...rest, kind, field } : [])),
    saysIsFound: testOf(references.filter(({ names }) => names)),
  };
}

/** `bytes` are those that the document was read from. */
export function compilePolicy(document: PolicyDocument, bytes: Uint8Array, origin: PolicyOrigin): Policy {
  const mode = document.mode ?? 'enforce';
  const entries = document.allowlist ?? [];
  const exemptions = [...entries, ...(document.presets ?? []).flatMap(presetExemption)];
  const delegation = delegationOf(document);
  const modes = (document.namespaceModes ?? []).map((entry) => ({ ...entry, matches: anyOf(entry.namespaces) }));
  return {
    digest: createHash('sha256').update(bytes).digest('hex'),
    origin,
    mode,
    entries,
    help: printable(document.help?.replace(/\s+/g, ' ').trim() ?? '') || undefined,
    delegation,
    exceptionsIn: () => [],
    scrubLastApplied: document.scrubLastApplied ?? 'stringData',
    allowlist: compileAllowlist(exemptions),
    passesConfiguration: document.presets?.includes(PLAIN_CONFIGURATION) ?? false,
    variesByNamespace: modes.length > 0 || delegation !== undefined || exemptions.some(({ namespaces }) => namespaces),
    modeIn: (namespace) => modes.find(({ matches }) => matches(namespace))?.mode ?? mode,
    actionOf: (rule) => document.rules?.[rule.id] ?? rule.defaultAction,
    sourceOf: sourceFinder(document.gitopsSources ?? []),
    protects: testOf(document.protectedSecrets ?? []),
    recordChanges: document.recordChanges ?? false,
    ...referencesOf(document),
  };
}

export function parsePolicy(bytes: Uint8Array, file: string): Policy {
  return compilePolicy(parsePolicyDocument(bytes, file), bytes, { source: 'file', file });
}

export function defaultPolicy(fallback: Fallback): Policy {
  return compilePolicy({}, new Uint8Array(), { source: 'defaults', fallback });
}

/** Without a file, the defaults apply. */
export function loadPolicy(file: string | undefined): Policy {
  return file === undefined ? defaultPolicy({ reason: 'none given' }) : parsePolicy(readSettings(file), file);
}

export function withExceptions(policy: Policy, exceptions: { readonly in: ExceptionFinder }): Policy {
  return { ...policy, exceptionsIn: (namespace) => exceptions.in(namespace) };
}
