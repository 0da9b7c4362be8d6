// Who can decrypt a file, by its own account and by a rule of .sops.yaml.

import type { SopsFile } from '../../rules/subject.ts';
import { isFields, listAt, fieldsAt } from '../../text/fields.ts';
import { documentTexts } from '../../yaml/stream.ts';

const KEY_TYPES = ['age', 'pgp', 'kms', 'gcp_kms'];

/** Where the section starts in YAML, JSON, INI and env files: `sops:`, `"sops": {`, `[sops]`, `sops_age__list_0` */
const SOPS_SECTION = /^(?:sops:|\[sops\]|sops_)|"sops" ?:/m;
/** `- recipient: age1q`, `"fp": "0A1B"`, `sops_age__list_0__map_recipient=age1q` */
const RECIPIENT = /(?:[\s"]|_map_)(?:recipient|fp|arn|resource_id)"? {0,99}[:=] ?"?([^"\r\n]+)/g;

/** An AWS key may have a role after a plus, and an SSH key a comment after it. */
function normalized(recipient: string): string {
  const words = recipient.trim().split(/\s+/);
  const text = words[0]?.startsWith('ssh-') ? words.slice(0, 2).join('') : words.join('');
  return (text.startsWith('arn:') ? (text.split('+')[0] ?? '') : text).toLowerCase();
}

/** A key is a text, a list with commas, or in a group a mapping. */
function keysIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(keysIn);
  if (typeof value === 'string') return value.split(',').map(normalized).filter(Boolean);
  return isFields(value) ? keysIn(value.arn ?? value.resource_id) : [];
}

export function recipientsOfRule(rule: unknown): string[] {
  const groups = listAt(rule, 'key_groups');
  return groups.length > 0 ? groups.flatMap(recipientsOfGroup) : recipientsOfGroup(rule);
}

function recipientsOfGroup(group: unknown): string[] {
  return [
    ...KEY_TYPES.flatMap((type) => keysIn(fieldsAt(group)[type])),
    ...listAt(group, 'merge').flatMap(recipientsOfGroup),
  ];
}

export const hasSopsSection = (source: string): boolean => SOPS_SECTION.test(source);

/** `expected` has the recipients under each .sops.yaml that may be meant for the file. Undefined if one fits. */
export function differenceOfRecipients(
  source: string,
  expected: readonly (readonly string[])[],
): SopsFile['recipients'] {
  const sections = [...documentTexts(source)].map(({ text }) => text.slice(Math.max(0, text.search(SOPS_SECTION))));
  const found = sections.flatMap((section) => [...section.matchAll(RECIPIENT)].map(([, recipient = '']) => recipient));
  const actual = new Set(found.filter((recipient) => !recipient.startsWith('ENC[')).map(normalized));
  const differences = expected
    .filter((recipients) => recipients.length > 0)
    .map((recipients) => ({
      missing: [...new Set(recipients)].filter((one) => !actual.has(one)).length,
      extra: [...actual].filter((one) => !recipients.includes(one)).length,
    }));
  return differences.some(({ missing, extra }) => missing + extra === 0) ? undefined : differences[0];
}
