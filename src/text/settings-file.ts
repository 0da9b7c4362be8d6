import { readFileSync, statSync } from 'node:fs';
import { decodeText } from './lines.ts';
import { causeOf, Problem } from './problem.ts';
import { printable } from './words.ts';
import { documentTexts } from './yaml-stream.ts';
import { parseYaml, type YamlDocument, YamlProblem } from './yaml.ts';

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

/** Parses a file of one YAML document, which is undefined if there are only comments. A second one would be passed over in silence, so it is refused. */
export function parseSettings(bytes: Uint8Array, file: string): YamlDocument {
  try {
    const texts = [...documentTexts(decodeText(bytes))];
    const [first, second] = texts
      .flatMap(({ text, firstLine }) => parseYaml(text, firstLine))
      .filter(({ value }) => value !== null);
    if (second) throw new YamlProblem('a second YAML document; merge the two', second.lineOf([]));
    if (first?.firstRepeat !== undefined)
      throw new YamlProblem('not valid YAML: duplicated mapping key', first.firstRepeat);
    return first ?? { value: undefined, lineOf: () => 1 };
  } catch (error) {
    if (error instanceof YamlProblem) throw new Problem(`${printable(file)}:${error.line}: ${error.message}`);
    throw error;
  }
}
