import { type Fields, fieldsAt, isFields } from '../../text/fields.ts';
import { type Path, wordList } from '../../text/words.ts';
import type { Located } from '../located.ts';

/** The fields that secretgate reads. kustomize takes them in any letter case. */
const FIELDS = wordList(`apiVersion kind metadata name namespace namePrefix nameSuffix resources bases components crds
  configurations generators transformers validators replacements openapi patches patchesStrategicMerge patchesJson6902
  patch path target helmCharts valuesFile additionalValuesFiles valuesInline secretGenerator configMapGenerator generatorOptions literals envs
  env files type behavior options disableNameSuffixHash immutable labels annotations`);
const BY_LOWER_CASE = new Map(FIELDS.map((field) => [field.toLowerCase(), field]));

/** The keys inside these are the user's own, and stay as they are. */
const FREE_FORM_FIELDS = new Set(['labels', 'annotations', 'valuesInline']);

/** No field that is read lies deeper. */
const MAX_DEPTH = 4;

const usualSpellingOf = (written: string): string | undefined => BY_LOWER_CASE.get(written.toLowerCase());

function respelt(value: unknown, depth: number): unknown {
  if (depth > MAX_DEPTH) return value;
  if (Array.isArray(value)) return value.map((item) => respelt(item, depth + 1));
  if (!isFields(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([written, item]) => {
      const field = usualSpellingOf(written);
      if (field === undefined) return [written, item];
      return [field, FREE_FORM_FIELDS.has(field) ? item : respelt(item, depth + 1)];
    }),
  );
}

/** A kustomization with its fields spelt the usual way. `lineOf` takes that spelling too. */
export function usuallySpelt(located: Located<Fields>): Located<Fields> {
  function asWritten(path: Path): Path {
    let at: unknown = located.value;
    return path.map((step) => {
      const written =
        Object.keys(fieldsAt(at)).findLast((key) => key === step || usualSpellingOf(key) === step) ?? step;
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
  const isField = (key: string): boolean => key.length === field.length && key.toLowerCase() === field.toLowerCase();
  return document[field] ?? Object.entries(document).find(([key]) => isField(key))?.[1];
}
