import { createHash } from 'node:crypto';
import { type SourceFinder, sourceFinder } from '../gitops/writer.ts';
import type { Requirement } from '../inventory/requirements.ts';
import type { ReferringField } from '../inventory/unparsed-references.ts';
import { protectedSecret } from '../rules/protected-secret.ts';
import { anyOf } from '../text/pattern.ts';
import { readSettings } from '../text/settings-file.ts';
import { printable } from '../text/words.ts';
import { type Allowlist, compileAllowlist } from './allowlist.ts';
import { parsePolicyDocument } from './document.ts';
import { type Enforcement, enforcementFinder, type LabelFinder, withChoice } from './enforcement.ts';
import { DEFAULT_MAX_DAYS } from './exception-days.ts';
import type { Delegation, ExceptionFinder, Exceptions } from './exceptions.ts';
import type { GatheredExceptions } from './gathered-exceptions.ts';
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
  /** The exceptions, if they were read from a cluster. */
  readonly gathered?: GatheredExceptions;
  /** What the policy itself says for a namespace, whatever its labels. */
  readonly writtenFor: (namespace: string) => Enforcement;
  readonly followsLabels: boolean;
  readonly labelsOf: LabelFinder;
  /** The namespaces of all requirements. */
  readonly requiringPatterns: readonly string[];
  /** Those of all entries of `namespaceModes`. */
  readonly modePatterns: readonly string[];
  readonly requirementsIn: (namespace: string) => readonly Requirement[];
  readonly sourceOf: SourceFinder;
  readonly protects: SecretTest;
  readonly referringFields: readonly ReferringField[];
  /** Whether it says that some program finds a Secret by its name. */
  readonly saysIsFound: SecretTest;
}

function delegationOf({ exceptions }: PolicyDocument): Delegation | undefined {
  if (!exceptions?.delegated) return undefined;
  const { namespaces, rules, maxDays = DEFAULT_MAX_DAYS, allowPatterns = true } = exceptions.delegated;
  return { inNamespace: anyOf(namespaces), rules, maxDays, allowPatterns };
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

const patternsOf = (entries?: readonly { namespaces: readonly string[] }[] | null): string[] =>
  (entries ?? []).flatMap(({ namespaces }) => namespaces);

function requirementsOf({ requirements }: PolicyDocument): Pick<Policy, 'requiringPatterns' | 'requirementsIn'> {
  const all = (requirements ?? []).map((entry) => ({ ...entry, appliesIn: anyOf(entry.namespaces) }));
  return {
    requiringPatterns: patternsOf(all),
    requirementsIn: (namespace) => all.filter(({ appliesIn }) => appliesIn(namespace)),
  };
}

/** `bytes` are those that the document was read from. */
export function compilePolicy(document: PolicyDocument, bytes: Uint8Array, origin: PolicyOrigin): Policy {
  const mode = document.mode ?? 'enforce';
  const entries = document.allowlist ?? [];
  const exemptions = [...entries, ...(document.presets ?? []).flatMap(presetExemption)];
  const delegation = delegationOf(document);
  const followsLabels = document.namespaceLabels ?? false;
  const byNamespace = [document.namespaceModes, document.requirements, ...exemptions.map((one) => one.namespaces)];
  return {
    digest: createHash('sha256').update(bytes).digest('hex'),
    origin,
    mode,
    modePatterns: patternsOf(document.namespaceModes),
    entries,
    help: printable(document.help?.replace(/\s+/g, ' ').trim() ?? '') || undefined,
    delegation,
    exceptionsIn: () => [],
    scrubLastApplied: document.scrubLastApplied ?? 'stringData',
    allowlist: compileAllowlist(exemptions),
    passesConfiguration: document.presets?.includes(PLAIN_CONFIGURATION) ?? false,
    variesByNamespace: followsLabels || delegation !== undefined || byNamespace.some((list) => list?.length),
    writtenFor: enforcementFinder(document),
    followsLabels,
    labelsOf: () => undefined,
    ...requirementsOf(document),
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

/** Labels count only under a policy that follows them. */
export function withLabels(policy: Policy, labelsOf: LabelFinder): Policy {
  return policy.followsLabels ? { ...policy, labelsOf } : policy;
}

/** How the rules apply in a namespace, with its labels. */
export function enforcementIn({ writtenFor, labelsOf }: Policy, namespace: string): Enforcement {
  return withChoice(writtenFor(namespace), labelsOf(namespace));
}

/** Whether `protected-secret` refuses in a namespace. */
export function keepsProtectedSecrets({ writtenFor }: Policy, namespace: string): boolean {
  const { mode, rules } = writtenFor(namespace);
  return mode === 'enforce' && (rules[protectedSecret.id] ?? protectedSecret.defaultAction) === 'deny';
}
