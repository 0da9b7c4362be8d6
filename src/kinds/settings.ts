import { type Fields, fieldsAt, isFields } from '../text/fields.ts';
import type { Path } from '../text/words.ts';
import { hintOf } from '../values/credential-name.ts';

/** A named value outside a Secret. */
export interface Setting {
  readonly noun: 'env' | 'argument' | 'key' | 'Helm value' | 'field';
  readonly key: string;
  readonly value: string;
  readonly path: Path;
}

const HELM_VALUES = /^(?:values|valuesObject|valuesInline|valuesContent|helm)$/;
const ARGUMENTS = /^(?:args|command|\w+Args)$/;

/** Parts that say where a credential is, what it looks like or who may read it. */
const NO_VALUES =
  /^(?:metadata|status|sops|\w*[sS]elector|matchLabels|labels|\w+Ref|\w+Refs|valueFrom|valuesFrom|envFrom|volumeMounts|imagePullSecrets|secretKeys|existing\w+|openAPIV3Schema|encryptedData|description|tolerations|affinity|validate|preconditions)$/;

/** `--db-password=x`, or `--db-password` and then `x`. */
function* argumentsIn(list: readonly unknown[], path: Path): Generator<Setting> {
  for (const [index, item] of list.entries()) {
    if (typeof item !== 'string') continue;
    const [, flag, attached] = /^--?([\w.-]{3,80})(?:=(.*))?$/s.exec(item) ?? [];
    const next = list[index + 1];
    // The next item is also judged by itself, so it is taken as the flag's value only for the sake of the name.
    const takesNext = typeof next === 'string' && !next.startsWith('-') && hintOf(flag ?? '') === 'secret';
    const value = flag === undefined ? item : (attached ?? (takesNext ? next : ''));
    yield { noun: 'argument', key: flag ?? String(path.at(-1)), value, path: [...path, index] };
  }
}

function* settingsOfFields(
  fields: Fields,
  path: Path,
  noun: Setting['noun'],
  isOwn: (fields: Fields) => boolean,
): Generator<Setting> {
  const name = fields.name ?? fields.key;
  const isPair = typeof name === 'string' && 'value' in fields && typeof fields.value !== 'object';
  if (isPair) {
    const inEnv = /env/i.test(String(path.at(-2)));
    yield* settingsIn(fields.value, [...path, 'value'], name, inEnv ? 'env' : noun, isOwn);
  }
  for (const [key, inner] of Object.entries(fields)) {
    if (NO_VALUES.test(key) || (isPair && key === 'value')) continue;
    // In `password: {value: x}` the outer key is the name.
    const named = key === 'value' && typeof path.at(-1) === 'string' ? String(path.at(-1)) : key;
    // Beside the name of a Secret, `key` and its like name one of its keys.
    if (/key$/i.test(key) && ('remoteRef' in fields || 'secretName' in fields)) continue;
    yield* settingsIn(inner, [...path, key], named, HELM_VALUES.test(key) ? 'Helm value' : noun, isOwn);
  }
}

/** Every literal below a value, with the name that it goes by. `isOwn` says no to objects that are judged by themselves. */
export function* settingsIn(
  value: unknown,
  path: Path,
  key: string,
  noun: Setting['noun'],
  isOwn: (fields: Fields) => boolean = () => true,
): Generator<Setting> {
  if (typeof value === 'string' || (typeof value === 'number' && value > 999))
    yield { noun, key, value: String(value), path };
  else if (Array.isArray(value)) {
    if (ARGUMENTS.test(key)) yield* argumentsIn(value, path);
    // A list of plain words under `secrets` names things, so its items go without a name.
    else
      for (const [index, item] of value.entries())
        yield* settingsIn(item, [...path, index], typeof item === 'object' ? key : '', noun, isOwn);
  } else if (isFields(value) && isOwn(value)) yield* settingsOfFields(value, path, noun, isOwn);
}

/** kubeseal's output is base64 that starts with the length of a 2048- or 4096-bit RSA block. */
const isSealed = (value: unknown): boolean => typeof value !== 'string' || /^A[Qg][A-D][\w+/\s]{300}/.test(value);

/** Kinds whose text describes other objects, or who may touch them. */
const DESCRIPTIVE =
  /^(?:CustomResourceDefinition|ClusterServiceVersion|ConstraintTemplate|(?:Cluster)?Role(?:Binding)?|PrometheusRule|ServiceAccount)$/;

/** The settings of any object but a Secret. */
export function* settingsOfObject(object: Fields, isOwn?: (fields: Fields) => boolean): Generator<Setting> {
  const kind = String(object.kind);
  if (DESCRIPTIVE.test(kind)) return;
  if (kind === 'ConfigMap') {
    for (const [key, value] of Object.entries(fieldsAt(object, 'data')))
      yield* settingsIn(value, ['data', key], key, 'key');
    return;
  }
  for (const [key, value] of Object.entries(kind === 'SealedSecret' ? fieldsAt(object, 'spec', 'encryptedData') : {}))
    if (!isSealed(value)) yield* settingsIn(value, ['spec', 'encryptedData', key], key, 'key');
  yield* settingsOfFields(object, [], 'field', isOwn ?? (() => true));
}
