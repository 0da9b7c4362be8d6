import type { Secret } from '../kinds/secret.ts';
import { showKey } from '../values/names.ts';

export type Comparison = 'same' | 'different' | 'only in first' | 'only in second';

function compareKey(first: string | undefined, second: string | undefined): Comparison {
  if (first === undefined) return 'only in second';
  if (second === undefined) return 'only in first';
  return first === second ? 'same' : 'different';
}

/** Says nothing of how values differ: a length or a hash would narrow a guess. */
export function compareSecrets(first: Secret, second: Secret): { key: string; result: Comparison }[] {
  const keys = [...new Set([...first.data.keys(), ...second.data.keys()])].sort();
  return keys.map((key) => ({ key: showKey(key), result: compareKey(first.data.get(key), second.data.get(key)) }));
}
