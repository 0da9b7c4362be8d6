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
];

/** Whether a value waits for some tool to decrypt it or fill it in. */
export function hasPlaceholder(value: string): boolean {
  const trimmed = value.trim();
  return EMBEDDED.test(trimmed) || WHOLE.some((pattern) => pattern.test(trimmed));
}

/** A text with each embedded placeholder reduced to a plain variable, so that what is around them can be judged. */
export function withoutPlaceholders(text: string): string {
  return text.replace(new RegExp(EMBEDDED, 'g'), () => '${PLACEHOLDER}');
}
