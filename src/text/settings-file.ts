import { readFileSync, statSync } from 'node:fs';
import { causeOf, Problem } from './problem.ts';
import { printable } from './words.ts';
import { decodeText, parseYaml, YamlProblem } from './yaml.ts';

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

export interface Settings {
  /** Undefined when the file holds only comments. */
  readonly value: unknown;
  readonly lineOf: (path: readonly PropertyKey[]) => number;
}

/** Parses a file of one YAML document. A second one would be passed over in silence, so it is refused. */
export function parseSettings(bytes: Uint8Array, file: string): Settings {
  try {
    const { documents, locate } = parseYaml(decodeText(bytes), 'refuse');
    const [first = 0, second] = [...documents.keys()].filter((index) => documents[index] !== null);
    if (second !== undefined) throw new YamlProblem('a second YAML document; merge the two', locate([second]));
    return { value: documents[first] ?? undefined, lineOf: (path) => locate([first, ...path]) };
  } catch (error) {
    if (error instanceof YamlProblem) throw new Problem(`${printable(file)}:${error.line}: ${error.message}`);
    throw error;
  }
}
