import { type Fields, fieldsAt, isFields, textAt } from '../text/fields.ts';
import { type Path, wordList } from '../text/words.ts';
import { isUuid, looksChosen, looksGenerated } from '../values/appearance.ts';
import { hintOf, suggestsCredential } from '../values/credential-name.ts';
import { credentialsOfSetting, type FoundCredential } from '../values/credential.ts';
import { isUnmistakable } from '../values/known-credential.ts';
import { isMadeUpSecret } from '../values/made-up-secret.ts';
import { echoesName } from '../values/named-credential.ts';
import { VALID_KEY } from '../values/names.ts';
import { annotationsOf } from './annotations.ts';
import { argumentsIn } from './arguments.ts';
import type { Setting } from './setting.ts';

/** Whether a mapping belongs to the object at hand. One that does not, such as a Secret inside it, is judged by itself. */
type IsOwn = (fields: Fields) => boolean;

const HELM_VALUES_FIELDS = new Set(['values', 'valuesObject', 'valuesInline', 'valuesContent', 'helm']);

/** `args`, `command`, `extraArgs` */
const ARGUMENTS_FIELD = /^(?:args|command|\w+Args)$/;

/** A smaller number is a count or a switch. A larger one may be a PIN. */
const MAX_HARMLESS_NUMBER = 999;

const FIELDS_WITHOUT_VALUES = new Set(
  wordList(`status sops matchLabels labels valueFrom valuesFrom envFrom volumeMounts secretKeys
    openAPIV3Schema encryptedData description tolerations affinity validate preconditions`),
);
/** `selector`, `nodeSelector` */
const SELECTOR_FIELD = /^\w*[sS]elector$/;
/** `secretRef`, `certificateRefs`, `existingSecret`, `imagePullSecrets` */
const REFERENCE_FIELD = /^(?:\w+Refs?|existing\w*(?:Secret|Key)\w*|imagePullSecrets)$/;

const FIELDS_OF_METADATA = wordList('name generateName namespace labels annotations');

/** Whether a field only says what a credential looks like or who may read it. */
function holdsNoValues(field: string, value: unknown, path: Path, noun: Setting['noun']): boolean {
  if (field.startsWith('checksum/')) return true;
  if (field !== 'metadata') return FIELDS_WITHOUT_VALUES.has(field) || SELECTOR_FIELD.test(field);
  // Dapr and KEDA keep their settings under that name, and some charts those of a "metadata" database.
  return (path.length === 0 && noun !== 'Helm value') || FIELDS_OF_METADATA.some((one) => one in fieldsAt(value));
}

const isReference = (field: string, value: unknown): boolean =>
  REFERENCE_FIELD.test(field) || (isFields(value) ? field.endsWith('RefKey') : field.startsWith('existing'));

/** A reference has the names of Secrets and keys, also under `password`. Some charts take the password itself there. */
function* passwordsInReference(settings: Iterable<Setting>): Generator<Setting> {
  for (const { key, value, ...rest } of settings)
    if (
      /password$/i.test(key) &&
      !/secret/i.test(key) &&
      !/passw/i.test(value) &&
      (looksGenerated(value) || looksChosen(value))
    )
      yield { ...rest, key, value, meaning: 'password' };
}

const mayNameKey = (value: unknown): boolean =>
  typeof value === 'string' &&
  VALID_KEY.test(value) &&
  !looksGenerated(value) &&
  !isUuid(value) &&
  !isUnmistakable(value);

/** Beside the name of a Secret, or alone in an item of a list, `key` and its like name one of a Secret's keys. */
function namesKeyOfSecret(key: string, fields: Fields, path: Path): boolean {
  // Strimzi's reference has these two fields.
  if (key === 'password' && path.at(-1) === 'passwordSecret' && 'secretName' in fields) return mayNameKey(fields[key]);
  if (!/key$/i.test(key) || !mayNameKey(fields[key])) return false;
  if (hintOf(key) === 'secret' && isMadeUpSecret(textAt(fields, key))) return false;
  const isOnlyField = key === 'secretKey' && typeof path.at(-1) === 'number' && Object.keys(fields).length === 1;
  return isOnlyField || 'remoteRef' in fields || textAt(fields, 'secretName') !== '';
}

/** `accessKey`, `access_key_id` */
const ACCESS_KEY = /^access_?key(?:_?id)?$/i;

/** `myaccesskey`, `my-access-key` */
const SAMPLE_ACCESS_KEY = /^my[-_]?access/i;

