import * as z from 'zod';
import { listOf, parseAs, textMap } from './shape.ts';

const requirement = z.object({
  key: z.string(),
  operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']),
  values: listOf(z.string()),
});

const labelSelector = z.object({ matchLabels: textMap, matchExpressions: listOf(requirement) });

export type LabelSelector = z.output<typeof labelSelector>;

const selectorOrAll = z.preprocess((value) => value ?? {}, labelSelector);

export function parseLabelSelector(selector: unknown): LabelSelector {
  return parseAs(selectorOrAll, selector, 'label selector');
}

/** With these, a webhook entry or an admission policy narrows the objects that it is asked about. */
export const selectorFields = { namespaceSelector: selectorOrAll, objectSelector: selectorOrAll };
export type Selectors = Record<keyof typeof selectorFields, LabelSelector>;

export function selectsEverything({ matchLabels, matchExpressions }: LabelSelector): boolean {
  return matchLabels.size === 0 && matchExpressions.length === 0;
}

function meets({ key, operator, values }: z.output<typeof requirement>, labels: ReadonlyMap<string, string>): boolean {
  const value = labels.get(key);
  switch (operator) {
    case 'In':
      return value !== undefined && values.includes(value);
    case 'NotIn':
      return value === undefined || !values.includes(value);
    case 'Exists':
      return value !== undefined;
    case 'DoesNotExist':
      return value === undefined;
  }
}

export function selects(
  { matchLabels, matchExpressions }: LabelSelector,
  labels: ReadonlyMap<string, string>,
): boolean {
  return (
    [...matchLabels].every(([key, value]) => labels.get(key) === value) &&
    matchExpressions.every((one) => meets(one, labels))
  );
}

export const NAME_LABEL = 'kubernetes.io/metadata.name';

export function selectsByNameOnly({ matchLabels, matchExpressions }: LabelSelector): boolean {
  return [...matchLabels.keys(), ...matchExpressions.map(({ key }) => key)].every((key) => key === NAME_LABEL);
}

/** The only namespaces that a selector can match, if it goes by their names. */
export function namespacesNamedBy({ matchLabels, matchExpressions }: LabelSelector): string[] | undefined {
  const name = matchLabels.get(NAME_LABEL);
  if (name !== undefined) return [name];
  return matchExpressions.find(({ key, operator }) => key === NAME_LABEL && operator === 'In')?.values;
}
