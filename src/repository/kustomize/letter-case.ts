import { type Fields, fieldsAt, isFields } from '../../text/fields.ts';
import type { Path } from '../../text/words.ts';
import type { Located } from '../located.ts';

/** The fields that are read here. kustomize takes them in any letter case. */
const FIELDS = new Map(
  `apiVersion kind metadata name namespace namePrefix nameSuffix resources bases components patches patchesStrategicMerge
  patchesJson6902 patch path target helmCharts valuesFile valuesInline secretGenerator configMapGenerator generatorOptions
  literals envs env files type behavior options disableNameSuffixHash immutable labels annotations`
    .split(/\s+/)
    .map((field) => [field.toLowerCase(), field]),
);
const USERS_OWN = /^(?:labels|annotations|valuesInline)$/;
const DEEPEST = 4;

function respelt(value: unknown, depth: number): unknown {
  if (depth > DEEPEST) return value;
  if (Array.isArray(value)) return value.map((item) => respelt(item, depth + 1));
  if (!isFields(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([written, item]) => {
      const field = FIELDS.get(written.toLowerCase());
      return field === undefined || USERS_OWN.test(field)
        ? [field ?? written, item]
        : [field, respelt(item, depth + 1)];
    }),
  );
}

/** A kustomization with its fields spelt the usual way, and its lines still to be found. */
export function usuallySpelt(located: Located<Fields>): Located<Fields> {
  function asWritten(path: Path): Path {
    let at: unknown = located.value;
    return path.map((step) => {
      const written =
        Object.keys(fieldsAt(at)).findLast((key) => key === step || FIELDS.get(key.toLowerCase()) === step) ?? step;
      at = Array.isArray(at) ? at[Number(written)] : fieldsAt(at)[String(written)];
      return written;
    });
  }
  return {
    ...located,
    value: fieldsAt(respelt(located.value, 0)),
    lineOf: (path, inText) => located.lineOf(asWritten(path), inText),
  };
}

/** A field at the top of a document, in any letter case. */
export function anyCase(document: Fields, field: string): unknown {
  return (
    document[field] ??
    Object.entries(document).find(
      ([key]) => key.length === field.length && key.toLowerCase() === field.toLowerCase(),
    )?.[1]
  );
}
