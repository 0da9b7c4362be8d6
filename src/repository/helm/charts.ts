import { basename, dirname, join, resolve, sep } from 'node:path';
import { sequence } from '../../text/regex.ts';
import type { NamedFile } from '../named-file.ts';
import { kindsIn } from '../secret-makers.ts';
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
/** The key that gets the file as its value: `  password: {{ ` */
const KEY_BEFORE = /(?:^ {1,80}([\w.-]{1,253}): ["']?\{\{-? ?\$?)?/;
const LOADS_FILES = sequence([KEY_BEFORE, FILES_CALL, SPELT_PATH], 'gm');
const PRINTF_VERB = /%[sdv]/g;

/** The files that one document of a template loads. Where a name is worked out, that may be any of the chart's. */
export function filesLoadedBy(template: string, file: string, chart: string): NamedFile[] {
  const loads = [...template.matchAll(LOADS_FILES)];
  // Inside a range over a Glob, Get takes the paths that this found.
  const spelt = loads.flatMap(([, key, path]) =>
    path === undefined ? [] : { key, path: path.replace(PRINTF_VERB, '*') },
  );
  const isInSecret = kindsIn(template).includes('Secret') && spelt.length > 0;
  return (spelt.length === 0 && loads.length > 0 ? [{ key: undefined, path: '**' }] : spelt).map(({ key, path }) => ({
    path: join(chart, path),
    use: { as: 'text', isInSecret, key },
    file,
    line: undefined,
    isGuess: true,
  }));
}
