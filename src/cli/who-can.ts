import { whoCan } from '../access/readers.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { renderReaders } from '../report/who-can.ts';
import { Problem } from '../text/problem.ts';
import type { AuditFlags } from './audit.ts';
import { connect } from './connect.ts';
import { printResult } from './output.ts';

export async function run(secret: ObjectName, flags: AuditFlags): Promise<void> {
  const { format, all = false } = flags;
  if (format !== 'text' && format !== 'json') throw new Problem('--who-can prints text or json');
  const readers = await whoCan(await connect(flags), secret);
  printResult({ format }, renderReaders(secret, readers, all));
  if (readers.notChecked.length > 0) process.exitCode = 2;
}
