import { refuseMissingNamespace } from '../cluster/namespaces.ts';
import { type Reading, readingsOf } from '../inventory/freshness.ts';
import { type InventoriedSecret, Inventory } from '../inventory/inventory.ts';
import { rowOf, type SecretRow } from '../inventory/rows.ts';
import { CERTIFICATE } from '../kinds/certificate.ts';
import { CRON_JOB } from '../kinds/cron-job.ts';
import { SECRET_OWNERS, SERVED_KINDS, WORKLOAD_KINDS } from '../kinds/index.ts';
import type { Metadata, ObjectName } from '../kinds/metadata.ts';
import { POD } from '../kinds/pod.ts';
import { REPLICATION_CONTROLLER } from '../kinds/replication-controller.ts';
import { standsInForInstalled } from '../policy/origin.ts';
import { Report } from '../scan/report.ts';
import { Scan } from '../scan/scan.ts';
import { markExpected } from './expected.ts';
import { readKnownKinds } from './known-kinds.ts';
import { searchReferences } from './references.ts';
import { readOneSecret, readSecretOwners, readSecrets } from './secrets.ts';
import type { SurveyTarget, Sweep, UnreadList } from './sweep.ts';
import { asNotes, asUnchecked, isEssential } from './unread.ts';

// The ways to read a cluster. Each returns a finished result, and changes nothing in the cluster.

export interface Survey {
  readonly report: Report;
  readonly inventory: Inventory;
  readonly unread: readonly UnreadList[];
}

export interface SecretSurvey extends Survey {
  readonly secret: InventoriedSecret;
  readonly metadata: Metadata;
}

export function secretRowOf({ report, inventory }: Survey, secret: InventoriedSecret): SecretRow {
  return rowOf(inventory, secret, !standsInForInstalled(report.policy));
}

export function secretRowsOf(survey: Survey): SecretRow[] {
  return [...survey.inventory.index.all()].map((secret) => secretRowOf(survey, secret));
}

const startSweep = (target: SurveyTarget): Sweep => ({ ...target, scan: new Scan('audit', target.policy) });

/** `essential` says which of the unread lists make the report incomplete. The others become notes. */
function finish(
  { scan, namespace }: Sweep,
  unread: readonly UnreadList[],
  essential: (list: UnreadList) => boolean = () => false,
): Survey {
  const report = scan.finish();
  report.notChecked.push(...unread.filter(essential).map((list) => asUnchecked(list, namespace)));
  report.notes.push(...asNotes(unread.filter((list) => !essential(list))));
  return { report, inventory: scan.inventory, unread };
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
  await markExpected(survey.report, target);
  return survey;
}

/** One Secret, all that could refer to it, and what it owns. */
export async function surveySecret(target: SurveyTarget, name: ObjectName): Promise<SecretSurvey> {
  const sweep = startSweep({ ...target, namespace: name.namespace });
  const { index, secret, metadata } = await readOneSecret(sweep, name);
  const unread = await searchReferences(sweep, index, await readKnownKinds(sweep, index, SERVED_KINDS));
  const survey = finish(sweep, [...unread, ...(await readSecretOwners(sweep))]);
  await markExpected(survey.report, sweep);
  return { ...survey, secret, metadata };
}

/** The kinds that say what a running Pod is part of, and how to restart it. */
const POD_OWNERS = WORKLOAD_KINDS.filter((kind) => ![POD, CRON_JOB, REPLICATION_CONTROLLER].includes(kind));

/** One Secret, what makes it, and the containers that have read it. */
export async function surveyContainers(
  target: SurveyTarget,
  name: ObjectName,
): Promise<SecretSurvey & { readonly readings: readonly Reading[] }> {
  const sweep = startSweep({ ...target, namespace: name.namespace });
  const { index, secret, metadata } = await readOneSecret(sweep, name);
  const unread = await readKnownKinds(sweep, index, [POD, ...SECRET_OWNERS, CERTIFICATE]);
  const pods = new Set(sweep.scan.inventory.usesOf(name).map(({ referrer }) => referrer));
  const readings = [...pods].flatMap((pod) => readingsOf(pod, secret));
  if (readings.length > 0) unread.push(...(await readKnownKinds(sweep, index, POD_OWNERS)));
  return { ...finish(sweep, unread), secret, metadata, readings };
}
