import { count, printable } from '../text/words.ts';
import { type KeyName, titleOfKey } from '../values/encryption-key.ts';
import type { Rendered } from './layout.ts';

interface PlacedFinding {
  readonly rule: string;
  readonly action: 'deny' | 'warn';
  readonly message: string;
  readonly file: string;
  readonly line: number;
}

/** `writer` is the key that Secrets are written with. A file that is not valid has none. */
export function renderEncryptionCheck(findings: readonly PlacedFinding[], writer: KeyName | undefined): Rendered {
  const errors = findings.filter(({ action }) => action === 'deny').length;
  const verdict = writer ? `Secrets are written with ${titleOfKey(writer)}.` : 'The API server would refuse this file.';
  return {
    json: { valid: writer !== undefined, findings },
    lines: [
      ...findings.map(
        ({ file, line, action, rule, message }) =>
          `${printable(file)}:${line}: ${action === 'deny' ? 'error' : 'advice'} [${rule}] ${message}`,
      ),
      `${count(errors, 'error')}. ${verdict}`,
    ],
  };
}
