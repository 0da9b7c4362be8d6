import type { InventoriedSecret } from '../../inventory/inventoried-secret.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { markedCopiesAmong } from '../../inventory/marked-copies.ts';
import { shortTitleOfOrigin } from '../../inventory/origin-title.ts';
import type { SecretRow } from '../../inventory/rows.ts';
import { originOfProduct } from '../../inventory/users.ts';
import type { ObjectName } from '../../kinds/metadata.ts';
import { SECRET } from '../../kinds/secret.ts';
import { exceptionCommandOf, fullCauseOf } from '../../policy/wording.ts';
import { EXPIRY_NOTICE } from '../../rules/tls-expiring.ts';
import type { ReportedFinding, Threshold } from '../../scan/report.ts';
import { triageOf } from '../../scan/triage.ts';
import { secretRowOf, type Survey } from '../../survey/survey.ts';
import { addTo, groupBy } from '../../text/groups.ts';
import { dayOf } from '../../text/time.ts';
import { qualifiedName } from '../../text/words.ts';
import { showName, WITHHELD } from '../../values/names.ts';
import { showObjectName } from '../../values/naming.ts';
import { urgentFirst } from '../entries.ts';
import { titleOfUser, wordingOfUses } from '../users.ts';
import { dayIn, objectOf, WHY_EXPECTED } from '../wording.ts';
import {
  type PageData,
  type PageFinding,
  type PageSecret,
  type PageStatus,
  type PageUser,
  STATUSES,
} from './app/page-data.ts';

const titleOfStore = (source: string): string => source.replace('/', ' ');

function expiryOf({ expiresAt }: InventoriedSecret, now: number): PageSecret['expiry'] {
  if (expiresAt === undefined) return undefined;
  const ifValid = expiresAt - now < EXPIRY_NOTICE ? 'soon' : 'later';
  return { day: dayOf(expiresAt), state: expiresAt <= now ? 'expired' : ifValid };
}

function usersIn({ namespace, users, possibleUsers, foundBy }: SecretRow): PageUser[] {
  return [
    ...[...users, ...possibleUsers].map((user) => ({
      title: titleOfUser(user, namespace),
      how: wordingOfUses(user),
      isSure: user.sure,
    })),
    ...(foundBy === null ? [] : [{ title: 'A program', how: `finds it by ${foundBy}`, isSure: false }]),
  ];
}

/** By a Secret's real name, its id in the page. Two withheld names look alike, so each gets a number. */
function idFinder(secrets: readonly InventoriedSecret[]): (secret: ObjectName) => string {
  const withheld = secrets.filter(({ name }) => showName(name) === WITHHELD);
  const numbers = new Map(withheld.map((secret, index) => [qualifiedName(secret), ` ${index + 1}`]));
  return (secret) => showObjectName(secret) + (numbers.get(qualifiedName(secret)) ?? '');
}

const distinct = (apps: readonly (string | undefined)[]): string[] =>
  [...new Set(apps)].filter((app) => app !== undefined);

/** Its own app, and those of what makes it or surely uses it. */
function appsOfSecret(inventory: Inventory, secret: InventoriedSecret): string[] {
  const referrers = inventory.usesOf(secret).filter(({ reference }) => !reference.possible);
  const uids = [secret.uid, ...referrers.map(({ referrer }) => referrer.metadata.uid)];
  return distinct(uids.map((uid) => inventory.appOf(uid)));
}

function pageSecretsOf(survey: Survey, idOf: (secret: ObjectName) => string): PageSecret[] {
  const { inventory, target } = survey;
  const secrets = inventory.index.all();
  const sourcesOf = markedCopiesAmong(secrets);
  const copiesOf = new Map<string, string[]>();
  for (const [copy, sources] of sourcesOf) for (const source of sources) addTo(copiesOf, idOf(source), idOf(copy));
  return secrets.map((secret) => {
    const row = secretRowOf(survey, secret);
    const producers = inventory.producersOf(secret);
    return {
      id: idOf(secret),
      namespace: row.namespace,
      name: row.name,
      type: row.type,
      origin: row.origin.type,
      stores: [...new Set(producers.flatMap(({ sources = [] }) => sources))].map(titleOfStore),
      producers: (producers.length > 0 ? producers.map(originOfProduct) : [row.origin]).map(shortTitleOfOrigin),
      apps: appsOfSecret(inventory, secret),
      keys: row.keys,
      changed: dayIn(row.changedAt),
      expiry: expiryOf(secret, target.now),
      protection: row.protection ?? undefined,
      ...row.requirements,
      sources: (sourcesOf.get(secret) ?? []).map(idOf),
      copies: copiesOf.get(idOf(secret)) ?? [],
      users: usersIn(row),
    };
  });
}

function excuseOf({ allowlisted, expected }: ReportedFinding): string | undefined {
  if (allowlisted !== undefined) return `Allowlisted: ${allowlisted}`;
  return expected && `Expected, as one of the ${WHY_EXPECTED[expected]}.`;
}

function pageFindingsOf(
  { report, inventory }: Survey,
  idOf: (secret: ObjectName) => string,
  failOn: Threshold,
): PageFinding[] {
  const statusOf = (finding: ReportedFinding): PageStatus =>
    finding.allowlisted === undefined ? triageOf(finding, failOn) : 'allowlisted';
  const byStatus = groupBy(urgentFirst([...report.findings, ...report.allowlisted]), statusOf);
  return STATUSES.flatMap((status) =>
    (byStatus.get(status) ?? []).map((finding) => {
      const { rule, kind, namespace, object, absent, offer } = finding;
      const secrets = finding.secrets.flatMap((name) => inventory.secret({ namespace, name }) ?? []);
      const shared = kind === SECRET.name ? secrets.flatMap((secret) => appsOfSecret(inventory, secret)) : [];
      const exemption = offer ? ' Its team may exempt it with the SecretException that this prints:' : '';
      return {
        status,
        rule,
        namespace,
        apps: distinct([inventory.appOf(object?.uid), ...shared]),
        object: objectOf(finding),
        absent: absent && showObjectName(absent),
        cause: fullCauseOf(finding),
        fix: status === 'allowlisted' ? '' : finding.fix + exemption,
        command: offer && exceptionCommandOf(finding, offer.maxDays),
        excuse: excuseOf(finding),
        secrets: secrets.map(idOf),
      };
    }),
  );
}

export function pageDataOf(command: PageData['command'], survey: Survey, failOn: Threshold): PageData {
  const idOf = idFinder(survey.inventory.index.all());
  return {
    command,
    isPartial: survey.report.incomplete || survey.unread.some(({ judgedKind }) => judgedKind),
    findings: pageFindingsOf(survey, idOf, failOn),
    secrets: pageSecretsOf(survey, idOf),
  };
}
