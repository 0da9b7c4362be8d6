// The ways to read a cluster. Each returns a finished result, and changes nothing in the cluster.

import { refuseMissingNamespace } from '../cluster/namespaces.ts';
import type { InventoriedSecret } from '../inventory/inventoried-secret.ts';
import { Inventory } from '../inventory/inventory.ts';
import { complianceOf } from '../inventory/requirements.ts';
import { rowOf, type SecretRow } from '../inventory/rows.ts';
import { SecretIndex } from '../inventory/secret-index.ts';
import { WORKLOAD_KINDS } from '../kinds/index.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { NAMESPACE } from '../kinds/namespace.ts';
import { POD } from '../kinds/pod.ts';
import type { Secret } from '../kinds/secret.ts';
import { standsInForInstalled } from '../policy/origin.ts';
import { Report } from '../scan/report.ts';
import { SERVED_KINDS, TOOL_KINDS } from '../tools/index.ts';
import { judgeExceptions } from './exception-uses.ts';
import { stemOf } from '../values/versioned-name.ts';
import { markExpected } from './expected.ts';
import { readKnownKinds } from './known-kinds.ts';
import { searchNearReferences, searchReferences } from './references.ts';
import { readOneSecret, readSecretOwners, readSecrets } from './secrets.ts';
import { startSweep, type SurveyTarget, type Sweep, type UnreadList } from './sweep.ts';
import { asNotes, asUnchecked, isEssential } from './unread.ts';

export interface Survey {
  readonly report: Report;
  readonly inventory: Inventory;
  readonly unread: readonly UnreadList[];
  readonly undecided: Sweep['undecided'];
  readonly target: SurveyTarget;
}

export interface SecretSurvey extends Survey {
  readonly secret: InventoriedSecret;
  /** With its values, which go no further than a comparison. */
  readonly stored: Secret;
}

export function secretRowOf({ report, inventory, target }: Survey, secret: InventoriedSecret): SecretRow {
  const compliance = complianceOf(secret, inventory, target.policy.requirementsIn(secret.namespace), target.now);
  return rowOf(inventory, secret, !standsInForInstalled(report.policy), compliance);
}

export function secretRowsOf(survey: Survey): SecretRow[] {
  return [...survey.inventory.index.all()].map((secret) => secretRowOf(survey, secret));
}

/** `essential` says which of the unread lists make the report incomplete. The others become notes. */
function finish(
  sweep: Sweep,
  unread: readonly UnreadList[],
  essential: (list: UnreadList) => boolean = () => false,
): Survey {
  const { scan, namespace } = sweep;
  const report = scan.finish();
  const { labels } = report.policy;
  if (labels && 'cause' in labels) report.notChecked.push({ resource: NAMESPACE.plural, message: labels.cause });
  report.notChecked.push(...unread.filter(essential).map((list) => asUnchecked(list, namespace)));
  report.notes.push(...asNotes(unread.filter((list) => !essential(list))));
  return { report, inventory: scan.inventory, unread, undecided: sweep.undecided, target: sweep };
}

/** Every Secret, and all that could refer to one. */
export async function surveyCluster(target: SurveyTarget): Promise<Survey> {
  const sweep = startSweep(target);
  const secrets = await readSecrets(sweep);
  const unreadKinds = await readKnownKinds(sweep, secrets.index, SERVED_KINDS);
  if (target.namespace !== undefined && sweep.scan.report.objects === 0)
    await refuseMissingNamespace(target.cluster, target.namespace);
  const unread = await searchReferences(sweep, secrets.index, [...secrets.unread, ...unreadKinds]);
  const survey = finish(sweep, unread, isEssential);
  if (!unread.every(isEssential)) survey.report.notes.push('So no Secret is called unused.');
  else if (standsInForInstalled(target.policy.origin))
    survey.report.notes.push('Without the installed policy, no Secret is called unused.');
  survey.report.add(judgeExceptions(sweep));
  await markExpected(survey);
  return survey;
}

/** One Secret, all that could refer to it, and what it owns. */
export async function surveySecret(target: SurveyTarget, name: ObjectName): Promise<SecretSurvey> {
  const sweep = startSweep({ ...target, namespace: name.namespace });
  const { index, secret, stored } = await readOneSecret(sweep, name);
  const unread = await searchReferences(sweep, index, await readKnownKinds(sweep, index, SERVED_KINDS));
  const survey = finish(sweep, [...unread, ...(await readSecretOwners(sweep))]);
  await markExpected(survey);
  return { ...survey, secret, stored };
}

/** What refers to a Secret that does not exist. */
export async function surveyAbsent(target: SurveyTarget, name: ObjectName): Promise<Survey> {
  const sweep = startSweep({ ...target, namespace: name.namespace });
  const index = new SecretIndex();
  index.add({ ...name, keys: [] });
  const unread = await readKnownKinds(sweep, index, SERVED_KINDS);
  return finish(sweep, [...unread, ...(await searchNearReferences(sweep, index)).unread]);
}

/** The kinds that say what a running Pod is part of and how to restart it, and which Pods are yet to come. */
const POD_OWNERS = WORKLOAD_KINDS.filter((kind) => kind !== POD);

/** One Secret, what makes it or keeps a copy, and the Pods beside it. `withAllUsers`: and whatever else refers to it. */
export async function surveyContainers(
  target: SurveyTarget,
  name: ObjectName,
  withAllUsers: boolean,
): Promise<SecretSurvey> {
  const sweep = startSweep({ ...target, namespace: name.namespace });
  const { index, secret, stored } = await readOneSecret(sweep, name);
  // What shows that an immutable Secret was made again may be of any kind.
  const readsAll = withAllUsers || secret.immutable;
  const mayBeVersion = stemOf(secret.name) !== secret.name;
  const unread = await readKnownKinds(sweep, index, readsAll ? SERVED_KINDS : [POD, ...TOOL_KINDS]);
  if (readsAll) unread.push(...(await searchNearReferences(sweep, index)).unread);
  else if (sweep.scan.inventory.pods.length > 0 || mayBeVersion)
    unread.push(...(await readKnownKinds(sweep, index, POD_OWNERS)));
  return { ...finish(sweep, unread), secret, stored };
}
