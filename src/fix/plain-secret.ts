import { resolve } from 'node:path';
import { changersOn, type KustomizeFolder, mayPatch, renames, type Route } from '../inventory/kustomize-route.ts';
import { LAST_APPLIED } from '../kinds/last-applied.ts';
import { isObjectName } from '../kinds/metadata.ts';
import { type Secret, valueOf, TOKEN_TYPE, SECRET } from '../kinds/secret.ts';
import { isFile } from '../repository/disk.ts';
import { documentsIn } from '../repository/documents.ts';
import { readRegularFile } from '../repository/read.ts';
import { fieldsAt, type Fields, textAt } from '../text/fields.ts';
import { decodeText } from '../text/lines.ts';
import { anyOf } from '../text/pattern.ts';
import { Problem } from '../text/problem.ts';
import { isBase64 } from '../values/malformed.ts';
import { showName } from '../values/names.ts';
import { isComposed, isUnresolved } from '../values/placeholder.ts';

/** A Secret that can be converted. */
export interface PlainSecret {
  readonly file: string;
  readonly secret: Secret;
  /** Those that it is built into. An empty one is not known. */
  readonly namespaces: readonly string[];
  readonly route: Route;
}

/** Why something is left to be done by hand, and how. Its message quotes no value. */
export class ByHand extends Problem {}

/** Throws unless the Secret's values are all spelt out, each once, and as Kubernetes takes them. */
export function refuseOddValues(object: Fields, secret: Secret, { appliers }: Route): void {
  const { data, stringData } = secret.literal;
  const written = [...Object.values(fieldsAt(object, 'data')), ...Object.values(fieldsAt(object, 'stringData'))];
  const texts = [...secret.data.keys()].map((key) => valueOf(secret, key));
  const isFilledIn = (text: string): boolean =>
    isUnresolved(text) || (text.includes('${') && appliers.some(({ substitutes }) => substitutes));
  if (!isObjectName(secret.metadata.name)) throw new ByHand('it has no valid name; give it one');
  if (secret.type === TOKEN_TYPE)
    throw new ByHand('Kubernetes fills in a token Secret itself; see "secretgate rules legacy-token"');
  if ([...data.values(), ...stringData.values(), ...texts].some(isFilledIn))
    throw new ByHand(
      'some of its values are encrypted or filled in later; move the plain ones into a Secret of their own',
    );
  if (written.some((value) => typeof value !== 'string' && value !== null))
    throw new ByHand('a value is no text, which Kubernetes refuses; put it in quotes');
  if (![...data.values()].every(isBase64))
    throw new ByHand('a value in data is not base64, which Kubernetes refuses; move it to stringData');
  if ([...data.keys()].some((key) => stringData.has(key)))
    throw new ByHand('a key is in both data and stringData; remove one');
}

function isPatchedByFile({ patchFiles }: KustomizeFolder, name: string): boolean {
  const namesIt = (file: string): boolean =>
    [...documentsIn(decodeText(readRegularFile(file)), false)].some(
      (document) =>
        'value' in document &&
        textAt(document.value, 'kind') === SECRET.name &&
        textAt(document.value, 'metadata', 'name') === name,
    );
  return patchFiles.filter(isFile).some(namesIt);
}

/** kustomize patches and renames only what is of the kind Secret, and mends the references to that. */
export function refuseOverlays({ file, secret, route }: PlainSecret, changesKind: boolean): void {
  const { name } = secret.metadata;
  const overlays = [...route.overlays, ...route.overlaysOnApply];
  const inOverlay = 'give each overlay the whole Secret, under its final name, and convert those';
  const isPatched = (overlay: KustomizeFolder): boolean =>
    isPatchedByFile(overlay, name) ||
    overlay.generators.some((generator) => generator.name === name && !generator.creates);
  if (overlays.some(({ patchFiles }) => patchFiles.includes(resolve(file))))
    throw new ByHand(`it is a patch; ${inOverlay}`);
  const all = changersOn(route);
  if (overlays.some(isPatched) || mayPatch(route, SECRET.name, name, secret.metadata.labels))
    throw new ByHand(`an overlay patches it; ${inOverlay}`);
  if (!changesKind) return;
  if (all.some(renames))
    throw new ByHand(
      'an overlay renames it, and would not mend the references to what replaces it; use --to sops, or move it out of that overlay under its final name',
    );
  if (all.some(({ transforms }) => transforms))
    throw new ByHand(
      'an overlay runs transformers, which may rename or move it; use --to sops, or convert the built Secret',
    );
}

/** The one namespace that a Secret ends in. */
export function onlyNamespaceOf({ namespaces }: PlainSecret): string {
  const [only, other] = namespaces;
  if (other !== undefined)
    throw new ByHand(
      `it is built into several namespaces (${namespaces.map((one) => showName(one) || 'none').join(', ')}); give each overlay its own Secret, or use --to sops`,
    );
  if (only && isComposed(only))
    throw new ByHand('its namespace is filled in later; convert it where that is spelt out, or use --to sops');
  if (!only || !isObjectName(only))
    throw new ByHand('nothing says which namespace it ends in; set metadata.namespace, or pass --namespace');
  return only;
}

/** Its labels and annotations. The last-applied one has the values again, and is left out. */
export function metadataOfTemplate({ metadata }: Secret, isKept: (annotation: string) => boolean = () => true): Fields {
  const annotations = [...metadata.annotations].filter(([name]) => name !== LAST_APPLIED && isKept(name));
  return {
    labels: metadata.labels.size > 0 ? Object.fromEntries(metadata.labels) : undefined,
    annotations: annotations.length > 0 ? Object.fromEntries(annotations) : undefined,
  };
}

/** What a GitOps tool is told about a Secret, such as its wave, now goes for the object that makes it. */
export function metadataOfMaker(secret: Secret, namespace: string): Fields {
  const isForTool = anyOf(['argocd.argoproj.io/sync-*', 'argocd.argoproj.io/hook*', 'kustomize.toolkit.fluxcd.io/*']);
  return {
    name: secret.metadata.name,
    namespace: namespace || undefined,
    annotations: metadataOfTemplate(secret, isForTool).annotations,
  };
}
