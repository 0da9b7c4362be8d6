// What has a Secret made or a folder applied, told by its kind alone, so that the objects of unknown operators count too.

import { type Fields, isFields, listAt } from '../text/fields.ts';
import { APPLYING_KINDS } from './kustomize/rerouting.ts';

/** `Secret`, `ExternalSecret`, `SopsSecret`, `Certificate` */
const KIND = /^(?:\w*Secret|Certificate|OnePasswordItem)$/;

export const makesSecrets = (kind: unknown): boolean => typeof kind === 'string' && KIND.test(kind);

/** `kind: Secret`, `kind: "ExternalSecret"` */
const KIND_OF_DOCUMENT = /^kind: *["']?(\w+)/gm;

/** Of YAML that may be a template. */
export const kindsIn = (text: string): unknown[] => [...text.matchAll(KIND_OF_DOCUMENT)].map(([, kind]) => kind);

/** A reference has a kind too, and none of these. Kyverno has the last two in place of an object's own. */
const BODY = ['metadata', 'spec', 'data', 'clone'];

/** The kinds of the objects that a value defines, as data or as text. */
function* kindsDefinedBy(value: unknown): Generator {
  if (typeof value === 'string') yield* kindsIn(value);
  if (Array.isArray(value)) for (const item of value) yield* kindsDefinedBy(item);
  if (!isFields(value)) return;
  if (BODY.some((field) => field in value)) yield value.kind;
  yield* listAt(value, 'cloneList', 'kinds').map((kind) => String(kind).split('/').at(-1));
  yield* kindsDefinedBy(Object.values(value));
}

const kindsInside = (object: Fields): unknown[] => [...kindsDefinedBy(Object.values({ ...object, metadata: null }))];

/** Whether an object has one inside it that is or makes a Secret, as a Kyverno policy or a Flux ResourceSet may. */
export const holdsSecretMaker = (object: Fields): boolean => kindsInside(object).some(makesSecrets);

/** The same, of one that has Flux or Argo CD apply a folder. */
export const holdsApplier = (object: Fields): boolean =>
  kindsInside(object).some((kind) => APPLYING_KINDS.includes(String(kind)));
