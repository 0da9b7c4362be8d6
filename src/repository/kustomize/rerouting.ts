// What Flux and Argo CD apply, and where to, is read from their own objects. A patch of those can make that wrong.

import { APPLICATION, APPLICATION_SET } from '../../kinds/application.ts';
import { FLUX_KUSTOMIZATION } from '../../kinds/kustomization.ts';
import { type Fields, fieldsAt, listAt, textAt } from '../../text/fields.ts';
import { documentsIn } from '../documents.ts';

export const APPLYING_KINDS = [FLUX_KUSTOMIZATION, APPLICATION, APPLICATION_SET].map(({ name }) => name);

/** The fields that say which folder is applied, and where an object without a namespace goes. */
const PLACES = ['path', 'source.path', 'destination.namespace'];
/** Those that change the objects. */
const OVERLAYS = ['targetNamespace', 'components', 'source.kustomize.namespace', 'source.kustomize.components'];
const PATCHES = ['patches', 'source.kustomize.patches', 'templatePatch'];

/** `kind: ExternalSecret`, `/spec/secretStoreRef/name`, `kustomize:` */
const MOVES_OR_CHOOSES = /ExternalSecret|storeRef|Namespace|kustomize:/i;

/** Each text in a value, with the names that lead to it. */
function* textsIn(value: unknown, path: readonly string[]): Generator<[path: readonly string[], text: string]> {
  if (typeof value !== 'object' || value === null) yield [path, String(value)];
  else for (const [name, inner] of Object.entries(value)) yield* textsIn(inner, [...path, name]);
}

/** `0`, `-`, `template` */
const INDEX_OR_WRAPPER = /^(?:\d+|-|template|spec)$/;

/** `source.path` for `spec/template/spec/sources/0/path`. Empty outside `spec`. */
function fieldOf([root, ...path]: readonly string[]): string {
  const names = path.filter((name) => !INDEX_OR_WRAPPER.test(name));
  return root === 'spec' ? names.map((name) => (name === 'sources' ? 'source' : name)).join('.') : '';
}

function setsAny(fields: readonly string[], value: unknown, at: readonly string[] = []): boolean {
  return [...textsIn(value, at)].some(([path, text]) => {
    const isSet = (field: string): boolean => `${fieldOf(path)}.`.startsWith(`${field}.`);
    return fields.some(isSet) || (PATCHES.some(isSet) && MOVES_OR_CHOOSES.test(text));
  });
}

/** Of an ApplicationSet. One that has only charts from elsewhere does not. */
export const appliesFolders = (object: Fields): boolean => setsAny(['source.path', ...OVERLAYS], object);

const isOtherKind = (kind: string): boolean => kind !== '' && !APPLYING_KINDS.includes(kind);

/** Of an object or a list of operations, as a patch. One that only turns on decryption or sets a revision does not. */
export function reroutes(patch: unknown, kind = textAt(patch, 'kind')): boolean {
  if (isOtherKind(kind)) return false;
  const fields = [...PLACES, ...OVERLAYS];
  if (!Array.isArray(patch)) return setsAny(fields, patch);
  return patch.some((one) => setsAny(fields, fieldsAt(one).value, textAt(one, 'path').split('/').slice(1)));
}

function isReroutingInline(patch: unknown): boolean {
  const kind = textAt(patch, 'target', 'kind') || undefined;
  const text = typeof patch === 'string' ? patch : textAt(patch, 'patch');
  if (isOtherKind(kind ?? '') || !text.includes('spec')) return false;
  return [...documentsIn(text, false)].some((document) => 'value' in document && reroutes(document.value, kind));
}

function isReroutingTarget(target: unknown): boolean {
  const operations = listAt(target, 'fieldPaths').map((path) => ({ path: `/${String(path).replaceAll('.', '/')}` }));
  return reroutes(operations, textAt(target, 'select', 'kind'));
}

/** Of a kustomization, or of the same fields in Flux's and Argo CD's settings. Patch files are not read here. */
export function patchesRoutes(fields: Fields): boolean {
  const patches = ['patches', 'patchesJson6902', 'patchesStrategicMerge'].flatMap((field) => listAt(fields, field));
  const replaced = listAt(fields, 'replacements').flatMap((one) => listAt(one, 'targets'));
  return patches.some(isReroutingInline) || replaced.some(isReroutingTarget);
}
