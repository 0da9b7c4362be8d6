import { nameOfOrigin, shortTitleOfOrigin, titleOfObject, titleOfOrigin } from '../inventory/origin-title.ts';
import { isProduct, type Origin } from '../inventory/origin.ts';
import { type SecretRow, standingsOf, totalsOf } from '../inventory/rows.ts';
import type { User } from '../inventory/users.ts';
import { Report } from '../scan/report.ts';
import { ageOf } from '../text/time.ts';
import { clip, count, printable, qualifiedName } from '../text/words.ts';
import { columns, indented } from './layout.ts';
import { jsonOfPolicy, usingPolicy } from './policy.ts';
import { titleOfUser } from './users.ts';
import { dayIn } from './wording.ts';

const ORIGIN_WIDTH = 48;

/** The totals, and why each Secret that falls short does. */
function standingLines(rows: readonly SecretRow[]): string[] {
  const standings = standingsOf(rows);
  if (!standings) return [];
  const lacking = (['not met', 'not proved'] as const).flatMap((standing) =>
    rows.flatMap((row) =>
      row.requirements?.standing === standing ? [[standing, qualifiedName(row), row.requirements.reason]] : [],
    ),
  );
  const totals = Object.entries(standings).map(([standing, total]) => `${total} ${standing}`);
  return ['', `Requirements: ${totals.join(', ')}.`, ...indented(columns(lacking)), ''];
}

export function inventoryText(rows: readonly SecretRow[], { policy }: Report, now: number): string {
  const standings = standingLines(rows);
  const ifRequired = (cell: string): string[] => (standings.length > 0 ? [cell] : []);
  const cells = rows.map((row) => [
    row.namespace,
    row.name,
    clip(shortTitleOfOrigin(row.origin), ORIGIN_WIDTH),
    row.type.replace('kubernetes.io/', ''),
    row.changedAt === null ? '?' : ageOf(Date.parse(row.changedAt), now),
    `${row.users.length}${row.possibleUsers.length > 0 ? ` (+${row.possibleUsers.length} possible)` : ''}`,
    dayIn(row.expiresAt) ?? '-',
    row.protection ?? '-',
    ...ifRequired(row.requirements?.standing ?? '-'),
  ]);
  const totals = Object.entries(totalsOf(rows)).map(([origin, total]) => [
    origin,
    String(total),
    `${Math.round((100 * total) / rows.length)}%`,
  ]);
  const head = [
    'NAMESPACE',
    'NAME',
    'ORIGIN',
    'TYPE',
    'AGE',
    'USERS',
    'EXPIRES',
    'PROTECTED',
    ...ifRequired('REQUIREMENTS'),
  ];
  return [
    ...columns([head, ...cells]),
    '',
    `${count(rows.length, 'Secret')}. The values are at least as old as AGE says.`,
    ...indented(columns(totals)),
    ...standings,
    usingPolicy(policy),
  ].join('\n');
}

/** A spreadsheet would run it: `=SUM(A1)`, `@x` */
const FORMULA = /^[\s=+\-@]/;

/** A spreadsheet would turn it into a number or a date: `1e5`, `2027-01` */
const NUMERIC = /^[\d.e+-]+$/i;

/** Where the separator is a semicolon, a cell starts after each, whatever the quotes: `;=A1`, `; "@x` */
const FORMULA_AFTER_SEMICOLON = /;(?=[\s"]*[=+\-@])/g;

function textCell(value: string): string {
  const start = FORMULA.test(value) || NUMERIC.test(value) ? "'" : '';
  const guarded = start + value.replace(FORMULA_AFTER_SEMICOLON, ";'");
  return /[",;]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

export function inventoryCsv(rows: readonly SecretRow[]): string {
  const lines = rows.map(
    ({
      namespace,
      name,
      origin,
      type,
      changedAt: changed,
      users,
      possibleUsers,
      expiresAt,
      protection,
      requirements,
    }) => {
      const titles = (list: readonly User[]): string => list.map((user) => titleOfUser(user, namespace)).join('; ');
      const cells = [
        namespace,
        name,
        origin.type,
        titleOfOrigin(origin),
        type,
        changed,
        titles(users),
        titles(possibleUsers),
        expiresAt,
        protection,
        requirements?.standing,
        requirements?.reason,
      ];
      return cells.map((cell) => textCell(printable(cell ?? ''))).join(',');
    },
  );
  return [
    'namespace,name,origin,source,type,changedAt,users,possibleUsers,expiresAt,protection,requirements,reason',
    ...lines,
  ].join('\n');
}

export function jsonOfOrigin(origin: Origin): object {
  return {
    type: origin.type,
    source: origin.type === 'gitops' ? origin.source : undefined,
    name: nameOfOrigin(origin),
    store: isProduct(origin) && origin.store ? titleOfObject(origin.store) : undefined,
  };
}

export function jsonOfRow(row: SecretRow): object {
  return { ...row, origin: jsonOfOrigin(row.origin) };
}

export function inventoryJson(rows: readonly SecretRow[], { notChecked, notes, policy }: Report): string {
  const document = {
    secrets: rows.map(jsonOfRow),
    totals: totalsOf(rows),
    requirements: standingsOf(rows) ?? null,
    notChecked,
    notes,
    policy: jsonOfPolicy(policy),
  };
  return JSON.stringify(document, null, 2);
}
