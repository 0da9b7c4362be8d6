// Whether a template has an object that its rendering lacks. Helm does not say which part of a file gave which object,
// so they are counted.
import { documentTexts } from '../../yaml/stream.ts';
import { kindsIn } from '../secret-makers.ts';
import { ACTION } from './templates.ts';

/** Which kinds are counted. */
type Matters = (kind: unknown) => boolean;

/** `  - kind: Secret`, `    kind: "Secret"` */
const KIND_OF_ITEM = /^ {0,8}(?:- | {2})kind: *["']?(\w+)/gm;

/** The branches of one document count once. */
function amountIn(document: string, matters: Matters): number {
  const kinds = kindsIn(document);
  if (!kinds.some((kind) => String(kind).endsWith('List'))) return kinds.some(matters) ? 1 : 0;
  return [...document.matchAll(KIND_OF_ITEM)].filter(([, kind]) => matters(kind)).length;
}

/** `{{- range .Values.users }}` */
const RANGE = /^\{\{-?\s*range\b/;
/** A mark in the place of a range, before the start of an object: `\0\n---`, `\0\n- apiVersion:` */
const RANGE_OF_OBJECTS = /\0\s*(?:---|(?:- )?(?:apiVersion|kind):)/;

function rangesOverObjects(template: string): boolean {
  const marked = template.replace(ACTION, (action) => (RANGE.test(action) ? '\0' : ''));
  return RANGE_OF_OBJECTS.test(marked.replace(/^#.*/gm, ''));
}

/** `given` has the kind of each object that the template gave. */
export function mayHaveTurnedOff(template: string, given: readonly unknown[], matters: Matters): boolean {
  const written = [...documentTexts(template)].reduce((sum, { text }) => sum + amountIn(text, matters), 0);
  // The copies of one object can make up for another that is missing.
  return written > given.filter(matters).length || (written > 1 && rangesOverObjects(template));
}
