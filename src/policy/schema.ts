import * as z from 'zod';
import { REQUIRABLE_ORIGINS } from '../inventory/origin.ts';
import { day } from '../kinds/secret-exception.ts';
import { RULES } from '../rules/index.ts';
import { ACTIONS, RULE_SELECTORS } from '../rules/rule.ts';
import { LEVELS } from './levels.ts';
import { PRESET_NAMES } from './preset-names.ts';

export const SELECTORS = ['namespaces', 'names', 'paths', ...RULE_SELECTORS] as const;
export type Selector = (typeof SELECTORS)[number];

const SOURCE_LISTS = ['users', 'groups', 'fieldManagers'] as const;

const pattern = z.string().min(1).max(512);
const patterns = z.array(pattern).min(1);
export const MODES = ['enforce', 'warn'] as const;
const mode = z.enum(MODES);
const level = z.enum(LEVELS);
const action = z.enum(ACTIONS);

const requiresOneOf = (keys: readonly string[]): object[] => keys.map((key) => ({ required: [key] }));

const NAMESPACE_SETTINGS = ['mode', 'level', 'rules'] as const;

const namespaceEntry = z
  .strictObject({
    namespaces: patterns,
    mode: mode.optional(),
    level: level.optional(),
    rules: z.strictObject(Object.fromEntries(RULES.map(({ id }) => [id, action.optional()]))).nullish(),
  })
  .refine((entry) => NAMESPACE_SETTINGS.some((key) => entry[key] !== undefined), 'needs mode, level or rules')
  .meta({ anyOf: requiresOneOf(NAMESPACE_SETTINGS) });

const DEMANDS = ['origins', 'maxAgeDays'] as const;

