// A secretGenerator or configMapGenerator, whether it stands in a kustomization or in a file of its own.
import * as z from 'zod';
import { CONFIG_MAP } from '../../kinds/config-map.ts';
import type { KindName } from '../../kinds/kind.ts';
import type { ObjectName } from '../../kinds/metadata.ts';
import { SECRET } from '../../kinds/secret.ts';
import { flag, listOf, parseAs, text } from '../../kinds/shape.ts';
import { type Fields, fieldsAt } from '../../text/fields.ts';
import type { Located } from '../located.ts';

/** Stands for the hash that kustomize will add to a name. */
const SOME_HASH = '-2456789bcd';

const strings = listOf(z.string());
const options = z
  .object({
    disableNameSuffixHash: flag,
    immutable: flag,
    labels: z.unknown().optional(),
    annotations: z.unknown().optional(),
  })
  .nullish()
  .catch(undefined);

export const generatorSchema = z.object({
  type: text.catch(''),
  options,
  name: text,
  namespace: text,
  literals: strings,
  envs: strings,
  env: text,
  files: strings,
});

/** What a kustomization says for all its generators. */
export const sharedSettingsSchema = z.object({
  namePrefix: text.catch(''),
  nameSuffix: text.catch(''),
  generatorOptions: options,
  namespace: text,
});

type WrittenGenerator = z.output<typeof generatorSchema>;

/** The object that a generator makes. */
export interface Generated extends ObjectName {
  readonly kind: KindName;
  /** Its name with the kustomization's prefix and suffix, and a hash unless that is turned off. */
  readonly builtName: string;
  /** The file that has the generator. Its values may be in another. */
  readonly definedIn: string;
}

/** A generator, with its kustomization's settings applied. */
export interface KustomizeGenerator {
  readonly written: Located<WrittenGenerator>;
  readonly generated: Generated;
  readonly annotations: Fields;
  readonly immutable: boolean;
}

export function generatorOf(
  kind: KindName,
  written: Located<WrittenGenerator>,
  shared: z.output<typeof sharedSettingsSchema>,
): KustomizeGenerator {
  const { name, namespace, options: own } = written.value;
  const { namePrefix, nameSuffix, generatorOptions: common } = shared;
  const hash = common?.disableNameSuffixHash || own?.disableNameSuffixHash ? '' : SOME_HASH;
  return {
    written,
    generated: {
      kind,
      name,
      namespace: shared.namespace || namespace,
      builtName: `${namePrefix}${name}${nameSuffix}${hash}`,
      definedIn: written.file,
    },
    annotations: { ...fieldsAt(common?.annotations), ...fieldsAt(own?.annotations) },
    immutable: common?.immutable === true || own?.immutable === true,
  };
}

/** A generator in a file of its own, which a kustomization lists under `generators`. Undefined for any other object. */
export function pluginGeneratorIn(object: Located<Fields>): KustomizeGenerator | undefined {
  const { apiVersion, kind } = object.value;
  if (apiVersion !== 'builtin' || (kind !== 'SecretGenerator' && kind !== 'ConfigMapGenerator')) return undefined;
  const value = parseAs(generatorSchema, { ...fieldsAt(object.value, 'metadata'), ...object.value }, kind);
  const made = kind === 'SecretGenerator' ? SECRET : CONFIG_MAP;
  return generatorOf(made, { ...object, value }, sharedSettingsSchema.parse({}));
}
