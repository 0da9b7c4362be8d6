import * as z from 'zod';
import type { Cluster } from '../cluster/client.ts';
import { itemsOfKind } from '../cluster/list-kind.ts';
import { pathTo, resourceOf } from '../cluster/paths.ts';
import { listInstalled } from '../cluster/webhook-configurations.ts';
import { CONFIG_MAP } from '../kinds/config-map.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { SECRET_EXCEPTION, type SecretException, wellFormedException } from '../kinds/secret-exception.ts';
import { parseAs, textMap } from '../kinds/shape.ts';
import { loadPolicy, parsePolicy, type Policy, POLICY_KEY, withExceptions } from '../policy/policy.ts';
import type { Basis } from '../scan/report.ts';
import { causeOf, Problem } from '../text/problem.ts';
import { count, qualifiedName, showPath } from '../text/words.ts';

/** The policy in an installation's ConfigMap. */
export async function readInstalledPolicy(cluster: Cluster, configMap: ObjectName): Promise<Policy> {
  const { body } = await cluster.call(pathTo(resourceOf(CONFIG_MAP), configMap.namespace, configMap.name));
  const { data } = parseAs(z.object({ data: textMap }), body, 'ConfigMap');
  return parsePolicy(Buffer.from(data.get(POLICY_KEY) ?? ''), `ConfigMap ${qualifiedName(configMap)}`);
}

/** One that is malformed has no effect, and is left out. */
export async function readExceptions(cluster: Cluster, namespace?: string): Promise<SecretException[]> {
  const exceptions: SecretException[] = [];
  for await (const item of itemsOfKind(cluster, SECRET_EXCEPTION, namespace)) {
    const exception = wellFormedException(item);
    if (exception) exceptions.push(exception);
  }
  return exceptions;
}

export interface ChosenPolicy {
  readonly policy: Policy;
  readonly basis: Basis;
}

/** Where the manual installs it, for an account that may not look for it. */
const USUAL_PLACE: ObjectName = { namespace: 'secretgate', name: 'secretgate' };

async function installedPolicy(cluster: Cluster, given: ObjectName | undefined): Promise<ChosenPolicy> {
  const defaults = (why: string, doubtful: boolean): ChosenPolicy => ({
    policy: loadPolicy(undefined),
    basis: { source: 'defaults', description: `the built-in defaults, as ${why}`, doubtful },
  });
  const found = given
    ? [given]
    : await listInstalled(cluster).then(
        (all) => all.flatMap(({ webhooks }) => webhooks[0]?.clientConfig.service ?? []),
        () => [USUAL_PLACE],
      );
  const [place] = found;
  if (!place) return defaults('secretgate is not installed', false);
  if (found.length > 1) return defaults('there are several installations; choose one with --policy-config-map', true);
  try {
    const policy = await readInstalledPolicy(cluster, place);
    const description = `the installed policy (ConfigMap ${qualifiedName(place)}), as if enforced`;
    return {
      policy: { ...policy, mode: 'enforce', modeIn: () => 'enforce' },
      basis: { source: 'installed', description, doubtful: false },
    };
  } catch (error) {
    if (given) throw new Problem(`cannot read ConfigMap ${qualifiedName(given)}: ${causeOf(error)}`);
    return defaults(`the installed policy could not be read: ${causeOf(error)}`, true);
  }
}

/** The policy of a file, or else the installed one, or else the defaults; each with the cluster's exceptions. */
export async function choosePolicy(
  cluster: Cluster,
  { policy: file, policyConfigMap, namespace }: { policy?: string; policyConfigMap?: ObjectName; namespace?: string },
): Promise<ChosenPolicy> {
  const { policy, basis }: ChosenPolicy =
    file === undefined
      ? await installedPolicy(cluster, policyConfigMap)
      : {
          policy: loadPolicy(file),
          basis: { source: 'file', description: `the policy ${showPath(file)}`, doubtful: false },
        };
  if (!policy.delegation) return { policy, basis };
  try {
    const exceptions = await readExceptions(cluster, namespace);
    return {
      policy: withExceptions(policy, exceptions),
      basis: { ...basis, description: `${basis.description}, with ${count(exceptions.length, SECRET_EXCEPTION.name)}` },
    };
  } catch (error) {
    return {
      policy,
      basis: {
        ...basis,
        doubtful: true,
        description: `${basis.description}, without the SecretExceptions: ${causeOf(error)}`,
      },
    };
  }
}
