import { type CipherGCMTypes, createDecipheriv } from 'node:crypto';
import { xsalsa20poly1305 } from '@noble/ciphers/salsa.js';
import { CIPHERS, type Method } from './configuration.ts';

export interface StoredValue {
  /** Its key in etcd, which aesgcm authenticates. */
  readonly key: Buffer;
  readonly value: Buffer;
}

export type Form = Pick<Method, 'provider' | 'name'>;

/** Protobuf, JSON and CBOR, as the API server stores them. */
const PLAIN_STARTS = [Buffer.from('k8s\0'), Buffer.from('{"'), Buffer.of(0xd9, 0xd9, 0xf7)];

const startsWith = (bytes: Uint8Array, start: Buffer): boolean => start.equals(bytes.subarray(0, start.length));
const isPlain = (bytes: Uint8Array): boolean => PLAIN_STARTS.some((start) => startsWith(bytes, start));
const prefixOf = ({ provider, name }: Form): Buffer =>
  Buffer.from(`k8s:enc:${provider}${provider.startsWith('kms') ? '' : ':v1'}:${name}:`);

/** The provider and its version, the key's name up to a colon, and what may be more of the name: `k8s:enc:aescbc:v1:key1:` */
const PREFIX = /^k8s:enc:(\w+:v\d):([^:\p{Cc}\uFFFD]{1,253}):((?:[\w.+-]{1,64}:){0,8})/u;
const MAX_PREFIX_BYTES = 400;

const AES_BLOCK_BYTES = 16;
const GCM_NONCE_BYTES = 12;
const GCM_TAG_BYTES = 16;
const SECRETBOX_NONCE_BYTES = 24;

function providerOf(label: string | undefined): Form['provider'] | undefined {
  if (label === 'kms:v1' || label === 'kms:v2') return label;
  return CIPHERS.find((cipher) => label === `${cipher}:v1`);
}

/** How a value is stored, or undefined if its prefix is not known. The name may run on into the ciphertext: see `trueForms`. */
export function formOf(value: Buffer): Form | undefined {
  if (isPlain(value)) return { provider: 'identity', name: '' };
  const [prefix = '', label, first = '', more = ''] = PREFIX.exec(value.toString('utf8', 0, MAX_PREFIX_BYTES)) ?? [];
  const provider = providerOf(label);
  if (provider === undefined) return undefined;
  // The name of a KMS v2 has no colon.
  if (provider === 'kms:v2') return { provider, name: first };
  const parts = [first, ...more.split(':').slice(0, -1)];
  if (provider === 'aescbc') {
    // aescbc writes whole blocks, so parts go back from the name to the ciphertext until that is whole.
    let ciphertextBytes = value.length - Buffer.byteLength(prefix);
    while (ciphertextBytes % AES_BLOCK_BYTES !== 0 && parts.length > 1) {
      const part = parts.pop() ?? '';
      ciphertextBytes += `${part}:`.length;
    }
  }
  return { provider, name: parts.join(':') };
}

/** A longer ending of a name does not come twice by chance. */
const MAX_CHANCE_ENDING = 1;

/**
 * A key's name may hold colons, and nothing marks its end, so about one value in a thousand seems to have a longer name
 * than it does. Returns the function that takes that chance ending off again. A name is true if a file has it, if no
 * shorter one was seen, or if its ending is too long to have come twice by chance.
 */
export function trueForms(seen: readonly (Form & { count: number })[], known: readonly Form[]): (form: Form) => Form {
  const idOf = ({ provider, name }: Form): string => `${provider} ${name}`;
  const inFile = new Set(known.map(idOf));
  const counts = new Map<string, number>();
  for (const form of seen) counts.set(idOf(form), (counts.get(idOf(form)) ?? 0) + form.count);
  return function trueForm(form: Form): Form {
    const cut = form.name.lastIndexOf(':');
    if (cut === -1 || inFile.has(idOf(form))) return form;
    const ending = form.name.slice(cut + 1);
    const recurs = (counts.get(idOf(form)) ?? 0) > 1;
    if (recurs && ending.length > MAX_CHANCE_ENDING) return form;
    const shorter = { provider: form.provider, name: form.name.slice(0, cut) };
    return inFile.has(idOf(shorter)) || counts.has(idOf(shorter)) ? trueForm(shorter) : form;
  };
}

function gcmAlgorithmFor(key: Buffer): CipherGCMTypes {
  const bits = key.length * 8;
  if (bits === 128) return 'aes-128-gcm';
  return bits === 192 ? 'aes-192-gcm' : 'aes-256-gcm';
}

/** Each provider writes its nonce first. `context` is what aesgcm authenticates besides the value. */
function decrypt(provider: Method['provider'], key: Buffer, sealed: Buffer, context: Buffer): Uint8Array {
  if (provider === 'secretbox') {
    const nonce = sealed.subarray(0, SECRETBOX_NONCE_BYTES);
    return xsalsa20poly1305(key, nonce).decrypt(sealed.subarray(SECRETBOX_NONCE_BYTES));
  }
  if (provider === 'aescbc') {
    const decipher = createDecipheriv(`aes-${key.length * 8}-cbc`, key, sealed.subarray(0, AES_BLOCK_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(AES_BLOCK_BYTES)), decipher.final()]);
  }
  const decipher = createDecipheriv(gcmAlgorithmFor(key), key, sealed.subarray(0, GCM_NONCE_BYTES))
    .setAAD(context)
    .setAuthTag(sealed.subarray(-GCM_TAG_BYTES));
  return Buffer.concat([decipher.update(sealed.subarray(GCM_NONCE_BYTES, -GCM_TAG_BYTES)), decipher.final()]);
}

/** A local key has to decrypt the value, since the right name can have the wrong bytes. A KMS can only be matched by name. */
export function canRead(method: Method, { key: context, value }: StoredValue): boolean {
  if (method.provider === 'identity') return isPlain(value);
  const prefix = prefixOf(method);
  if (!startsWith(value, prefix)) return false;
  try {
    return !method.key || isPlain(decrypt(method.provider, method.key, value.subarray(prefix.length), context));
  } catch {
    return false;
  }
}
