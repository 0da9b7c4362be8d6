import pLimit, { type LimitFunction } from 'p-limit';
import { remembered } from '../text/groups.ts';
import type { Cluster } from './client.ts';

const AT_ONCE = { namespace: 2, total: 8 };

/** `/apis/example.com/v1/namespaces/shop/things` */
const NAMESPACE_IN_PATH = /\/namespaces\/([^/]{1,253})\//;

/**
 * A client whose large answers are read a few at a time, with the namespaces taking turns. An answer is as large as the
 * object that a team has made, and hundreds at once would not fit in memory. Small answers never wait, so a slow API
 * server makes no queue.
 */
export function withTurnsForLargeAnswers(cluster: Cluster): Cluster {
  const inAll = pLimit(AT_ONCE.total);
  const lanes = new Map<string, { readonly limit: LimitFunction; answers: number }>();

  async function inTurn(namespace: string, read: () => Promise<void>): Promise<void> {
    const lane = remembered(lanes, namespace, () => ({ limit: pLimit(AT_ONCE.namespace), answers: 0 }));
    lane.answers++;
    try {
      await lane.limit(() => inAll(read));
    } finally {
      lane.answers--;
      if (lane.answers === 0) lanes.delete(namespace);
    }
  }

  return {
    ...cluster,
    call(path, call) {
      const namespace = NAMESPACE_IN_PATH.exec(path)?.[1] ?? '';
      return cluster.call(path, { ...call, whenLarge: (readRest) => inTurn(namespace, readRest) });
    },
  };
}
