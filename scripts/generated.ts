import * as z from 'zod';
import { deletionPolicy } from '../src/admission/deletion-policy.ts';
import { closingGroups, matchConditions, namespaceIn } from '../src/admission/filter.ts';
import { DENIED_BY_STRICT } from '../src/policy/levels.ts';
import { policySchema } from '../src/policy/schema.ts';
import { RULES } from '../src/rules/index.ts';
import { dashboard } from './dashboard.ts';
import { rulesPage } from './rules-page.ts';
import { sourcesSection } from './sources-section.ts';
import { valuesSchema } from './values-schema.ts';

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
const jsonSchema = (schema: z.ZodType): string => json(z.toJSONSchema(schema, { io: 'input', target: 'draft-7' }));

/** The committed files that derive from the source, by path. */
export function generatedFiles(): Record<string, string> {
  const admissionRules = RULES.filter(({ places }) => places.includes('admission'));
  return {
    'schema/policy.schema.json': jsonSchema(policySchema),
    'charts/secretgate/values.schema.json': jsonSchema(valuesSchema),
    'charts/secretgate/dashboard.json': json(dashboard()),
    'docs/rules.md': `${rulesPage()}\n${sourcesSection()}`,
    'charts/secretgate/filter.json': json({
      defaultActions: Object.fromEntries(admissionRules.map(({ id, defaultAction }) => [id, defaultAction])),
      deniedByStrict: DENIED_BY_STRICT.filter((id) => admissionRules.some((rule) => rule.id === id)),
      closingGroups: closingGroups(),
      namespaceIn: namespaceIn('list'),
      matchConditions: matchConditions(),
      deletionPolicy: deletionPolicy(),
    }),
  };
}
