import { and, constant, or } from '../cel/expression.ts';
import { CHANGES_DATA, HAS_DATA, MAX_KEYS_IN_LOOP } from '../cel/request.ts';
import { MARKER } from '../kinds/last-applied.ts';
import { toBase64, writtenKeys } from '../kinds/secret.ts';
import { namedKeys } from '../values/naming.ts';
import { aboutKeys, admissionRule } from './rule.ts';

/** The marker as it arrives from `data`, and from `stringData`. */
const STORED_MARKERS: readonly string[] = [MARKER, toBase64(MARKER)];

const HOLDS_MARKER = or(
  `size(object.data) > ${MAX_KEYS_IN_LOOP}`,
  `object.data.exists(key, object.data[key] in ${constant(STORED_MARKERS)})`,
);

export const redactedValue = admissionRule({
  id: 'redacted-value',
  defaultAction: 'deny',
  places: ['admission'],
  takes: ['write'],
  selectors: ['users', 'groups', 'keys'],
  summary: 'a value is the marker left by scrubbing',
  explanation: `secretgate replaces the values in the last-applied annotation with a marker. Applying that copy, as in
"kubectl apply view-last-applied | kubectl apply -f -", would overwrite the real values with it.

Apply the original manifest, or start from "kubectl get secret -o yaml".`,
  filter: { writes: and(CHANGES_DATA, HOLDS_MARKER), creates: and(HAS_DATA, HOLDS_MARKER) },
  example: { applied: { data: { password: MARKER } } },
  check({ secret, old }) {
    const marked = writtenKeys(secret, old).filter((key) => STORED_MARKERS.includes(secret.data.get(key) ?? ''));
    return aboutKeys(marked, (keys) => ({
      cause: `${namedKeys(keys)} would be set to the marker from a scrubbed last-applied annotation.`,
      fix: 'Apply the original manifest, not the scrubbed copy.',
      brief: 'gets the scrub marker; apply the original manifest',
    }));
  },
});
