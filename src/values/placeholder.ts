/** What `check` puts in place of an expression in an unrendered template. */
export const TEMPLATED = '__TEMPLATED__';

/** Unmistakable wherever they stand in a value: SOPS ciphertext, argocd-vault-plugin paths and vals references. */
const EMBEDDED =
  /ENC\[(?:AES256_GCM|PKCS7|GPG),[^[\]]*\]|<path:[^<>#\n]{1,512}#[^<>\n]{1,512}>|\bref\+[a-z0-9]{2,24}:\/\/\S+/;

/** Scripts and configuration files use these for their own ends, so only a whole value counts. */
const WHOLE = [
  /^ENC\[[^[\]]*\]$/,
  /^\$\{[A-Za-z_][\w.]*(?::?[-=?][^{}]*)?\}$/,
  /^\$\([A-Z_][A-Z0-9_]*\)$/,
  /^\$[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$/,
  /^\{\{[^{}\n]*\}\}$/,
  /^op:\/\/[^\n]+$/,
  /^(?:>>)?vault:[\w./-]+#\S+$/,
  /^<[A-Za-z][\w.-]{0,80}(?: *\|[\w {}.|]{1,80})?>$/,
  /^\$ANSIBLE_VAULT;/,
];

/** Variables of any common syntax, which a file may combine with text. */
const VARIABLE = new RegExp(
  String.raw`\$?\$\{\{?[^{}\n]{1,200}\}\}?|\$\([A-Za-z_][\w.-]{0,100}\)|\{\{[^\n]{0,400}?\}\}|<[A-Z][A-Z0-9_]{2,80}>|${TEMPLATED}`,
);
const ANY_PLACEHOLDER = new RegExp(`${EMBEDDED.source}|${VARIABLE.source}`, 'g');

/** Whether a value waits for some tool to decrypt it or fill it in. */
export function hasPlaceholder(value: string): boolean {
  const trimmed = value.trim();
  return EMBEDDED.test(trimmed) || WHOLE.some((pattern) => pattern.test(trimmed));
}

/** Whether a value in a file is, in whole or in part, filled in later. */
export function isComposed(value: string): boolean {
  return hasPlaceholder(value) || VARIABLE.test(value);
}

/** A text with each placeholder reduced to one plain variable, so that what is around them can be judged. */
export function withoutPlaceholders(text: string): string {
  return text.replace(ANY_PLACEHOLDER, () => '${X}');
}

const CONNECTION_STRING =
  /^(?:jdbc:|[a-z][\w+.-]{0,30}:\/\/|[^\s@]{1,300}@tcp\()|^(?:server|host|data source|endpoint|user(?: id)?|dbname|driver|defaultendpointsprotocol)=/i;

/** Whether a stored value still holds a placeholder. A URL or connection string has no other use for `${VAR}`. */
export function isUnresolved(value: string): boolean {
  const line = value.trim();
  return (
    hasPlaceholder(line) ||
    (!line.includes('\n') &&
      CONNECTION_STRING.test(line) &&
      /\$\{[A-Za-z_]\w{0,100}(?::?[-=?][^{}]{0,200})?\}/.test(line))
  );
}
