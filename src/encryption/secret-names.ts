import * as z from 'zod';
import { type Call, type Cluster, hasStatus } from '../cluster/client.ts';
import { pagesOf } from '../cluster/list.ts';
import { NAMESPACES } from '../cluster/namespaces.ts';
import { pathTo, type Resource, SECRETS } from '../cluster/paths.ts';
import { parseAs } from '../kinds/shape.ts';
import { causeOf, Problem } from '../text/problem.ts';

/** A Table without its objects. A metadata-only answer would still carry the last-applied annotation, values and all. */
export const NO_CONTENT = {
  accept: 'application/json;as=Table;v=v1;g=meta.k8s.io',
  query: { includeObject: 'None' },
} as const satisfies Call;

const rowSchema = z.object({ cells: z.tuple([z.string()], z.unknown()) });

/** The first column of a list. It has no column for the namespace. */
export async function namesOf(cluster: Cluster, resource: Resource, namespace?: string): Promise<string[]> {
  const names: string[] = [];
  for await (const rows of pagesOf(cluster, pathTo(resource, namespace), NO_CONTENT)) {
    names.push(...rows.map((row) => parseAs(rowSchema, row, 'Table').cells[0]));
  }
  return names;
}

function counts(names: readonly string[]): Map<string, number> {
  const result = new Map<string, number>();
  for (const name of names) result.set(name, (result.get(name) ?? 0) + 1);
  return result;
}

/**
 * A namespace whose finalizers were forced off leaves Secrets in etcd that no namespace's list shows. They are those
 * that the list of the whole cluster had `before` and still has, and that were not `seen` in any namespace.
 */
export async function strandedSecrets(
  cluster: Cluster,
  before: readonly string[],
  seen: readonly string[],
): Promise<string[]> {
  const visited = counts(seen);
  const missed = (all: readonly string[]): string[] =>
    [...counts(all)].filter(([name, amount]) => amount > (visited.get(name) ?? 0)).map(([name]) => name);
  const suspects = new Set(missed(before));
  return suspects.size === 0 ? [] : missed(await namesOf(cluster, SECRETS)).filter((name) => suspects.has(name));
}

export function allNamespaces(cluster: Cluster): Promise<string[]> {
  return namesOf(cluster, NAMESPACES).catch((error: unknown) => {
    throw new Problem(
      `cannot list namespaces: ${causeOf(error)}${hasStatus(error, 403) ? '; get that right, or pass -n' : ''}`,
    );
  });
}
