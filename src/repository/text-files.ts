// Which of the files that lie beside manifests are searched as plain text: keys, settings, scripts, backups, and all else
// that is not plainly something other.
import { basename, extname } from 'node:path';
import { matcherOf } from '../text/regex.ts';
import { wordList } from '../text/words.ts';
import { isTokenFile } from '../values/user-list.ts';

/** These are full of examples and of talk about credentials. */
const PROSE = wordList('md mdx markdown rst adoc asciidoc tex html htm po pot log patch diff snap');
const PROGRAMS = wordList(`go js mjs cjs jsx ts mts tsx vue svelte py rb java kt scala groovy c h cc cpp hpp cs rs php
  lua pl swift dart ex exs erl proto graphql rego feature css scss less sln dotsettings`);
const ASSETS =
  wordList(`png jpg jpeg gif webp ico svg drawio excalidraw pdf docx xlsx pptx mp3 mp4 mov ttf otf woff woff2 eot
  zip gz tgz xz bz2 zst tar jar war whl deb rpm iso img bin exe dll so wasm db parquet csv tsv map lock sum`);
const NOT_SEARCHED = new Set([...PROSE, ...PROGRAMS, ...ASSETS]);

/** What a backup or a template has after its own name: `.bak`, `.gotmpl` */
const COPY_SUFFIX = /\.(?:bak|old|orig|in|j2|tpl|(?:go)?tmpl)$/;

const isNotDeployed = matcherOf({
  /** `src/main/resources/a.properties` */
  java: /(?:^|[/\\])src[/\\](?:main[/\\]resources|test)[/\\]/,
  /** `node_modules/a/b.json`, `testdata/a.pem` */
  ofProgram: /(?:^|[/\\])(?:node_modules|vendor|testdata)[/\\]/,
  /** `locales/en.json` */
  translations: /(?:^|[/\\])(?:locales?|i18n|lang|translations)[/\\]/,
  /** `messages_de.properties` */
  bundle: /\bmessages(?:_\w{1,9})?\.properties$/,
  /** `LICENSES/notices` */
  licences: /(?:^|[/\\])(?:LICEN[CS]ES?|NOTICES?)(?:[/\\]|\.txt$|$)/,
  /** detect-secrets keeps the fingerprints of its findings in `.secrets.baseline`. */
  baseline: /\.secrets\.baseline$/,
  chartNotes: /\bNOTES\.txt$/,
  /** `package-lock.json`, `values.schema.json` */
  generated: /(?:-lock|\.lock|schema)\.json$/,
});

/** `server.p12`, `http.keytab`, `key.der` */
const KEYSTORE = /(?:\.(?:jks|jceks|bcfks|keystore|p12|pfx|keytab|kdbx|key)|key\.der)$/i;

/** Whether a binary file is named like one that holds private keys. */
export const mayBeKeystore = (path: string): boolean =>
  KEYSTORE.test(path.replace(COPY_SUFFIX, '')) && !/trust[-_]?store/i.test(basename(path));

export function isSearchedAsText(path: string): boolean {
  const extension = extname(basename(path).replace(COPY_SUFFIX, '')).slice(1).toLowerCase();
  return (!NOT_SEARCHED.has(extension) || isTokenFile(path)) && !isNotDeployed(path);
}
