import type { X509Certificate } from 'node:crypto';
import { certificatesOf, decisiveOf } from '../kinds/secret-certificates.ts';
import { type Secret, valueOf } from '../kinds/secret.ts';
import { DAY, dayOf, MINUTE } from '../text/time.ts';
import { expiryOf, keyMatches } from '../values/certificate.ts';
import { namedKeys } from '../values/naming.ts';
import { offlineRule } from './rule.ts';
import type { SecretWrite } from './subject.ts';

export const EXPIRY_NOTICE = 30 * DAY;

/** cert-manager needs a moment to issue. */
const RENEWAL_SLACK = 10 * MINUTE;

function endingOf(key: string, chain: readonly X509Certificate[], { now, renewsAt, secret }: SecretWrite): string[] {
  const [leaf] = certificatesOf(secret).find(([name]) => name === 'tls.crt')?.[1] ?? [];
  const isRenewed = (one: X509Certificate): boolean =>
    renewsAt !== undefined &&
    now < renewsAt + RENEWAL_SLACK &&
    Math.max(now, renewsAt) < expiryOf(one) &&
    one.fingerprint256 === leaf?.fingerprint256;
  const decisive = decisiveOf(chain.filter((one) => !isRenewed(one)));
  if (!decisive || expiryOf(decisive) - now >= EXPIRY_NOTICE) return [];
  const own = decisive === leaf ? 'its certificate' : 'a certificate of its chain';
  const which = key === 'tls.crt' ? own : `the certificate in ${namedKeys([key])}`;
  return [`${which} ${expiryOf(decisive) < now ? 'ended' : 'ends'} on ${dayOf(expiryOf(decisive))}`];
}

const PAIR_FAULTS = {
  unreadable: 'tls.crt holds no readable certificate',
  mismatch: 'tls.key does not match the certificate',
  order: "its chain is in the wrong order: the key's own certificate must come first in tls.crt",
};

const MAX_FAULTS_SHOWN = 5;

function pairFaultOf(secret: Secret): keyof typeof PAIR_FAULTS | undefined {
  if (secret.type !== 'kubernetes.io/tls' || !secret.data.get('tls.crt')) return undefined;
  const chain = certificatesOf(secret).find(([name]) => name === 'tls.crt')?.[1] ?? [];
  if (chain.length === 0) return 'unreadable';
  const key = valueOf(secret, 'tls.key');
  // A Secret of this type with an empty key is how some tools hand out a CA certificate.
  if (key === '') return undefined;
  const position = chain.findIndex((one) => keyMatches(one, key));
  if (position === -1) return 'mismatch';
  return position === 0 ? undefined : 'order';
}

export const tlsExpiring = offlineRule({
  id: 'tls-expiring',
  defaultAction: 'warn',
  places: ['audit'],
  takes: ['write'],
  selectors: [],
  summary: 'a certificate in a Secret ends within 30 days, or does not match its key',
  explanation: `The API server checks neither, so the first sign is a failing handshake. The rule reads the whole chain,
ca.crt, and PEM certificates under any key of any Secret. It is quiet about a certificate that is still empty, one that
cert-manager will renew in time, a bundle that also holds a later CA, and a trust store of more than ten.

Renew the pair, or find out why its issuer has not. Allowlist certificates that something else renews in time.`,
  check(subject) {
    const endings = certificatesOf(subject.secret).flatMap(([key, chain]) => endingOf(key, chain, subject));
    const pairFault = pairFaultOf(subject.secret);
    const faults = pairFault === undefined ? endings : [...endings, PAIR_FAULTS[pairFault]];
    if (faults.length === 0) return [];
    const fix =
      endings.length === 0 && pairFault === 'order'
        ? 'Reorder tls.crt, each issuer after what it signed.'
        : 'Renew the pair, or find out why its issuer has not.';
    return [{ cause: `${faults.slice(0, MAX_FAULTS_SHOWN).join(', and ')}.`, fix }];
  },
});
