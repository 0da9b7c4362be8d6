import { MARKER } from '../objects/last-applied.ts';
import { toBase64, writtenKeys } from '../objects/secret.ts';
import { named } from '../text.ts';
import type { Rule } from './rule.ts';

/** The marker as it arrives from `data`, and from `stringData`. */
export const STORED_MARKERS: readonly string[] = [MARKER, toBase64(MARKER)];

export const redactedValue: Rule = {
  id: 'redacted-value',
  defaultAction: 'deny',
  places: ['admission'],
  selectors: ['users', 'groups', 'keys'],
  summary: 'a value is the marker left by scrubbing',
  explanation: `secretgate replaces the values in the last-applied annotation with a marker. Applying that copy, as in
"kubectl apply view-last-applied | kubectl apply -f -", would overwrite the real values with it.

Apply the original manifest, or start from "kubectl get secret -o yaml".`,
  check(subject) {
    if (subject.type !== 'write') return undefined;
    const { secret, old } = subject;
    const keys = writtenKeys(secret, old).filter((key) => STORED_MARKERS.includes(secret.data.get(key) ?? ''));
    if (keys.length === 0) return undefined;
    return {
      keys,
      cause: `${named('key', keys)} would be set to the marker from a scrubbed last-applied annotation.`,
      fix: 'Apply the original manifest, not the scrubbed copy.',
      brief: 'gets the scrub marker; apply the original manifest',
    };
  },
};