/** Beside an access key that is spelt out, `secretKey` is its password, and not the name of a key. */
function isPasswordOfAccessKey(key: string, fields: Fields): boolean {
  if (!/^secret_?key$/i.test(key)) return false;
  const [, id] = Object.entries(fields).find(([other]) => ACCESS_KEY.test(other)) ?? [];
  return typeof id === 'string' && id !== '' && (hintOf(id) === 'none' || SAMPLE_ACCESS_KEY.test(id));
}

/** Its charts have each one's password under its name. */
const ROLES_OF_PATRONI = ['superuser', 'admin', 'standby'];

function isPasswordOfPatroni(key: string, fields: Fields, path: Path): boolean {
  if (!('standby' in fields || 'Standby' in fields)) return false;
  return String(path.at(-1)).toLowerCase() === 'credentials' && ROLES_OF_PATRONI.includes(key.toLowerCase());
}

/** What a field's neighbours, or the field around it, say that it is. */
function meaningOf(key: string, fields: Fields, path: Path): string | undefined {
  if (isPasswordOfAccessKey(key, fields)) return 'password';
  if (isPasswordOfPatroni(key, fields, path)) return 'password';
  // It holds a path in Vault, whatever the rest of its name says.
  if (key.startsWith('vault.hashicorp.com/agent-inject-secret-')) return '';
  // Erlang's option, unlike the header Set-Cookie.
  if (key === 'setcookie') return 'password';
  return key === 'secret' && path.at(-1) === 'jwt' ? 'jwtSecret' : undefined;
}

const BYTES_OF_ZIGBEE_KEY = 16;

/** Zigbee2MQTT takes its key as a list of bytes. */
const isZigbeeKey = (key: string, value: unknown): value is number[] =>
  key === 'network_key' &&
  Array.isArray(value) &&
  value.length === BYTES_OF_ZIGBEE_KEY &&
  value.every(Number.isInteger);

function* helmValuesIn(values: unknown, path: Path, key: string, isOwn: IsOwn): Generator<Setting> {
  for (const setting of settingsIn(values, path, key, 'Helm value', isOwn)) yield { valuesAt: path.length, ...setting };
}

/** `db-password`, `DB_PASS` */
const NAME_OF_PASSWORD = /pass(?:word|wd|phrase)?$/i;

/** In `{name: PASSWORD, value: x}`, `{type: password, value: x}` and `{variable: password, default: x}` one field names another. */
function pairIn(fields: Fields): { name: string; field: string } | undefined {
  const field = 'value' in fields ? 'value' : 'default';
  const variable = field === 'default' ? fields.variable : undefined;
  const name = fields.name ?? fields.key ?? (fields.type === 'password' ? fields.type : variable);
  if (typeof name !== 'string' || !(field in fields) || typeof fields[field] === 'object') return undefined;
  // The default of a parameter such as `webhook-secret` is as a rule the name of a Secret.
  const counts =
    field === 'value' ||
    NAME_OF_PASSWORD.test(name) ||
    (suggestsCredential(name) && looksGenerated(textAt(fields, field)));
  return counts ? { name, field } : undefined;
}

function* settingsOfFields(fields: Fields, path: Path, noun: Setting['noun'], isOwn: IsOwn): Generator<Setting> {
  const pair = pairIn(fields);
  if (pair) {
    const inEnv = /env/i.test(String(path.at(-2)));
    yield* settingsIn(fields[pair.field], [...path, pair.field], pair.name, inEnv ? 'env' : noun, isOwn);
  }
  for (const [key, inner] of Object.entries(fields)) {
    if (holdsNoValues(key, inner, path, noun) || namesKeyOfSecret(key, fields, path) || key === pair?.field) continue;
    // In `password: {value: x}` the outer key is the name.
    const named = key === 'value' && typeof path.at(-1) === 'string' ? String(path.at(-1)) : key;
    const meaning = meaningOf(key, fields, path);
    const opensValues = HELM_VALUES_FIELDS.has(key) && (noun !== 'Helm value' || path.at(-1) === 'helm');
    const at = [...path, key];
    if (meaning !== undefined && typeof inner === 'string') yield { noun, key, meaning, value: inner, path: at };
    else if (opensValues) yield* helmValuesIn(inner, at, named, isOwn);
    else if (isReference(key, inner)) yield* passwordsInReference(settingsIn(inner, at, named, noun, isOwn));
    else yield* settingsIn(inner, at, named, noun, isOwn);
  }
}

/** `admin:Tr0ub4dor`, but not `system:admin` */
const isLoginItem = (item: unknown): boolean =>
  typeof item === 'string' && !item.startsWith('oidc:') && looksChosen(item.split(':')[1] ?? '');

