import type { Secret } from '../kinds/secret.ts';
import type { Comparison, KeyComparison } from '../report/compare.ts';
import { showField, showKey } from '../values/names.ts';

function compareKey(first: string | undefined, second: string | undefined): KeyComparison {
  if (first === undefined) return 'only in second';
  if (second === undefined) return 'only in first';
  return first === second ? 'same' : 'different';
}

/** Says nothing of how values differ: a length or a hash would narrow a guess. */
export function compareSecrets(first: Secret, second: Secret): Comparison {
  const names = [...new Set([...first.data.keys(), ...second.data.keys()])].sort();
  const keys = names.map((key) => ({
    key: showKey(key),
    result: compareKey(first.data.get(key), second.data.get(key)),
  }));
  return {
    same: keys.every(({ result }) => result === 'same'),
    keys,
    differingTypes: first.type === second.type ? undefined : [showField(first.type), showField(second.type)],
  };
}
