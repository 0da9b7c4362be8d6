import { type Cluster, readIfPresent } from '../cluster/client.ts';
import { itemsOf, WITHOUT_CONTENTS } from '../cluster/list.ts';
import { NAMESPACES } from '../cluster/namespaces.ts';
import { pathTo } from '../cluster/paths.ts';
import { labelsIn, storedIdentityOf } from '../kinds/metadata.ts';
import { choiceOf, type LabelChoice, looseningOf } from '../policy/enforcement.ts';
import { type Policy, withLabels } from '../policy/policy.ts';
import { causeOf } from '../text/problem.ts';

async function* namespacesIn(cluster: Cluster, only: string | undefined): AsyncGenerator {
  if (only === undefined) yield* itemsOf(cluster, pathTo(NAMESPACES), WITHOUT_CONTENTS);
  // A team may get its own Namespace, and list none.
  else yield await readIfPresent(cluster, pathTo(NAMESPACES, undefined, only));
}

/** A policy that follows labels, with those of all Namespaces or of one. Its origin says what they do. */
export async function withClusterLabels(cluster: Cluster, policy: Policy, only?: string): Promise<Policy> {
  if (!policy.followsLabels) return policy;
  const choices = new Map<string, LabelChoice>();
  try {
    for await (const item of namespacesIn(cluster, only)) {
      const choice = choiceOf(labelsIn(item));
      if (choice) choices.set(storedIdentityOf(item).name, choice);
    }
  } catch (error) {
    return { ...policy, origin: { ...policy.origin, labels: { cause: causeOf(error) } } };
  }
  const loosened = [...choices].flatMap(([namespace, choice]) => {
    const loosening = looseningOf(policy.writtenFor(namespace), choice);
    return loosening ? { namespace, ...loosening } : [];
  });
  const invalid = [...choices].flatMap(([namespace, choice]) => (choice.invalid?.length ? namespace : []));
  const origin = { ...policy.origin, labels: { loosened, invalid } };
  return { ...withLabels(policy, (namespace) => choices.get(namespace)), origin };
}
