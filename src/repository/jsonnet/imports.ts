import { dirname, join } from 'node:path';
import { sequence } from '../../text/regex.ts';
import { suggestsCredential } from '../../values/credential-name.ts';
import type { NamedFile } from '../named-file.ts';

/** `password: std.base64(`, `'tls.key': ` */
const FIELD = /(?:\b([\w.-]{1,80})["']?:{1,3} ?(?:std\.base64\()?)?/;
/** `importstr 'init.sh'`, `import "settings.json"` */
const IMPORT = /\bimport(?:str|bin)? {0,8}\(?["']([^"'\n*]{1,300})["']/;
const FIELD_AND_IMPORT = sequence([FIELD, IMPORT], 'g');
const JSONNET = /\.(?:json|libson)net$/;
/** `kind: 'Secret'`, `secret.new(` */
const MAKES_SECRET = /\bkind["']?: ?["']Secret["']|\b[sS]ecret(?:\.new)?\(/;

/** The files besides Jsonnet that a file takes in. */
export function filesImportedBy(file: string, source: string): NamedFile[] {
  if (!source.includes('import')) return [];
  const makesSecret = MAKES_SECRET.test(source);
  return [...source.matchAll(FIELD_AND_IMPORT)].flatMap(([, key, path = '']) => {
    if (JSONNET.test(path)) return [];
    const isInSecret = makesSecret && key !== undefined && suggestsCredential(key);
    const use = { as: 'text', isInSecret, key } as const;
    return { path: join(dirname(file), path), use, file, line: undefined, isGuess: true };
  });
}
