import { type Grant, whoCan } from '../access/readers.ts';
import { titleOfOrigin } from '../inventory/origin.ts';
import { rowOf, type SecretRow } from '../inventory/rows.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { troubleOf } from '../kinds/sync.ts';
import { titleOfUser } from '../report/users.ts';
import type { ReportedFinding } from '../scan/report.ts';
import { Survey, type Surveyed } from '../survey/survey.ts';
import { showName } from '../values/names.ts';
import { namedSecrets } from '../values/naming.ts';

export interface Explanation extends SecretRow {
  /** What is wrong with the sync that feeds it. */
  readonly syncTrouble: string | null;
  readonly readers: readonly Grant[];
  readonly findings: readonly ReportedFinding[];
  readonly deletion: {
    /** What could not start again. */
    readonly breaks: readonly string[];
    /** What the garbage collector would delete after it. */
    readonly takes: readonly string[];
    /** What would make it again. */
    readonly restoredBy: string | null;
  };
  readonly notes: readonly string[];
}

export async function explain(of: Surveyed, name: ObjectName): Promise<Explanation> {
  const survey = new Survey({ ...of, namespace: name.namespace });
  const { inventory, report } = survey.scan;
  const secret = await survey.secret(name);
  await survey.known();
  await survey.references();
  await survey.dependentSecrets(secret);
  survey.noteUnread(false);
  survey.scan.finish();
  const { grants, notChecked, notes } = await whoCan(of.cluster, name);

  const row = rowOf(inventory, secret);
  const producers = inventory.producersOf(name);
  const related = new Set([
    `Secret ${row.name}`,
    ...producers.map(({ kind, metadata }) => `${kind.name} ${metadata.name}`),
  ]);
  const isRestored = producers.length > 0 || row.origin.type === 'gitops';
  const unchecked = [...report.notChecked, ...notChecked].map(
    ({ resource = '', message }) => `Could not read ${resource}: ${message}.`,
  );
  return {
    ...row,
    syncTrouble: producers.map(({ sync }) => sync && troubleOf(sync, of.now)).find(Boolean) ?? null,
    readers: grants,
    findings: report.findings.filter(
      (finding) => related.has(`${finding.kind} ${finding.name}`) || finding.cause.includes(namedSecrets([name.name])),
    ),
    deletion: {
      breaks: row.users.filter(({ required }) => required).map((user) => titleOfUser(user, name.namespace)),
      takes: inventory.dependentsOf(secret).map(({ kind, name: dependent }) => `${kind} ${showName(dependent)}`),
      restoredBy: isRestored ? titleOfOrigin(row.origin) : null,
    },
    notes: [...report.notes, ...unchecked, ...notes],
  };
}
