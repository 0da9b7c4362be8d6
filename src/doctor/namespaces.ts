import type { Cluster } from '../cluster/client.ts';
import { readDeletionPolicy, selectorsOf } from '../cluster/deletion-policies.ts';
import { itemsOf, WITHOUT_CONTENTS } from '../cluster/list.ts';
import { NAMESPACES } from '../cluster/namespaces.ts';
import { pathTo } from '../cluster/paths.ts';
import { reachOf } from '../cluster/webhook-configurations.ts';
import { type Selectors, selects, selectsEverything } from '../kinds/label-selector.ts';
import { type Metadata, metadataSchema } from '../kinds/metadata.ts';
import { NAMESPACE } from '../kinds/namespace.ts';
import { parseAs } from '../kinds/shape.ts';
import { keepsProtectedSecrets } from '../policy/policy.ts';
import type { Diagnosis } from '../report/doctor.ts';
import { protectedSecret } from '../rules/protected-secret.ts';
import { readInstalledPolicy } from '../survey/installed.ts';
import { fieldsAt } from '../text/fields.ts';
import { groupBy } from '../text/groups.ts';
import { showName } from '../values/names.ts';
import { named } from '../values/naming.ts';
import { diagnoses } from './diagnosis.ts';
import { type Installation, renderedEntries } from './installation.ts';

const { ok, warn } = diagnoses('namespaces');

const MAX_NAMESPACES_NAMED = 20;

const UNDO_THE_EDIT =
  'Delete both configurations, and upgrade the chart. On AKS, first set webhookAnnotations to {admissions.enforcer/disabled: "true"}. On GKE Autopilot it cannot be undone.';

const reaches = (selectors: readonly Selectors[], { labels }: Metadata): boolean =>
  selectors.every(({ namespaceSelector }) => selects(namespaceSelector, labels));

async function namespacesLeftOut(cluster: Cluster, entries: readonly Selectors[]): Promise<Metadata[]> {
  const leftOut: Metadata[] = [];
  for await (const item of itemsOf(cluster, pathTo(NAMESPACES), WITHOUT_CONTENTS)) {
    const namespace = parseAs(metadataSchema, fieldsAt(item, 'metadata'), NAMESPACE.name);
    if (!reaches(entries, namespace)) leftOut.push(namespace);
  }
  return leftOut;
}

const namedAll = (namespaces: readonly Metadata[]): string =>
  named(
    'namespace',
    namespaces.map(({ name }) => name),
    showName,
    MAX_NAMESPACES_NAMED,
  );

/** Which namespaces the live configurations leave out, by whose doing, and whether the deletion policy still covers them. */
export async function checkNamespaces(
  cluster: Cluster,
  { validating, mutating, service }: Installation,
): Promise<Diagnosis[]> {
  const entries = reachOf([...validating.webhooks, ...mutating.webhooks]);
  const objects = entries.every(({ objectSelector }) => selectsEverything(objectSelector))
    ? ''
    : ', but an objectSelector leaves Secrets out by their labels';
  const narrows = !entries.every(({ namespaceSelector }) => selectsEverything(namespaceSelector));
  const leftOut = narrows ? await namespacesLeftOut(cluster, entries) : [];
  if (leftOut.length === 0) return [ok(`the webhook is asked about every namespace${objects}`)];

  const deletionPolicy = await readDeletionPolicy(cluster, validating.metadata.name);
  const policy = await readInstalledPolicy(cluster, service);
  const exempt = policy.entries.some(({ rules }) => rules.includes(protectedSecret.id))
    ? ', but for what the allowlist exempts'
    : '';
  const rendered = renderedEntries(validating);
  const isChosen = (namespace: Metadata): boolean => rendered !== undefined && !reaches(reachOf(rendered), namespace);
  const isGuarded = (namespace: Metadata): boolean =>
    deletionPolicy !== undefined &&
    reaches(selectorsOf(deletionPolicy), namespace) &&
    keepsProtectedSecrets(policy, namespace.name);
  const groups = groupBy(leftOut, (namespace) => JSON.stringify([isChosen(namespace), isGuarded(namespace)]));
  return [...groups.values()].map((same) => {
    const rest = same.every(isGuarded)
      ? `There, only the deletion policy applies: it keeps protected Secrets and sealing keys${exempt}`
      : 'There, nothing is judged, and nothing keeps a protected Secret or a sealing key';
    if (same.every(isChosen)) return ok(`the chart's namespaceSelector leaves out ${namedAll(same)}. ${rest}`);
    return rendered
      ? warn(`an edit of the namespaceSelector leaves out ${namedAll(same)}. ${rest}`, UNDO_THE_EDIT)
      : warn(
          `the namespaceSelector leaves out ${namedAll(same)}. ${rest}`,
          `If that is not your choice: ${UNDO_THE_EDIT}`,
        );
  });
}
