// The files that lie beside manifests, and are searched as plain text: keys, settings, scripts, and copies of any of these.
import { basename, extname } from 'node:path';
import { matcherOf } from '../text/regex.ts';
import { wordList } from '../text/words.ts';

const KEYS = wordList('pem key crt cer p8 ppk asc jwk jwt token secret htpasswd passwd password kubeconfig ovpn');
const SETTINGS = wordList('yaml yml json env properties conf config cfg cnf ini toml xml hcl tfvars acl ldif sql txt');
const SCRIPTS = wordList('sh bash');
const EXTENSIONS = new Set(['', ...KEYS, ...SETTINGS, ...SCRIPTS]);

/** What a backup, a sample, a template or the file of one environment has after its own name. */
const COPIES = new Set(
  wordList(`bak backup old org orig save disabled dec decrypted plain default sample example dist in tpl tmpl template j2
    local dev development test qa stage staging prod production`),
);

const belongsToProgram = matcherOf({
  /** `src/main/resources/a.properties` */
  java: /(?:^|[/\\])src[/\\](?:main[/\\]resources|test)[/\\]/,
  /** `node_modules/a/b.json`, `testdata/a.pem` */
  notDeployed: /(?:^|[/\\])(?:node_modules|vendor|testdata)[/\\]/,
  /** `locales/en.json` */
  translations: /(?:^|[/\\])(?:locales?|i18n|lang|translations)[/\\]/,
  /** `messages_de.properties` */
  bundle: /\bmessages(?:_\w{1,9})?\.properties$/,
  chartNotes: /\bNOTES\.txt$/,
  /** `package-lock.json`, `values.schema.json` */
  generated: /(?:-lock|\.lock|schema)\.json$/,
});

function hasSearchedName(name: string): boolean {
  const extension = extname(name).slice(1).toLowerCase();
  if (COPIES.has(extension) || /^\d+$/.test(extension)) return hasSearchedName(name.slice(0, -extension.length - 1));
  // A copy may also be called `a.yaml~` or `a.yaml-old`.
  return EXTENSIONS.has(extension.replace(/[-_~].*/, '')) || name.startsWith('.env.');
}

export const isSearchedAsText = (path: string): boolean => hasSearchedName(basename(path)) && !belongsToProgram(path);
