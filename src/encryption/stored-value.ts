import { createDecipheriv } from 'node:crypto';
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

/** How a value is stored, or undefined if its prefix is not known. The name may run on into the ciphertext: see `trueForms`. */
export function formOf(value: Buffer): Form | undefined {
  if (isPlain(value)) return { provider: 'identity', name: '' };
  const [head = '', label, first = '', more = ''] =
    /^k8s:enc:(\w+:v\d):([^:\p{Cc}\uFFFD]{1,253}):((?:[\w.+-]{1,64}:){0,8})/u.exec(value.toString('utf8', 0, 400)) ??
    [];
  const provider =
    label === 'kms:v1' || label === 'kms:v2' ? label : CIPHERS.find((cipher) => label === `${cipher}:v1`);
  if (provider === 'kms:v2') return { provider, name: first };
  const parts = [first, ...more.split(':').slice(0, -1)];
  // aescbc writes whole blocks, which shows where its name ends.
  for (let rest = value.length - Buffer.byteLength(head); provider === 'aescbc' && rest % 16 !== 0 && parts.length > 1;)
    rest += (parts.pop() ?? '').length + 1;
  return provider && { provider, name: parts.join(':') };
}

/**
 * A key's name may hold colons, and nothing marks its end, so about one value in a thousand seems to have a longer name
 * than it does. Returns the function that takes that chance ending off again. A name is true if a file has it, if no
 * shorter one was seen, or if its ending is too long to have come twice by chance.
 */
export function trueForms(seen: readonly (Form & { count: number })[], known: readonly Form[]): (form: Form) => Form {
  const idOf = ({ provider, name }: Form): string => `${provider} ${name}`;
  const counts = new Map<string, number>(known.map((form) => [idOf(form), Infinity]));
  for (const form of seen) counts.set(idOf(form), (counts.get(idOf(form)) ?? 0) + form.count);
  return function trueForm(form: Form): Form {
    const count = counts.get(idOf(form)) ?? 0;
    const cut = form.name.lastIndexOf(':');
    const shorter = { provider: form.provider, name: form.name.slice(0, cut) };
    const recurs = count === Infinity || (count > 1 && form.name.length - cut > 2);
    return cut === -1 || recurs || !counts.has(idOf(shorter)) ? form : trueForm(shorter);
  };
}

function decrypt(provider: Method['provider'], key: Buffer, sealed: Buffer, context: Buffer): Uint8Array {
  if (provider === 'secretbox') return xsalsa20poly1305(key, sealed.subarray(0, 24)).decrypt(sealed.subarray(24));
  if (provider === 'aescbc') {
    const decipher = createDecipheriv(`aes-${key.length * 8}-cbc`, key, sealed.subarray(0, 16));
    return Buffer.concat([decipher.update(sealed.subarray(16)), decipher.final()]);
  }
  const algorithm = (['aes-128-gcm', 'aes-192-gcm'] as const)[key.length / 8 - 2] ?? 'aes-256-gcm';
  const decipher = createDecipheriv(algorithm, key, sealed.subarray(0, 12))
    .setAAD(context)
    .setAuthTag(sealed.subarray(-16));
  return Buffer.concat([decipher.update(sealed.subarray(12, -16)), decipher.final()]);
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
