// The settings in an object's annotations. Most of those name things, so few are judged by their names.

import { type Fields, fieldsAt } from '../text/fields.ts';
import { isUnmistakable } from '../values/known-credential.ts';
import type { Setting } from './setting.ts';

const PATHS = [[], ['spec', 'template'], ['spec', 'jobTemplate', 'spec', 'template']].map((to) => [
  ...to,
  'metadata',
  'annotations',
]);

/** In these, kubectl, kapp and others repeat the object: `last-applied-configuration`, `original` */
const REPEATING = /last-applied|\/(?:original|applied)$/;
/** `example.com/password`, `gethomepage.dev/widget.key`, `example.com/api-key` */
const OF_CREDENTIAL = /[./](?:password|token|api-?key|widget\.key)$/i;
/** `checksum/password`, `hash.example.com/token` */
const OF_DIGEST = /checksum|hash|sha\d/i;

/** `isDescriptive`: its texts are about other objects, so only a sure credential counts. */
export function* annotationsOf(object: Fields, isDescriptive: boolean): Generator<Setting> {
  for (const path of PATHS)
    for (const [key, value] of Object.entries(fieldsAt(object, ...path))) {
      if (typeof value !== 'string' || REPEATING.test(key) || (isDescriptive && !isUnmistakable(value))) continue;
      const meaning = OF_CREDENTIAL.test(key) && !OF_DIGEST.test(key) ? 'password' : '';
      yield { noun: 'field', key, meaning, value, path: [...path, key] };
    }
}
