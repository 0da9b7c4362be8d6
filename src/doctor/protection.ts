import * as z from 'zod';
import { CANARY_LABEL } from '../admission/canary.ts';
import { POLICY_CANARY_NOTICE } from '../admission/deletion-policy.ts';
import { type Cluster, hasStatus } from '../cluster/client.ts';
import { pathTo } from '../cluster/paths.ts';
import { metadataSchema } from '../kinds/metadata.ts';
import { listOf, parseAs } from '../kinds/shape.ts';
import type { Diagnosis } from '../report/doctor.ts';
import { fieldsAt } from '../text/fields.ts';
import { quote } from '../text/words.ts';
import { CANARY_NAMESPACE_ADVICE, sendDryRun } from './canaries.ts';
import { diagnoses } from './diagnosis.ts';
import { hasDigestOf, type Installation, REINSTALL } from './installation.ts';

const { ok, warn, fail, unknown } = diagnoses('protection');
const EXPOSED = 'so a protected Secret can be deleted while no replica is up';

const expressions = listOf(z.object({ expression: z.string() }));
const admissionPolicySchema = z.object({
  metadata: metadataSchema,
  spec: z.object({ variables: expressions, validations: expressions }),
});

/** False too if it may not be read, which the dry run does not need. */
async function wasEdited(cluster: Cluster, name: string): Promise<boolean> {
  const path = pathTo(
    { apiVersion: 'admissionregistration.k8s.io/v1', plural: 'validatingadmissionpolicies' },
    undefined,
    name,
  );
  try {
    const { metadata, spec } = parseAs(admissionPolicySchema, (await cluster.call(path)).body, 'admission policy');
    return !hasDigestOf(metadata, [...spec.variables, ...spec.validations]);
  } catch (error) {
    if (hasStatus(error, 403)) return false;
    throw error;
  }
}

/** A dry run that only the deletion policy refuses. The refusal has the digest of the policy that it was built from. */
export async function probeDeletionPolicy(
  cluster: Cluster,
  name: string,
  namespace: string,
): Promise<{ status: number; digest?: string }> {
  const document = { metadata: { name: `${name}-policy-canary`, labels: { [CANARY_LABEL]: 'true' } } };
  const { status, body } = await sendDryRun(cluster, { namespace, fieldManager: name, document });
  return { status, digest: String(fieldsAt(body).message).split(`${POLICY_CANARY_NOTICE} `)[1] };
}

export async function checkProtection(
  cluster: Cluster,
  { validating }: Installation,
  namespace: string,
): Promise<Diagnosis[]> {
  const { name, annotations } = validating.metadata;
  if (annotations.get('secretgate/deletion-policy') !== 'on')
    return [
      warn(`the deletion policy is off, ${EXPOSED}`, 'It needs deletionPolicy.enabled, and protected-secret at deny.'),
    ];
  const { status, digest } = await probeDeletionPolicy(cluster, name, namespace);
  if (digest === undefined) {
    return status < 300
      ? [
          fail(
            `the deletion policy or its binding is missing, or leaves out ${quote(namespace)}, ${EXPOSED}`,
            REINSTALL,
          ),
        ]
      : [unknown(`the deletion policy could not be tried: the API server answered ${status}`, CANARY_NAMESPACE_ADVICE)];
  }
  if (digest !== annotations.get('secretgate/policy-sha256') || (await wasEdited(cluster, name)))
    return [fail('the deletion policy was edited, or built from another policy', `Delete it. ${REINSTALL}`)];
  return [ok('the deletion policy is in force, and needs no replica')];
}
