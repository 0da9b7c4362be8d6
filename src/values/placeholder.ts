import { either, matcherOf } from '../text/regex.ts';

/** What `check` puts in place of an expression in an unrendered template. */
export const TEMPLATED = '__TEMPLATED__';

/** The same for an expression that falls back on a literal. That is in hex, so that it cannot upset the YAML around it. */
export const templatedOr = (literal: string): string => `${TEMPLATED}${Buffer.from(literal).toString('hex')}__`;

/** Placeholders that are unmistakable wherever they stand in a value. */
const UNMISTAKABLE = {
  /** `ENC[AES256_GCM,data:abc,type:str]`, `ENC[PKCS7,abc]` */
  ciphertext: /ENC\[(?:AES256_GCM|PKCS7|GPG),[^[\]]*\]/,
  /** `<path:kv/data/db#password>` */
  argocdVaultPlugin: /<path:[^<>#\n]{1,512}#[^<>\n]{1,512}>/,
  /** `ref+vault://kv/db#password` */
  vals: /\bref\+[a-z0-9]{2,24}:\/\/\S+/,
};

/** Scripts and configuration files use these for their own ends, so they count only if the value is nothing else. */
const isOnlyPlaceholder = matcherOf({
  /** `ENC[abc]` */
  ciphertext: /^ENC\[[^[\]]*\]$/,
  /** `${DB_PASSWORD}`, `${DB_PASSWORD:-none}` */
  bracedVariable: /^\$\{[A-Za-z_][\w.]*(?::?[-=?][^{}]*)?\}$/,
  /** `$(DB_PASSWORD)` */
  kubernetesVariable: /^\$\([A-Z_][A-Z0-9_]*\)$/,
  /** `$DB_PASSWORD` */
  bareVariable: /^\$[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$/,
  /** `{{ .password }}` */
  template: /^\{\{[^{}\n]*\}\}$/,
  /** `op://shop/db/password` */
  onePassword: /^op:\/\/[^\n]+$/,
  /** `vault:kv/data/db#password` */
  bankVaults: /^(?:>>)?vault:[\w./-]+#\S+$/,
  /** `<password>`, `<password | base64encode>` */
  angleBrackets: /^<[A-Za-z][\w.-]{0,80}(?: *\|[\w {}.|]{1,80})?>$/,
  /** `$ANSIBLE_VAULT;1.1;AES256` */
  ansibleVault: /^\$ANSIBLE_VAULT;/,
});

/** Variables of any common syntax, which a file may combine with text. */
const VARIABLES = {
  /** `${HOST}`, `$${HOST}`, `${{ secrets.HOST }}` */
  braces: /\$?\$\{\{?[^{}\n]{1,200}\}\}?/,
  /** `$(HOST)` */
  parentheses: /\$\([A-Za-z_][\w.-]{0,100}\)/,
  /** `{{ .Values.host }}` */
  template: /\{\{[^\n]{0,400}?\}\}/,
  /** `<HOST>` */
  angleBrackets: /<[A-Z][A-Z0-9_]{2,80}>/,
  /** `<secret:db_host>`, `<secret:db_host|base64>` */
  argocdSecretReplacer: /<secret:[\w.|-]{1,200}>/,
  /** `%%env_HOST%%` */
  percents: /%%[A-Za-z]\w{0,100}%%/,
  /** With no literal to fall back on: `(@= data.values.host @)` */
  ytt: /\(@-?= [^"'\n]{1,400}?@\)/,
  /** With no literal but the name of a file or a variable: `<%= File.read("/etc/host").strip %>`, `<%= ENV['HOST'] %>` */
  erb: /<%= [\w.:]{1,80}(?:[([]["'][\w./-]{1,200}["'][)\]])?[^"'\n%]{0,200}%>/,
  templated: new RegExp(TEMPLATED),
};

/** How a shell's variable or command starts: `${`, `$(` */
export const EXPANSION = /\$[{(]/;

const ANY_UNMISTAKABLE = either(Object.values(UNMISTAKABLE));
const ANY_VARIABLE = either(Object.values(VARIABLES));
const ANY_PLACEHOLDER = either([ANY_UNMISTAKABLE, ANY_VARIABLE], 'g');

/** Whether a value waits for some tool to decrypt it or fill it in. */
export function hasPlaceholder(value: string): boolean {
  const trimmed = value.trim();
  return ANY_UNMISTAKABLE.test(trimmed) || isOnlyPlaceholder(trimmed);
}

/** Whether a value in a file is, in whole or in part, filled in later. */
export function isComposed(value: string): boolean {
  return hasPlaceholder(value) || ANY_VARIABLE.test(value);
}

/** A text with each placeholder reduced to one plain variable, so that what is around them can be judged. */
export function withoutPlaceholders(text: string): string {
  return text.replace(ANY_PLACEHOLDER, () => '${X}');
}

const isConnectionString = matcherOf({
  /** `postgres://db`, `jdbc:mysql:` */
  url: /^(?:jdbc:|[a-z][\w+.-]{0,30}:\/\/)/i,
  /** `app@tcp(db:3306)/shop` */
  goDsn: /^[^\s@]{1,300}@tcp\(/i,
  /** `Server=db;`, `host=db port=5432` */
  startsWithHost: /^(?:server|host|data source|endpoint)=/i,
  /** `User ID=app;`, `DefaultEndpointsProtocol=https;` */
  startsWithOption: /^(?:user(?: id)?|dbname|driver|defaultendpointsprotocol)=/i,
});

/** `${DB_PASSWORD}`, `${DB_PORT:-5432}` */
const SHELL_VARIABLE = /\$\{[A-Za-z_]\w{0,100}(?::?[-=?][^{}]{0,200})?\}/;

/** Whether a stored value still holds a placeholder. A URL or connection string has no other use for `${VAR}`. */
export function isUnresolved(value: string): boolean {
  const text = value.trim();
  if (hasPlaceholder(text)) return true;
  return !text.includes('\n') && isConnectionString(text) && SHELL_VARIABLE.test(text);
}