const requirement = z
  .strictObject({
    namespaces: patterns,
    origins: z.array(z.enum(REQUIRABLE_ORIGINS)).min(1).optional().describe('Where its Secrets may come from.'),
    stores: z
      .array(pattern.regex(/\//))
      .min(1)
      .optional()
      .describe('What an ExternalSecret may read from, each as KIND/NAME.'),
    maxAgeDays: z.int().min(1).max(3650).optional().describe('How old a credential may be.'),
  })
  .refine((entry) => DEMANDS.some((key) => entry[key]), 'needs origins or maxAgeDays')
  .refine(({ stores, origins }) => !stores || origins?.includes('external-secret'), {
    path: ['stores'],
    error: 'needs external-secret among the origins',
  })
  .meta({
    anyOf: requiresOneOf(DEMANDS),
    dependencies: {
      stores: { required: ['origins'], properties: { origins: { contains: { const: 'external-secret' } } } },
    },
  });

const source = z
  .strictObject({
    name: z.string().min(1).max(63),
    users: z.array(pattern).optional(),
    groups: z.array(pattern).optional(),
    fieldManagers: z.array(pattern).optional(),
  })
  .refine((entry) => SOURCE_LISTS.some((list) => entry[list]?.length), 'needs users, groups or fieldManagers')
  .meta({ anyOf: SOURCE_LISTS.map((list) => ({ required: [list], properties: { [list]: { minItems: 1 } } })) });

const allowlistEntry = z
  .strictObject({
    rules: z.array(z.enum(RULES.map(({ id }) => id))).min(1),
    namespaces: patterns.optional(),
    names: patterns.optional(),
    paths: patterns.optional().describe('Files or folders, relative to the policy file. Matches nothing in a cluster.'),
    users: patterns.optional(),
    groups: patterns.optional(),
    sources: patterns.optional(),
    apps: patterns.optional().describe('The Argo CD Application, or the Flux namespace/name.'),
    serviceAccounts: patterns.optional().describe('The account that a token is for.'),
    keys: patterns.optional().describe('Matches only when every offending key is listed.'),
    reason: z.string().max(512).regex(/\S/),
    expires: day.optional().describe('Good through this day, UTC.'),
  })
  .superRefine((entry, context) => {
    if (!SELECTORS.some((selector) => entry[selector])) {
      context.addIssue({ code: 'custom', message: `needs at least one selector: ${SELECTORS.join(', ')}` });
    }
    for (const rule of RULES.filter(({ id }) => entry.rules.includes(id))) {
      for (const selector of RULE_SELECTORS.filter((name) => entry[name] && !rule.selectors.includes(name))) {
        const message = `means nothing for ${rule.id}, which takes ${['namespaces', 'names', ...rule.selectors].join(', ')}`;
        context.addIssue({ code: 'custom', path: [selector], message });
      }
    }
  })
  // The same two conditions in JSON Schema, so that Helm refuses what the webhook would.
  .meta({
    anyOf: requiresOneOf(SELECTORS),
    dependencies: Object.fromEntries(
      RULE_SELECTORS.map((selector) => {
        const ids = RULES.filter((rule) => rule.selectors.includes(selector)).map(({ id }) => id);
        return [selector, { properties: { rules: { items: { enum: ids } } } }];
      }),
    ),
  });

const protectedEntry = z
  .strictObject({ namespaces: patterns.optional(), names: patterns.optional() })
  .refine((entry) => entry.namespaces ?? entry.names, 'needs namespaces or names')
  .meta({ anyOf: requiresOneOf(['namespaces', 'names']) });

const reference = z
  .strictObject({
    kind: z.string().min(1).max(63).optional(),
    apiGroup: z.string().max(253).optional(),
    field: pattern
      .optional()
      .describe("Where that kind has a Secret's name, such as spec.auth.name. Lists need no index."),
    names: patterns.optional().describe('Secrets that some program finds by their names.'),
    namespaces: patterns
      .optional()
      .describe("Where the Secrets are. For a field, by default in the object's namespace."),
  })
  .refine(
    ({ kind, field, names }) => (names ? !kind && !field : kind && field),
    'needs either kind and field, or names',
  )
  .meta({ oneOf: [{ required: ['kind', 'field'] }, { required: ['names'] }] });

/** The deletion policy could not honour an exception, and no exception may hide what is wrong with one. */
export const DELEGABLE_RULES = RULES.filter(
  ({ id, takes }) => id !== 'protected-secret' && !takes.includes('exception'),
).map(({ id }) => id);

const delegation = z.strictObject({
  namespaces: patterns,
  rules: z.array(z.enum(DELEGABLE_RULES)).min(1),
  maxDays: z.int().min(1).max(3650).optional().describe('How far ahead an exception may expire. By default 90.'),
  allowPatterns: z.boolean().optional().describe('Whether an exception may have * in its names. By default true.'),
});

// Lists are nullish, since commenting out the last entry leaves a null behind.
export const policySchema = z
  .strictObject({
    version: z.literal(1).optional(),
    mode: mode.optional().describe('In warn mode every denial becomes a warning, and nothing is mutated.'),
    level: level.optional().describe('baseline, the default, or strict, which also denies credentials in data.'),
    namespaceModes: z
      .array(namespaceEntry)
      .nullish()
      .describe('Mode, level and rules by namespace. The first match wins.'),
    namespaceLabels: z
      .boolean()
      .optional()
      .describe('Where no entry of namespaceModes matches, the labels secretgate/mode and secretgate/level choose.'),
    rules: z
      .strictObject(Object.fromEntries(RULES.map(({ id, summary }) => [id, action.optional().describe(summary)])))
      .nullish()
      .describe('The action of each rule.'),
    requirements: z.array(requirement).nullish().describe('Where Secrets must come from, and how old they may be.'),
    gitopsSources: z.array(source).nullish().describe('Writers that count as GitOps, besides the built-in ones.'),
    allowlist: z.array(allowlistEntry).nullish().describe('Exceptions. An entry matches when all its selectors do.'),
    presets: z.array(z.enum(PRESET_NAMES)).nullish().describe('Ready-made allowlist entries.'),
    protectedSecrets: z.array(protectedEntry).nullish().describe('Secrets that may not be deleted or emptied.'),
    help: z.string().max(512).nullish().describe('A URL or a short text that every denial ends with.'),
    exceptions: z
      .strictObject({ delegated: delegation.nullish().describe('What teams may exempt with a SecretException.') })
      .nullish(),
    scrubLastApplied: z
      .enum(['stringData', 'all', 'none'])
      .optional()
      .describe('Which last-applied annotations have their values replaced with a marker.'),
    recordChanges: z
      .boolean()
      .optional()
      .describe("In enforce mode, keep the time of each key's last change in an annotation."),
    references: z.array(reference).nullish().describe('Uses of Secrets that secretgate would not know of.'),
  })
  .meta({ title: 'secretgate policy' });

export type PolicyDocument = z.output<typeof policySchema>;
export type AllowlistEntry = z.output<typeof allowlistEntry>;
export type Mode = z.output<typeof mode>;
