import pLimit from 'p-limit';
import { listAt, textAt } from '../text/fields.ts';
import { instantOf } from '../text/time.ts';
import type { Cluster } from './client.ts';
import { pathTo } from './paths.ts';

const NODES_AT_ONCE = 8;

function readySince(node: unknown): number {
  const ready = listAt(node, 'status', 'conditions').find((condition) => textAt(condition, 'type') === 'Ready');
  return textAt(ready, 'status') === 'True' ? (instantOf(textAt(ready, 'lastTransitionTime')) ?? 0) : Infinity;
}

/** Since when each node has been ready, and Infinity for one that is not or is gone. One that cannot be read is left out. */
export async function readyTimesOf(cluster: Cluster, names: Iterable<string>): Promise<Map<string, number>> {
  const times = new Map<string, number>();
  const inTurn = pLimit(NODES_AT_ONCE);
  async function read(name: string): Promise<void> {
    const query = { fieldSelector: `metadata.name=${name}` };
    const answer = await cluster.call(pathTo({ apiVersion: 'v1', plural: 'nodes' }), { query }).catch(() => undefined);
    if (answer) times.set(name, readySince(listAt(answer.body, 'items')[0]));
  }
  await Promise.all([...names].map((name) => inTurn(read, name)));
  return times;
}
