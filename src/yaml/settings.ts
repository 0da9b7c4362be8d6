import { decodeText } from '../text/lines.ts';
import { Problem } from '../text/problem.ts';
import { printable } from '../text/words.ts';
import { parseYaml, type YamlDocument, YamlProblem } from './parse.ts';
import { documentTexts } from './stream.ts';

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
