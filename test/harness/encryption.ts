import { createHash } from 'node:crypto';
import { scratchFile } from './processes.ts';

export const secretFor = (seed, bytes = 32) =>
  createHash('sha256').update(seed).digest().subarray(0, bytes).toString('base64');

/** A provider whose keys derive from their names, or from `name=seed`. */
export const keyed = (provider, ...names) => ({
  [provider]: { keys: names.map((name) => ({ name: name.split('=')[0], secret: secretFor(name.split('=').at(-1)) })) },
});

export const IDENTITY = { identity: {} };
export const kms = (fields) => ({
  kms: { apiVersion: 'v2', name: 'vault', endpoint: 'unix:///nonexistent/kms.sock', ...fields },
});

export const entry = (resources, ...providers) => ({ resources, providers });
export const configuration = (...resources) => ({
  apiVersion: 'apiserver.config.k8s.io/v1',
  kind: 'EncryptionConfiguration',
  resources,
});
export const forSecrets = (...providers) => scratchFile(configuration(entry(['secrets'], ...providers)));

/** Whether an output shows any of the keys that the tests use. */
export const showsKey = (output) =>
  ['key1', 'key2', 'key3', 'other'].some((seed) => output.includes(secretFor(seed).slice(0, 12)));
