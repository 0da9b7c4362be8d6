import * as z from 'zod';
import { listOf, text } from './fields.ts';
import { metadataSchema } from './metadata.ts';

const strings = listOf(z.string());
const policyRule = z.object({ apiGroups: strings, resources: strings, verbs: strings, resourceNames: strings });

export type PolicyRule = z.output<typeof policyRule>;

export const roleSchema = z.object({ metadata: metadataSchema, rules: listOf(policyRule) });

export const bindingSchema = z.object({
  metadata: metadataSchema,
  roleRef: z.object({ kind: text, name: text }),
  subjects: listOf(z.object({ kind: text, name: text, namespace: text })),
});

export const READ_VERBS = ['get', 'list', 'watch'] as const;

/** Whether one rule grants a verb on a resource or `resource/subresource`, leaving `resourceNames` aside. */
export function grants(
  { apiGroups, resources, verbs }: PolicyRule,
  verb: string,
  group: string,
  resource: string,
): boolean {
  const covers = (list: readonly string[], wanted: string): boolean => list.includes('*') || list.includes(wanted);
  const [, subresource] = resource.split('/');
  const reaches = covers(resources, resource) || (subresource !== undefined && resources.includes(`*/${subresource}`));
  return reaches && covers(apiGroups, group) && covers(verbs, verb);
}
