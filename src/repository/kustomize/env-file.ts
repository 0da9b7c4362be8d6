// KEY=VALUE, as a generator's literals and env files have it.
import { countLineBreaks, decodeText } from '../../text/lines.ts';
import { Problem } from '../../text/problem.ts';
import { either, matcherOf, sequence } from '../../text/regex.ts';
import { unquoted } from '../../text/words.ts';

const MAX_LINES = 100_000;

export interface GeneratedEntry {
  readonly key: string;
  readonly value: string | Buffer;
  readonly line: number | undefined;
}

/** `PASSWORD=sesame`, `export PASSWORD = sesame` */
const KEY_AND_VALUE = /^\s*(?:export +)?([-\w.]+)\s*=(.*)$/s;

/** SOPS keeps its own records among the variables of a file that it has encrypted. */
const isSopsRecord = matcherOf({
  /** `sops_age__list_0__map_recipient` */
  recipient: /^sops_(?:age|pgp|kms|gcp_kms|azure_kv|hc_vault|key_groups)__/,
  /** `sops_mac`, `sops_version` */
  stamp: /^sops_(?:mac|version|lastmodified)$/,
  /** `sops_unencrypted_suffix` */
  option: /^sops_\w*crypted_/,
});

/** Undefined if the text is no assignment. */
export function entryIn(source: string, line: number | undefined): GeneratedEntry | undefined {
  const [, key, value = ''] = KEY_AND_VALUE.exec(source) ?? [];
  if (key === undefined || isSopsRecord(key)) return undefined;
  return { key, line, value: unquoted(value.trim()) };
}

/** `KEY=-----BEGIN CERTIFICATE-----` */
const PEM_FIRST_LINE = /.{0,400}-----BEGIN [A-Z ]{1,40}-----/;
/** `\nMIIB\nAQ==` */
const PEM_BODY = /(?:\r?\n[\w+/=:, -]*){0,200}?/;
/** `\n-----END CERTIFICATE-----` */
const PEM_LAST_LINE = /\r?\n-----END [A-Z ]{1,40}-----.*/;
const PEM_BLOCK = sequence([PEM_FIRST_LINE, PEM_BODY, PEM_LAST_LINE]);
const LINE = /[^\r\n]*/y;
const END_OF_LINE = /(\r\n?|\n|$)/;

/** A pasted PEM block is one value, although a line that ends in base64's padding reads like an assignment. */
const PEM_BLOCK_OR_LINE = sequence([either([PEM_BLOCK, LINE]), END_OF_LINE], 'gy');

export function envEntries(bytes: Buffer): GeneratedEntry[] {
  const source = decodeText(bytes);
  if (countLineBreaks(source) > MAX_LINES)
    throw new Problem('more than the limit of 100,000 lines, which no Secret can hold');
  const entries: GeneratedEntry[] = [];
  let line = 1;
  for (const [found, lineBreak = ''] of source.matchAll(PEM_BLOCK_OR_LINE)) {
    const text = found.slice(0, found.length - lineBreak.length);
    // A block that is assigned to no key is in Git all the same, so it is given one.
    const entry = entryIn(text.startsWith('-----BEGIN') ? `PEM=${text}` : text, line);
    if (entry) entries.push(entry);
    line += 1 + countLineBreaks(text);
  }
  return entries;
}
