import { titleOfOrigin } from '../inventory/origin.ts';
import { rowsOf, type SecretRow, totalsOf } from '../inventory/rows.ts';
import type { User } from '../inventory/users.ts';
import { htmlReport } from '../report/html/page.ts';
import { titleOfUser } from '../report/users.ts';
import { ageOf } from '../text/time.ts';
import { clip, count, printable } from '../text/words.ts';
import { auditWith } from './audit-with.ts';
import type { ClusterFlags } from './options.ts';
import { columns, indented, printResult } from './output.ts';
import { printUnchecked } from './report.ts';

export interface InventoryFlags extends ClusterFlags {
  readonly policy?: string;
  readonly namespace?: string;
  readonly format: 'text' | 'json' | 'csv' | 'html';
}

function table(rows: readonly SecretRow[], now: number): string {
  const cells = rows.map(
    ({ namespace, name, origin, type, changedAt: changed, users, possibleUsers, expiresAt, protection }) => [
      namespace,
      name,
      clip(titleOfOrigin({ ...origin, store: undefined }), 48),
      type.replace('kubernetes.io/', ''),
      changed === null ? '?' : ageOf(Date.parse(changed), now),
      `${users.length}${possibleUsers.length > 0 ? ` (+${possibleUsers.length} possible)` : ''}`,
      expiresAt?.slice(0, 10) ?? '-',
      protection ?? '-',
    ],
  );
  const totals = Object.entries(totalsOf(rows)).map(([origin, total]) => [
    origin,
    String(total),
    `${Math.round((100 * total) / rows.length)}%`,
  ]);
  const head = ['NAMESPACE', 'NAME', 'ORIGIN', 'TYPE', 'AGE', 'USERS', 'EXPIRES', 'PROTECTED'];
  return [
    ...columns([head, ...cells]),
    '',
    `${count(rows.length, 'Secret')}. The values are at least as old as AGE says.`,
    ...indented(columns(totals)),
  ].join('\n');
}

/** A spreadsheet runs a cell that starts like a formula, and turns one that looks like a number or a date into one. */
function textCell(value: string): string {
  const guarded = /^[\s=+\-@]|^[\d.e+-]+$/i.test(value) ? `'${value}` : value;
  return /[",]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

function csv(rows: readonly SecretRow[]): string {
  const lines = rows.map(
    ({ namespace, name, origin, type, changedAt: changed, users, possibleUsers, expiresAt, protection }) => {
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
      ];
      return cells.map((cell) => textCell(printable(cell ?? ''))).join(',');
    },
  );
  return ['namespace,name,origin,source,type,changedAt,users,possibleUsers,expiresAt,protection', ...lines].join('\n');
}

export async function run(flags: InventoryFlags): Promise<void> {
  const { inventory, report } = (await auditWith(flags)).scan;
  const rows = rowsOf(inventory);
  const { notChecked, notes } = report;
  if (flags.format === 'json')
    printResult({ format: 'json' }, { secrets: rows, totals: totalsOf(rows), notChecked, notes }, []);
  else if (flags.format === 'html') process.stdout.write(htmlReport('inventory', report, rows));
  else process.stdout.write(`${flags.format === 'csv' ? csv(rows) : table(rows, Date.now())}\n`);
  printUnchecked(report);
  if (flags.format !== 'json') for (const note of notes) process.stderr.write(`secretgate: ${note}\n`);
  if (report.incomplete) process.exitCode = 2;
}
