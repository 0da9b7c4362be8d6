import * as z from 'zod';
import { selectorFields, type Selectors } from '../kinds/label-selector.ts';
import { metadataSchema, type Metadata } from '../kinds/metadata.ts';
import { listOf, parseAs, text } from '../kinds/shape.ts';
import { type Cluster, readIfPresent } from './client.ts';
import { pathTo, type Resource } from './paths.ts';
import { resourceRules, CHART_LABEL } from './webhook-configurations.ts';

const resource = (plural: string): Resource => ({ apiVersion: 'admissionregistration.k8s.io/v1', plural });
const POLICIES = resource('validatingadmissionpolicies');
const BINDINGS = resource('validatingadmissionpolicybindings');

const expressions = listOf(z.object({ expression: z.string(), message: text }));
const matching = z.preprocess(
  (value) => value ?? {},
  z.object({ resourceRules, excludeResourceRules: resourceRules, ...selectorFields }),
);
const policySchema = z.object({
  metadata: metadataSchema,
  spec: z.object({
    matchConstraints: matching,
    matchConditions: expressions,
    variables: expressions,
    validations: expressions,
  }),
});
const bindingSchema = z.object({
  spec: z.object({ policyName: text, validationActions: listOf(z.string()), matchResources: matching }),
});

/** The chart's ValidatingAdmissionPolicy, and the binding that puts it in force. */
export interface LiveDeletionPolicy extends z.output<typeof policySchema> {
  readonly binding: z.output<typeof bindingSchema>['spec'];
}

/** Undefined if it is absent, or not bound so as to deny. */
export async function readDeletionPolicy(cluster: Cluster, name: string): Promise<LiveDeletionPolicy | undefined> {
  const policy = await readIfPresent(cluster, pathTo(POLICIES, undefined, name));
  if (policy === undefined) return undefined;
  const bound = await readIfPresent(cluster, pathTo(BINDINGS, undefined, name));
  const binding = bound === undefined ? undefined : parseAs(bindingSchema, bound, 'policy binding').spec;
  if (binding?.policyName !== name || !binding.validationActions.includes('Deny')) return undefined;
  return { ...parseAs(policySchema, policy, 'admission policy'), binding };
}

/** The selectors that a Secret has to pass for a deletion policy to be asked about it. */
export const selectorsOf = ({ spec, binding }: LiveDeletionPolicy): Selectors[] => [
  spec.matchConstraints,
  binding.matchResources,
];

export async function listDeletionPolicies(cluster: Cluster): Promise<Metadata[]> {
  const { body } = await cluster.call(pathTo(POLICIES), { query: { labelSelector: CHART_LABEL } });
  const { items } = parseAs(z.object({ items: listOf(z.object({ metadata: metadataSchema })) }), body, 'list');
  return items.map(({ metadata }) => metadata);
}