/** A list of plain words under `secrets` names things, so its items go without a name. */
function nameOfItem(item: unknown, list: string): string {
  if (typeof item === 'object' || (list === 'users' && isLoginItem(item))) return list;
  return /passwords$/i.test(list) ? list.slice(0, -1) : '';
}

/** Every literal below a value, with the name that it goes by. */
export function* settingsIn(
  value: unknown,
  path: Path,
  key: string,
  noun: Setting['noun'],
  isOwn: IsOwn = () => true,
): Generator<Setting> {
  if (typeof value === 'string' || (typeof value === 'number' && value > MAX_HARMLESS_NUMBER))
    yield { noun, key, value: String(value), path };
  else if (isZigbeeKey(key, value)) yield { noun, key, meaning: 'password', value: value.join(), path };
  else if (Array.isArray(value)) {
    if (ARGUMENTS_FIELD.test(key)) yield* argumentsIn(value, path);
    else
      for (const [index, item] of value.entries())
        yield* settingsIn(item, [...path, index], nameOfItem(item, key), noun, isOwn);
  } else if (isFields(value) && isOwn(value)) yield* settingsOfFields(value, path, noun, isOwn);
}

/** kubeseal's output is base64 that starts with the length of a 2048- or 4096-bit RSA block: `AgBa…` */
const SEALED = /^A[Qg][A-D][\w+/\s]{300}/;

const isUnsealedText = (value: unknown): boolean => typeof value === 'string' && !SEALED.test(value);

/** Kinds whose text describes other objects, or who may touch them. */
const DESCRIPTIVE_KINDS = new Set(
  wordList(`CustomResourceDefinition ClusterServiceVersion ConstraintTemplate PrometheusRule ServiceAccount
    Role RoleBinding ClusterRole ClusterRoleBinding`),
);

/** The settings of any object but a Secret. */
export function* settingsOfObject(object: Fields, isOwn: IsOwn = () => true): Generator<Setting> {
  const kind = String(object.kind);
  yield* annotationsOf(object, DESCRIPTIVE_KINDS.has(kind));
  if (DESCRIPTIVE_KINDS.has(kind)) return;
  if (kind === 'ConfigMap') {
    for (const field of ['data', 'binaryData'])
      for (const [key, value] of Object.entries(fieldsAt(object, field)))
        yield* settingsIn(value, [field, key], key, 'key');
    return;
  }
  if (kind === 'SealedSecret') {
    for (const [key, value] of Object.entries(fieldsAt(object, 'spec', 'encryptedData')))
      if (isUnsealedText(value)) yield* settingsIn(value, ['spec', 'encryptedData', key], key, 'key');
  }
  yield* settingsOfFields(object, [], 'field', isOwn);
}

/** The name of a Secret may end in a hash, and an address is public: `db-7f9g2k5m8b`, `0xA…` */
const RANDOM_NAME = /^(?:[a-z][-a-z0-9.]{0,250}-[a-z0-9]{5,12}|0x[0-9A-Fa-f]{40})$/;

/** `sesame123` */
const LETTERS_AND_DIGITS = /^(?=.*[A-Za-z])(?=.*\d)[\w!@#]{6,80}$/;

/** In `tokens: {ci: x}` and `apiKeys: [x]` only the group has a telling name, so the value has to look the part. */
function isCredentialOfGroup({ key, value, path }: Setting): boolean {
  const group = String(path.at(-2));
  if (group === 'password') return hintOf(key) === 'none' && looksChosen(value);
  if (group === 'users') return key === 'admin' && (looksGenerated(value) || looksChosen(value));
  if (!group.endsWith('s') || RANDOM_NAME.test(value)) return false;
  const isTyped = /passwords$/i.test(group) && LETTERS_AND_DIGITS.test(value);
  if (!isTyped && !looksGenerated(value)) return false;
  return ['secret', 'ambiguous'].includes(hintOf(group.slice(0, -1))) && (hintOf(key) === 'none' || key === 'db');
}

export function credentialsOf(setting: Setting): FoundCredential[] {
  const { noun, key, meaning = key, value } = setting;
  // Among a chart's values such an echo names the key of a Secret. A variable holds the thing itself.
  if (noun === 'env' && echoesName(key, value)) return credentialsOfSetting('PASSWORD', value);
  if (key.endsWith('_OAUTH') && looksGenerated(value)) return credentialsOfSetting('token', value);
  return credentialsOfSetting(isCredentialOfGroup(setting) ? 'token' : meaning, value);
}
