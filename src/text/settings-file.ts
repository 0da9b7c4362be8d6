import { readFileSync, statSync } from 'node:fs';
import { causeOf, Problem } from './problem.ts';
import { printable } from './words.ts';

const MAX_BYTES = 4 * 1024 * 1024;

/** Reads a policy, a certificate or another small file that a flag names. */
export function readSettings(file: string): Buffer {
  try {
    if (statSync(file).size > MAX_BYTES) throw new Problem('larger than the limit of 4 MiB');
    return readFileSync(file);
  } catch (error) {
    throw new Problem(`cannot read ${printable(file)}: ${causeOf(error)}`);
  }
}
