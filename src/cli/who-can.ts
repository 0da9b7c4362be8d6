import { type Grant, titleOfRbac, whoCan } from '../access/readers.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { groupBy } from '../text/groups.ts';
import { Problem } from '../text/problem.ts';
import { qualifiedName } from '../text/words.ts';
import type { AuditFlags } from './audit.ts';
import { connect } from './connect.ts';
import { printResult } from './output.ts';

const EDITS_AND_CREATES = /^(create|edit) (\w+)$/;

/** Three or more kinds as `create workloads`, since an administrator has some twenty ways. */
function shortened(ways: readonly string[]): string {
  const groups = groupBy(ways, (way) => EDITS_AND_CREATES.exec(way)?.[1] ?? way);
  return [...groups].map(([verb, same]) => (same.length > 2 ? `${verb} workloads` : same.join(', '))).join(', ');
}

function section(title: string, grants: readonly Grant[]): string[] {
  const entry = ({ subject, ways, binding, role }: Grant): string =>
    `  ${titleOfRbac(subject)}: ${shortened(ways)}\n      by ${titleOfRbac(binding)} to ${titleOfRbac(role)}`;
  return grants.length === 0 ? [] : [title, ...grants.map(entry)];
}

export async function run(secret: ObjectName, flags: AuditFlags): Promise<void> {
  const { format } = flags;
  if (format !== 'text' && format !== 'json') throw new Problem('--who-can prints text or json');
  const { grants, notChecked, notes } = await whoCan(await connect(flags), secret);
  const shown = grants.filter(({ builtIn }) => !builtIn || flags.all);
  const folded = new Set(grants.filter((grant) => !shown.includes(grant)).map(({ subject }) => titleOfRbac(subject)));
  printResult({ format }, { secret, grants, notChecked, notes }, [
    `Who can read Secret ${qualifiedName(secret)} through RBAC:`,
    ...section(
      'Directly',
      shown.filter(({ direct }) => direct),
    ),
    ...section(
      'By way of a Pod, another identity or a new grant',
      shown.filter(({ direct }) => !direct),
    ),
    ...(folded.size > 0 ? [`And ${folded.size} of Kubernetes' own accounts, which --all lists.`] : []),
    ...notes,
    ...notChecked.map(
      ({ resource = '', message }) => `Not checked, so the list is incomplete: ${resource}: ${message}`,
    ),
  ]);
  if (notChecked.length > 0) process.exitCode = 2;
}
