import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Cluster } from '../cluster/client.ts';
import { listDeletionPolicies } from '../cluster/deletion-policies.ts';
import { pathTo, resourceOf } from '../cluster/paths.ts';
import { listInstalled, type WebhookConfiguration } from '../cluster/webhook-configurations.ts';
import { CONFIG_MAP } from '../kinds/config-map.ts';
import type { Metadata, ObjectName } from '../kinds/metadata.ts';
import { parseAs, textMap } from '../kinds/shape.ts';
import { defaultPolicy, loadPolicy, parsePolicy, type Policy, POLICY_KEY, withExceptions } from '../policy/policy.ts';
import { causeOf, Problem } from '../text/problem.ts';
import { qualifiedName } from '../text/words.ts';
import { readExceptions } from './exceptions.ts';
import { withClusterLabels } from './labels.ts';

/** The policy in an installation's ConfigMap. */
export async function readInstalledPolicy(cluster: Cluster, configMap: ObjectName): Promise<Policy> {
  const { body } = await cluster.call(pathTo(resourceOf(CONFIG_MAP), configMap.namespace, configMap.name));
  const { data } = parseAs(z.object({ data: textMap }), body, 'ConfigMap');
  const policy = parsePolicy(Buffer.from(data.get(POLICY_KEY) ?? ''), `ConfigMap ${qualifiedName(configMap)}`);
  return { ...policy, origin: { source: 'installed', configMap } };
}

/** Where the manual installs it, for an account that may not look for it. */
const USUAL_PLACE: ObjectName = { namespace: 'secretgate', name: 'secretgate' };

/** An installation's policy is in a ConfigMap that has the name of its Service. */
const configMapOf = ({ webhooks }: WebhookConfiguration): ObjectName | undefined => webhooks[0]?.clientConfig.service;

/** The validating configuration that goes by the policy in a ConfigMap. Undefined if it was switched off. */
export async function installationOf(
  cluster: Cluster,
  configMap: ObjectName,
): Promise<WebhookConfiguration | undefined> {
  return (await listInstalled(cluster)).find((one) => isDeepStrictEqual(configMapOf(one), configMap));
}

/** Release 0.2.0 has only Helm's annotation, and under Argo CD not that. */
function configMapOfDeletionPolicy({ name, annotations }: Metadata): ObjectName {
  const namespace = annotations.get('secretgate/namespace') ?? annotations.get('meta.helm.sh/release-namespace');
  return { namespace: namespace ?? USUAL_PLACE.namespace, name };
}

async function findConfigMaps(cluster: Cluster): Promise<ObjectName[]> {
  try {
    const found = (await listInstalled(cluster)).flatMap((configuration) => configMapOf(configuration) ?? []);
    // A webhook that was switched off in an emergency leaves its deletion policy in force.
    return found.length > 0 ? found : (await listDeletionPolicies(cluster)).map(configMapOfDeletionPolicy);
  } catch {
    return [USUAL_PLACE];
  }
}

async function installedPolicy(cluster: Cluster, given: ObjectName | undefined): Promise<Policy> {
  const [configMap, ...others] = given ? [given] : await findConfigMaps(cluster);
  if (!configMap) return defaultPolicy({ reason: 'not installed' });
  if (others.length > 0) return defaultPolicy({ reason: 'several installations' });
  try {
    return await readInstalledPolicy(cluster, configMap);
  } catch (error) {
    if (given) throw new Problem(`cannot read ConfigMap ${qualifiedName(given)}: ${causeOf(error)}`);
    return defaultPolicy({ reason: 'unreadable', cause: causeOf(error) });
  }
}

export interface PolicyChoice {
  /** The path of a policy file. */
  readonly policy?: string;
  readonly policyConfigMap?: ObjectName;
  /** Only this namespace's labels and exceptions are needed. */
  readonly namespace?: string;
}

/** The policy of a file, or else the installed one, or else the defaults; each with the cluster's labels and exceptions. */
export async function choosePolicy(
  cluster: Cluster,
  { policy: file, policyConfigMap, namespace }: PolicyChoice,
): Promise<Policy> {
  const written = file === undefined ? await installedPolicy(cluster, policyConfigMap) : loadPolicy(file);
  const policy = await withClusterLabels(cluster, written, namespace);
  if (!policy.delegation) return policy;
  try {
    const { exceptions, ...read } = await readExceptions(cluster, policy.delegation, Date.now(), namespace);
    return {
      ...withExceptions(policy, exceptions),
      gathered: exceptions,
      origin: { ...policy.origin, exceptions: read },
    };
  } catch (error) {
    return { ...policy, origin: { ...policy.origin, exceptions: { cause: causeOf(error) } } };
  }
}

/** An audit asks what enforcing the installed policy would do, where no label says warn. A policy from a file is taken as it is. */
export function asIfEnforced(policy: Policy): Policy {
  if (policy.origin.source !== 'installed') return policy;
  const writtenFor: Policy['writtenFor'] = (namespace) => ({ ...policy.writtenFor(namespace), mode: 'enforce' });
  return { ...policy, mode: 'enforce', writtenFor, origin: { ...policy.origin, asIfEnforced: true } };
}
