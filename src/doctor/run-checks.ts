import { ApiError, type Cluster } from '../cluster/client.ts';
import { reachOf } from '../cluster/webhook-configurations.ts';
import { selectsEverything } from '../kinds/label-selector.ts';
import type { Diagnosis } from '../report/doctor.ts';
import { readInstalledPolicy } from '../survey/installed.ts';
import { withClusterLabels } from '../survey/labels.ts';
import { causeOf } from '../text/problem.ts';
import { runCanaries } from './canaries.ts';
import { checkCertificate } from './certificate.ts';
import { diagnoses, NEEDS_RIGHTS } from './diagnosis.ts';
import { checkEndpoints } from './endpoints.ts';
import { checkExceptions } from './exceptions.ts';
import { findInstallation, type Installation, REINSTALL } from './installation.ts';
import { checkNamespaces } from './namespaces.ts';
import { checkAllowlist, checkLabels, checkPolicy } from './policy.ts';
import { checkProtection, checkUnedited, probeDeletionPolicy } from './protection.ts';
import { checkWatches } from './watches.ts';

export interface DoctorOptions {
  readonly name?: string;
  readonly namespace?: string;
  readonly canaryNamespace: string;
  readonly now: number;
}

const unchecked =
  (check: string) =>
  (error: unknown): Diagnosis[] => [diagnoses(check).unknown(causeOf(error), NEEDS_RIGHTS)];

async function enforcement(
  cluster: Cluster,
  installation: Installation,
  { canaryNamespace, now }: DoctorOptions,
): Promise<Diagnosis[]> {
  let policy;
  try {
    policy = await readInstalledPolicy(cluster, installation.service);
  } catch (error) {
    if (error instanceof ApiError && error.status !== 404) return unchecked('policy')(error);
    return [diagnoses('policy').fail(`the policy's ConfigMap is missing or broken: ${causeOf(error)}`, REINSTALL)];
  }
  // The release's own namespace always takes the fail-open entry, and any ordinary one the fail-closed entry.
  const namespaces = [...new Set([canaryNamespace, installation.service.namespace])];
  // Leaving that namespace out with a selector is a common precaution, and no fault.
  const selective = !reachOf(installation.validating.webhooks).every(({ namespaceSelector }) =>
    selectsEverything(namespaceSelector),
  );
  const optional = selective ? namespaces[1] : undefined;
  const labelled = await withClusterLabels(cluster, policy);
  const { results, replicas } = await runCanaries(cluster, { namespaces, optional }, labelled, now);
  return [
    checkPolicy(
      policy,
      installation,
      replicas.map(({ digest }) => digest),
    ),
    ...checkWatches(replicas),
    ...checkLabels(labelled.origin),
    ...checkAllowlist(policy, now),
    ...(await checkExceptions(cluster, policy, now).catch(policy.delegation ? unchecked('exceptions') : () => [])),
    ...results,
  ];
}

export async function runChecks(cluster: Cluster, options: DoctorOptions): Promise<Diagnosis[]> {
  const { diagnosis, installation } = await findInstallation(cluster, options);
  if (!installation) {
    const { name = 'secretgate', canaryNamespace } = options;
    const { digest } = await probeDeletionPolicy(cluster, name, canaryNamespace);
    if (digest === undefined) return [diagnosis];
    return [diagnosis, await checkUnedited(cluster, name, 'the deletion policy is still in force')];
  }
  const enforced = await enforcement(cluster, installation, options).catch(unchecked('canary'));
  const answering = enforced.some(({ check, status }) => check === 'canary' && status === 'ok');
  return [
    diagnosis,
    ...(await checkNamespaces(cluster, installation).catch(unchecked('namespaces'))),
    ...(await checkEndpoints(cluster, installation.service, answering).catch(unchecked('endpoints'))),
    ...(await checkCertificate(cluster, installation).catch(unchecked('certificate'))),
    ...enforced,
    ...(await checkProtection(cluster, installation, options.canaryNamespace).catch(unchecked('protection'))),
  ];
}
