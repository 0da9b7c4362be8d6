// Asks several clusters side by side. One that fails does not stop the others, and is never taken for a yes.

import type { Cluster } from '../cluster/client.ts';
import { defaultPolicy } from '../policy/policy.ts';
import { Problem } from '../text/problem.ts';
import type { SurveyTarget } from './sweep.ts';

/** A cluster that a command is to ask. Connecting can fail, as when its credential plugin does. */
export interface NamedCluster {
  /** Its context, fit to show. */
  readonly name: string;
  /** ` --context=NAME`, fit for a shell, if the caller has named a context. */
  readonly contextFlag?: string;
  readonly connect: () => Cluster;
}

export type Answered<Result> = { readonly cluster: string } & (
  { readonly result: Result; readonly failure?: undefined } | { readonly result?: undefined; readonly failure: string }
);

export function askEach<Result>(
  clusters: readonly NamedCluster[],
  ask: (target: SurveyTarget, cluster: string) => Promise<Result>,
  namespace?: string,
): Promise<Answered<Result>[]> {
  // No finding is shown, so the policy does not matter.
  const policy = defaultPolicy({ reason: 'none given' });
  return Promise.all(
    clusters.map(async ({ name, connect }) => {
      try {
        const cluster = connect();
        return { cluster: name, result: await ask({ cluster, policy, namespace, now: cluster.now() }, name) };
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        return { cluster: name, failure: error.message };
      }
    }),
  );
}

/** Each with the name of its cluster, if there are several. */
export function failuresOf(answers: readonly Answered<unknown>[]): string[] {
  return answers.flatMap(({ cluster, failure }) =>
    failure === undefined ? [] : [answers.length > 1 ? `${cluster}: ${failure}` : failure],
  );
}
