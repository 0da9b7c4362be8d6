// npm run bench [-- SECTION...]. Linux only: it pins cores with taskset and reads /proc.
import { cpus } from 'node:os';
import { provide } from '../test/harness/programs.ts';
import { audit, check, startup } from './commands.ts';
import { delays } from './delays.ts';
import { history } from './history.ts';
import { memory, soak } from './memory.ts';
import { scanner } from './scanner.ts';
import { denial, throughput } from './throughput.ts';
import { values } from './values.ts';
import { writes } from './writes.ts';

const SECTIONS: Record<string, () => Promise<void>> = {
  throughput,
  denial,
  writes,
  memory,
  delays,
  startup,
  check,
  scanner,
  history,
  audit,
  values,
  soak,
};
const chosen =
  process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS).filter((name) => name !== 'soak');
if (!chosen.every((name) => name in SECTIONS)) throw new Error(`The sections are: ${Object.keys(SECTIONS).join(', ')}`);

for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
provide();
console.log(`${cpus().length} cores of ${cpus()[0]?.model}. Medians over rounds, with the lowest and highest.`);
for (const name of chosen) await SECTIONS[name]();
process.exit();
