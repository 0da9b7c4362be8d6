import { dirname, join } from 'node:path';
import type { NamedFile } from '../named-file.ts';

/** `importstr 'init.sh'`, `import "settings.json"` */
const IMPORT = /\bimport(?:str|bin)? {0,8}\(?["']([^"'\n*]{1,300})["']/g;
const JSONNET = /\.(?:json|libson)net$/;

/** The files besides Jsonnet that a file takes in. */
export function filesImportedBy(file: string, source: string): NamedFile[] {
  const paths = [...source.matchAll(IMPORT)].map(([, path = '']) => path).filter((path) => !JSONNET.test(path));
  const use = { as: 'text', isInSecret: false } as const;
  return paths.map((path) => ({ path: join(dirname(file), path), use, file, line: undefined, isGuess: true }));
}
