// What has a Secret made, told by its kind alone, so that the objects of unknown operators count too.

import { type Fields, isFields, listAt } from '../text/fields.ts';

/** `Secret`, `ExternalSecret`, `SopsSecret`, `Certificate` */
const KIND = /^(?:\w*Secret|Certificate|OnePasswordItem)$/;

export const makesSecrets = (kind: unknown): boolean => typeof kind === 'string' && KIND.test(kind);

/** `kind: Secret`, `kind: "ExternalSecret"` */
const KIND_OF_DOCUMENT = /^kind: *["']?(\w+)/gm;

/** Of YAML that may be a template. */
export const leadsToSecret = (text: string): boolean =>
  [...text.matchAll(KIND_OF_DOCUMENT)].some(([, kind]) => makesSecrets(kind));

/** A reference has a kind too, and none of these. Kyverno has the last two in place of an object's own. */
const BODY = ['metadata', 'spec', 'data', 'clone'];

function defines(value: unknown): boolean {
  if (typeof value === 'string') return leadsToSecret(value);
  if (Array.isArray(value)) return value.some(defines);
  if (!isFields(value)) return false;
  if (makesSecrets(value.kind) && BODY.some((field) => field in value)) return true;
  const cloned = listAt(value, 'cloneList', 'kinds').map((kind) => String(kind).split('/').at(-1));
  return cloned.some(makesSecrets) || Object.values(value).some(defines);
}

/** Whether an object has one inside it that is or makes a Secret, as a Kyverno policy or a Flux ResourceSet may. */
export const holdsSecretMaker = (object: Fields): boolean =>
  Object.entries(object).some(([field, value]) => field !== 'metadata' && defines(value));
