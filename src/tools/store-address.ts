// Teams reach one store in their own ways. This is what stays the same, of a provider of External Secrets and of its entries.

import { type Fields, fieldsAt, isFields, textAt } from '../text/fields.ts';
import { wordList } from '../text/words.ts';

/** The fields of a provider that say who asks and how, and not where the entries are. */
const OF_LOGIN = new Set(
  wordList(`auth authRef authSecretRef authType serviceAccountRef identityId tenantId principalType username password token
    accessToken apiKey accessKey secretKey clientId clientSecret additionalRoles externalID sessionTags sessionTagsPolicy
    customSessionTags transitiveTagKeys caBundle caProvider tls useAzureSDK readYourWrites forwardInconsistent checkAndSet`),
);

function placeIn(field: string, value: unknown): unknown {
  if (OF_LOGIN.has(field)) return undefined;
  if (typeof value !== 'string') return value;
  // Of Amazon's role, only the account says where.
  return field === 'role' ? value.split(':role/')[0] : value.replace(/\/$/, '');
}

/** Undefined if only the login tells, as Doppler's token does for a store that names no project. */
export function addressOf(provider: Fields): string | undefined {
  if (isFields(provider.doppler) && textAt(provider, 'doppler', 'project') === '') return undefined;
  return JSON.stringify(provider, placeIn);
}

/** `arn:aws:secretsmanager:eu-west-1:1:secret:` */
const BEFORE_NAME = /^arn:[-\w]+:secretsmanager:[-\w]*:\d*:secret:/;
/** What Amazon adds to the name, unlike a word of six letters: `-Ab3dEf` */
const RANDOM_SUFFIX = /-(?![a-z]{6})[A-Za-z\d]{6}$/;

const withoutPrefix = (text: string, prefix: string): string =>
  text.startsWith(prefix) ? text.slice(prefix.length) : text;

/** Amazon takes an entry's ARN for its name, and Vault a path with or without its mount and `data`. */
export function usualSpellingIn(provider: Fields): (entry: string) => string {
  const vault = provider.vault ?? provider.openBao;
  const mount = textAt(vault, 'path');
  const hasData = isFields(vault) && fieldsAt(vault).version !== 'v1';
  return (entry) => {
    if (BEFORE_NAME.test(entry)) return entry.replace(BEFORE_NAME, '').replace(RANDOM_SUFFIX, '');
    if (mount === '') return hasData ? entry.replace(/^([^/]+)\/data\//, '$1/') : entry;
    const inMount = withoutPrefix(entry, `${mount}/`);
    return hasData && inMount !== entry ? withoutPrefix(inMount, 'data/') : inMount;
  };
}
