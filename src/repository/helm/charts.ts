import { basename, dirname, join, resolve, sep } from 'node:path';
import { sequence } from '../../text/regex.ts';
import type { NamedFile } from '../named-file.ts';
import type { Tree } from '../tree.ts';

export const CHART_FILE = 'Chart.yaml';

/** The folders above a file, the innermost first, spelt in the same way as its path. */
export function* foldersAbove(file: string): Generator<string> {
  let folder = dirname(file);
  for (let left = resolve(folder).split(sep).length; left > 1; left--) {
    yield folder;
    folder = join(folder, '..');
  }
}

/** The chart among whose templates a file is, if any. */
export function chartOfTemplate(file: string, has: Tree['has']): string | undefined {
  if (!resolve(file).includes(`${sep}templates${sep}`)) return undefined;
  for (const folder of foldersAbove(file))
    if (basename(resolve(folder)) === 'templates' && has(join(folder, '..', CHART_FILE))) return join(folder, '..');
  return undefined;
}

/** `.Files.Get`, `.Files.Glob` */
const FILES_CALL = /\.Files\.(?:Get\w{0,6}|Glob|Lines)\b/;
/** ` "tls.key"`, ` (printf "%s.pem"` */
const SPELT_PATH = /(?:[ (]{1,4}(?:printf )?"([^"\n]{1,200})")?/;
const LOADS_FILES = sequence([FILES_CALL, SPELT_PATH], 'g');
const PRINTF_VERB = /%[sdv]/g;

export const definesSecret = (template: string): boolean => /^kind: *["']?Secret\b/m.test(template);

/** The files that one document of a template loads. Where a name is worked out, that may be any of the chart's. */
export function filesLoadedBy(template: string, file: string, chart: string): NamedFile[] {
  const paths = [...template.matchAll(LOADS_FILES)].map(([, path]) => path?.replace(PRINTF_VERB, '*'));
  // Inside a range over a Glob, Get takes the paths that this found.
  const spelt = paths.filter((path) => path !== undefined);
  const isInSecret = definesSecret(template) && spelt.length > 0;
  return (spelt.length === 0 && paths.length > 0 ? ['**'] : spelt).map((path) => ({
    path: join(chart, path),
    use: { as: 'text', isInSecret },
    file,
    line: undefined,
    isGuess: true,
  }));
}
