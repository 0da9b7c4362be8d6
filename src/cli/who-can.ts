import { type Grant, whoCan } from '../inventory/readers.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { Problem } from '../text/problem.ts';
import { qualifiedName } from '../text/words.ts';
import type { AuditFlags } from './audit.ts';
import { connect } from './connect.ts';
import { printResult } from './output.ts';

const title = ({ kind, namespace = '', name }: Grant['subject']): string =>
  `${kind} ${qualifiedName({ namespace, name })}`;

export async function run(secret: ObjectName, flags: AuditFlags): Promise<void> {
  const { format } = flags;
  if (format !== 'text' && format !== 'json') throw new Problem('--who-can prints text or json');
  const { grants, notChecked } = await whoCan(await connect(flags), secret);
  printResult({ format }, { secret, grants, notChecked }, [
    `Who can read Secret ${qualifiedName(secret)} through RBAC:`,
    ...grants
      .map(
        ({ subject, ways, binding, role }) =>
          `  ${title(subject)}: ${ways.join(', ')}\n      by ${title(binding)} to ${title(role)}`,
      )
      .sort(),
    ...notChecked.map(
      ({ resource = '', message }) => `Not checked, so the list is incomplete: ${resource}: ${message}`,
    ),
  ]);
  if (notChecked.length > 0) process.exitCode = 2;
}
