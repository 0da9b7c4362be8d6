import * as z from 'zod';
import { CANARY_LABEL } from '../src/admission/canary.ts';
import { HAND_EDITS } from '../src/gitops/attribution.ts';
import { SECRET_OWNERS } from '../src/objects/kinds.ts';
import { PROTECTED_LABEL, SEALING_KEY_LABEL } from '../src/objects/protection.ts';
import { HELM_RELEASE_NAME } from '../src/objects/secret.ts';
import { policySchema } from '../src/policy/schema.ts';
import { BUILT_IN_SOURCES } from '../src/policy/sources.ts';
import { RULES } from '../src/rules/index.ts';
import { STORED_MARKERS } from '../src/rules/redacted-value.ts';
import { rulesPage } from './rules-page.ts';
import { valuesSchema } from './values-schema.ts';

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
const jsonSchema = (schema: z.ZodType): string => json(z.toJSONSchema(schema, { io: 'input', target: 'draft-7' }));

/** The committed files that derive from the source, by path. */
export function generatedFiles(): Record<string, string> {
  const admissionRules = RULES.filter(({ places }) => places.includes('admission'));
  return {
    'schema/policy.schema.json': jsonSchema(policySchema),
    'charts/secretgate/values.schema.json': jsonSchema(valuesSchema),
    'docs/rules.md': rulesPage(),
    // What the chart's filter has to know of the program.
    'charts/secretgate/built-in.json': json({
      rules: Object.fromEntries(admissionRules.map(({ id, defaultAction }) => [id, defaultAction])),
      sources: BUILT_IN_SOURCES.map(({ name, users, fieldManagers, mark }) => ({ name, users, fieldManagers, mark })),
      handEdits: HAND_EDITS,
      helmReleaseName: HELM_RELEASE_NAME.source,
      markers: STORED_MARKERS,
      canaryLabel: CANARY_LABEL,
      protectedLabel: PROTECTED_LABEL,
      sealingKeyLabel: SEALING_KEY_LABEL,
      ownerKinds: SECRET_OWNERS.map(({ kind }) => kind),
    }),
  };
}
