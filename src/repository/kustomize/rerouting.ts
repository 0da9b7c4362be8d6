// What Flux and Argo CD apply, and where to, is read from their own objects. A patch of those can make that wrong.

import { type Fields, fieldsAt, listAt, textAt } from '../../text/fields.ts';
import { matcherOf } from '../../text/regex.ts';

const APPLYING_KINDS = ['Kustomization', 'Application', 'ApplicationSet'];

/** A patch that only turns on decryption, or sets a revision, has none of these. */
const mayReroute = matcherOf({
  /** `kind: ExternalSecret`, `/spec/secretStoreRef/name` */
  store: /ExternalSecret|storeRef/i,
  /** `targetNamespace: shop`, `/spec/destination/namespace` */
  place: /\b(?:targetNamespace|destination)\b/,
  /** `components:`, `/spec/source/kustomize/namespace` */
  overlay: /\b(?:components|kustomize)["/:\s]/,
  /** `/spec/path`, `spec.source.path` */
  pathAsField: /[/.]path\b/,
  /** `path: ./apps`, and not the `path: /spec` of an operation */
  pathAsValue: /\bpath"?: {0,8}["']?[^/"'\s]/,
});

/** `kind: Kustomization`, `"kind": "Application"` */
const NAMES_APPLYING_KIND = /\bkind"?: ?"?(?:Kustomization|Application)/;

function isReroutingPatch(patch: unknown): boolean {
  const text = typeof patch === 'string' ? patch : textAt(patch, 'patch');
  const kind = textAt(patch, 'target', 'kind');
  const isAimed = kind === '' ? NAMES_APPLYING_KIND.test(text) : APPLYING_KINDS.includes(kind);
  // A patch in a file of its own may do anything.
  return isAimed && (text === '' || mayReroute(text));
}

const isReroutingTarget = (target: unknown): boolean =>
  APPLYING_KINDS.includes(textAt(target, 'select', 'kind')) && mayReroute(listAt(target, 'fieldPaths').join(' '));

/** Of a kustomization, or of the same fields in Flux's and Argo CD's settings. */
export function patchesRoutes(fields: Fields): boolean {
  const patches = ['patches', 'patchesJson6902', 'patchesStrategicMerge'].flatMap((field) => listAt(fields, field));
  const replaced = listAt(fields, 'replacements').flatMap((one) => listAt(one, 'targets'));
  return patches.some(isReroutingPatch) || replaced.some(isReroutingTarget);
}

/** Whether the Applications of an ApplicationSet may move or patch what they apply. */
export function generatesOverlays(applicationSet: Fields): boolean {
  const spec = fieldsAt(applicationSet, 'spec', 'template', 'spec');
  const overlays = [spec.source, ...listAt(spec, 'sources')].map((source) => fieldsAt(source, 'kustomize'));
  const changes = overlays.some((overlay) => ['namespace', 'patches', 'components'].some((field) => field in overlay));
  return changes || mayReroute(textAt(applicationSet, 'spec', 'templatePatch'));
}
