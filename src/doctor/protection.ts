import { isDeepStrictEqual } from 'node:util';
import { CANARY_LABEL } from '../admission/canary.ts';
import { digestBehind } from '../admission/deletion-policy.ts';
import { type Cluster } from '../cluster/client.ts';
import { type LiveDeletionPolicy, readDeletionPolicy } from '../cluster/deletion-policies.ts';
import { selectsEverything, type Selectors } from '../kinds/label-selector.ts';
import type { Diagnosis } from '../report/doctor.ts';
import { fieldsAt } from '../text/fields.ts';
import { causeOf } from '../text/problem.ts';
import { quote } from '../text/words.ts';
import { CANARY_NAMESPACE_ADVICE, sendDryRun } from './canaries.ts';
import { diagnoses, NEEDS_RIGHTS } from './diagnosis.ts';
import { hasDigestOf, type Installation, REINSTALL, renderedEntries } from './installation.ts';

const { ok, warn, fail, unknown } = diagnoses('protection');
const EDITED = 'the deletion policy was edited, or built from another policy';
const EXPOSED = 'so a protected Secret can be deleted while no replica is up';

/** The requests that the deletion policy has to be asked about. */
const GUARDED = [
  ['secrets', 'UPDATE'],
  ['secrets', 'DELETE'],
  ['namespaces', 'DELETE'],
] as const;

function wasEdited({ metadata, spec, binding }: LiveDeletionPolicy): boolean {
  const { matchConstraints, matchConditions, variables, validations } = spec;
  const isAsked = ([resource, operation]: (typeof GUARDED)[number]): boolean =>
    matchConstraints.resourceRules.some(
      (rule) =>
        rule.resources.includes(resource) && rule.operations.includes(operation) && rule.resourceNames.length === 0,
    );
  const { resourceRules, excludeResourceRules, namespaceSelector, objectSelector } = binding.matchResources;
  if (![namespaceSelector, objectSelector].every(selectsEverything)) return true;
  const narrowings = [matchConditions, matchConstraints.excludeResourceRules, resourceRules, excludeResourceRules];
  return (
    !hasDigestOf(metadata, [...variables, ...validations]) || !GUARDED.every(isAsked) || narrowings.flat().length > 0
  );
}

/** For a deletion policy that has answered the dry run, which shows nothing of what else it would refuse. */
export async function checkUnedited(
  cluster: Cluster,
  name: string,
  allIsWell: string,
  rendered?: Selectors,
): Promise<Diagnosis> {
  let live;
  try {
    live = await readDeletionPolicy(cluster, name);
  } catch (error) {
    return unknown(
      `the deletion policy answers, but whether it was edited could not be read: ${causeOf(error)}`,
      NEEDS_RIGHTS,
    );
  }
  const fix = `Delete it and its binding. ${REINSTALL}`;
  if (!live || wasEdited(live)) return fail(EDITED, fix);
  const { namespaceSelector, objectSelector } = live.spec.matchConstraints;
  // A platform may do this, and then it cannot be helped.
  if (
    rendered &&
    !isDeepStrictEqual([namespaceSelector, objectSelector], [rendered.namespaceSelector, rendered.objectSelector])
  )
    return warn("the deletion policy's selectors were edited, so it may leave protected Secrets out", fix);
  return ok(allIsWell);
}

/** A dry run that only the deletion policy refuses. The refusal has the digest of the policy that it was built from. */
export async function probeDeletionPolicy(
  cluster: Cluster,
  name: string,
  namespace: string,
): Promise<{ status: number; digest?: string }> {
  const document = { metadata: { name: `${name}-policy-canary`, labels: { [CANARY_LABEL]: 'true' } } };
  const { status, body } = await sendDryRun(cluster, { namespace, fieldManager: name, document });
  return { status, digest: digestBehind(String(fieldsAt(body).message)) };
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
  if (digest !== annotations.get('secretgate/policy-sha256')) return [fail(EDITED, `Delete it. ${REINSTALL}`)];
  // The second entry, which fails open, has the selectors of the values. Under `namespaceLabels` the others have one more.
  const [, rendered] = renderedEntries(validating) ?? [];
  return [await checkUnedited(cluster, name, 'the deletion policy is in force, and needs no replica', rendered)];
}
