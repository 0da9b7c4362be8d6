import { isUtf8 } from 'node:buffer';
import type { KindAndName } from '../kinds/metadata.ts';
import type { StoreEntry } from '../report/fix.ts';
import { type Fields, fieldsAt } from '../text/fields.ts';
import { EXTERNAL_SECRET } from '../tools/external-secrets.ts';
import { isConfiguration, isPublicMaterial, looksGenerated } from '../values/appearance.ts';
import { hintOf } from '../values/credential-name.ts';
import { isCredential, isEvidentlyPlain } from '../values/credential.ts';
import { ByHand, metadataOfMaker, metadataOfTemplate, onlyNamespaceOf, type PlainSecret } from './plain-secret.ts';

export interface StoreChoice {
  readonly store: KindAndName;
  /** NAMESPACE and NAME stand for the Secret's. */
  readonly remoteKey: string;
  /** Plain configuration goes to the store too. */
  readonly allKeys: boolean;
}

/** A text as a Go template that gives it back. */
const asTemplate = (text: string): string => text.replaceAll('{{', '{{ "{{" }}');

/** Labels and annotations are templates too. */
function escaped(map: unknown): Fields | undefined {
  const entries = Object.entries(fieldsAt(map));
  return entries.length === 0
    ? undefined
    : Object.fromEntries(entries.map(([key, text]) => [key, asTemplate(String(text))]));
}

/** `true`, `5432`, or nothing */
const SWITCH_OR_NUMBER = /^(?:true|false|\d{0,5})$/i;

/** Whether an address has more than a name before an `@`, as `scott/sesame@db` has. */
const mayHoldLogin = (text: string): boolean => /[:/]/.test(text.slice(0, text.lastIndexOf('@') + 1));

/** What is kept is printed and committed, so it takes a reason: `admin: Welcome1!` has no sign of either kind. */
function isSurelyConfiguration(key: string, bytes: Buffer): boolean {
  if (!isUtf8(bytes) || isCredential(key, bytes)) return false;
  const text = bytes.toString().trim();
  const hint = hintOf(key);
  if (hint === 'plain') return isEvidentlyPlain(key, bytes) && !looksGenerated(text) && !mayHoldLogin(text);
  return hint === 'none' && (SWITCH_OR_NUMBER.test(text) || isConfiguration(text) || isPublicMaterial(text));
}

export function externalSecretOf(
  plain: PlainSecret,
  { store, remoteKey: pattern, allKeys }: StoreChoice,
): { object: Fields; entries: StoreEntry[]; keptPlain: string[] } {
  const { secret } = plain;
  const { name, namespace } = secret.metadata;
  const remoteKey = pattern.replace(/NAMESPACE|NAME/g, (word) => (word === 'NAME' ? name : onlyNamespaceOf(plain)));
  const values = [...secret.data].map(([key, value]) => ({ key, bytes: Buffer.from(value, 'base64') }));
  const stored = values.filter(({ key, bytes }) => allKeys || !isSurelyConfiguration(key, bytes));
  if (stored.length === 0)
    throw new ByHand(
      'nothing in it looks like a credential; use a ConfigMap, or turn on the preset plain-configuration',
    );
  const entries = stored.map(({ key, bytes }) => ({ remoteKey, property: key, isBinary: !isUtf8(bytes) }));
  const configuration = values
    .filter((value) => !stored.includes(value))
    .map(({ key, bytes }) => [key, bytes.toString()] as const);
  const { labels, annotations } = metadataOfTemplate(secret);
  // With a template, the Secret does not take on the ExternalSecret's own labels, by which a GitOps tool would prune it.
  const template = {
    type: secret.type,
    mergePolicy: 'Merge',
    metadata: (labels ?? annotations) ? { labels: escaped(labels), annotations: escaped(annotations) } : undefined,
    data: escaped(Object.fromEntries(configuration)),
  };
  const spec = {
    refreshPolicy: secret.immutable ? 'CreatedOnce' : undefined,
    secretStoreRef: store,
    target: { name, immutable: secret.immutable || undefined, template },
    data: entries.map(({ property, isBinary }) => ({
      secretKey: property,
      remoteRef: { key: remoteKey, property, decodingStrategy: isBinary ? 'Base64' : undefined },
    })),
  };
  return {
    object: {
      apiVersion: EXTERNAL_SECRET.apiVersions[0],
      kind: EXTERNAL_SECRET.name,
      metadata: metadataOfMaker(secret, namespace),
      spec,
    },
    entries,
    keptPlain: configuration.map(([key]) => key),
  };
}
