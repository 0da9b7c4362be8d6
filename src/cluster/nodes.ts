import { type Readiness, readinessOf } from '../kinds/readiness.ts';
import { textAt } from '../text/fields.ts';
import { type Cluster, hasStatus } from './client.ts';
import { itemsOf } from './list.ts';
import { pathTo } from './paths.ts';

const NODES = pathTo({ apiVersion: 'v1', plural: 'nodes' });

/** For more than these, one list of all is the smaller load. */
const MAX_READ_SINGLY = 10;

/** The state of at least some nodes, where one that is gone is not ready. Undefined without the right to list them. */
export async function readNodes(
  cluster: Cluster,
  names: readonly string[],
): Promise<Map<string, Readiness> | undefined> {
  const states = new Map(names.map((name) => [name, readinessOf(undefined)]));
  const selectors = states.size > MAX_READ_SINGLY ? [''] : [...states.keys()].map((name) => `metadata.name=${name}`);
  try {
    for (const fieldSelector of selectors)
      for await (const node of itemsOf(cluster, NODES, { query: { fieldSelector } }))
        states.set(textAt(node, 'metadata', 'name'), readinessOf(node));
  } catch (error) {
    if (hasStatus(error, 403)) return undefined;
    throw error;
  }
  return states;
}
