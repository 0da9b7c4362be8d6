// A helmfile is a template too, and often no YAML until it is rendered. So the files that it names are sought in its text.
import { dirname, join } from 'node:path';
import type { FileUse, NamedFile } from '../named-file.ts';
import type { Tree } from '../tree.ts';
import { foldersAbove } from './charts.ts';
import { ACTION } from './templates.ts';

const USUAL_NAMES = ['helmfile.yaml', 'helmfile.yaml.gotmpl'];

/** `helmfile.yaml`, `helmfile-prod.yaml.gotmpl`, `helmfile.d/10-db.yaml` */
const HELMFILE_PATH = /(?:^|[/\\])helmfile(?:\.d[/\\])?[^/\\]{1,255}$/;
/** `releases:`, `environments:` */
const OWN_SECTION = /^(?:releases|environments|helmfiles):/m;
/** `  chart: shop`, `  - values:` */
const OWN_FIELD = /^[ -]{1,20}(?:chart|values|secrets|path):/m;

export function isHelmfile(file: string, source: string): boolean {
  // A workflow that runs helmfile is often named after it.
  if (/^jobs:/m.test(source)) return false;
  return HELMFILE_PATH.test(file) || (OWN_SECTION.test(source) && OWN_FIELD.test(source));
}

/** `values/shop.yaml.gotmpl`, `../envs/*.json`, `tls.key` */
const FILE_PATH = /(?<![\w./*:@-])[\w./*@-]{1,300}\.[a-z]\w{1,9}(?![\w./-])/g;
/** `shop.yaml`, `shop.gotmpl` */
const VALUES_EXTENSION = /\.(?:ya?ml|json|gotmpl)$/;
/** `readFile "tls.key"` */
const READ_FILE = /\breadFile "([^"\n]{1,300})"/g;
const COMMENT_LINE = /^ *#.*/gm;

/** A path in a base is relative to the helmfile that takes that in. */
function foldersOfPaths(file: string, has: Tree['has']): string[] {
  const main = [...foldersAbove(file)].find((folder) => USUAL_NAMES.some((name) => has(join(folder, name))));
  return [...new Set([dirname(file), main ?? dirname(file)])];
}

/** The files that a values template reads in as text. */
export function filesReadBy(file: string, source: string, has: Tree['has']): NamedFile[] {
  const use = { as: 'text', isInSecret: false } as const;
  return [...source.matchAll(READ_FILE)].flatMap(([, path = '']) =>
    foldersOfPaths(file, has).map((folder) => ({
      path: join(folder, path),
      use,
      file,
      line: undefined,
      isGuess: true,
    })),
  );
}

/** What is not YAML is searched as text: values in HCL, a file that is `set`, or a hook's script. */
const useOf = (path: string): FileUse =>
  VALUES_EXTENSION.test(path) ? { as: 'Helm values' } : { as: 'text', isInSecret: false };

/** The files that a helmfile may name, in any environment. */
export function filesNamedBy(file: string, source: string, has: Tree['has']): NamedFile[] {
  const text = source.replace(COMMENT_LINE, '');
  const inActions = [...text.matchAll(ACTION)].map(([action]) => action.replaceAll('%s', '*'));
  const paths = [text.replace(ACTION, '*').replace(/\*+/g, '*'), ...inActions].join('\n').match(FILE_PATH) ?? [];
  return foldersOfPaths(file, has).flatMap((folder) =>
    [...new Set(paths)].map((path) => ({
      path: join(folder, path),
      use: useOf(path),
      file,
      line: undefined,
      isGuess: true,
    })),
  );
}
