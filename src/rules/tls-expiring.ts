import { valueOf } from '../kinds/secret.ts';
import { DAY, dayOf } from '../text/time.ts';
import { certificatesIn, expiryOf, keyMatches } from '../values/certificate.ts';
import { offlineRule } from './rule.ts';

function faultsOf(cert: string, key: string, now: number): string[] {
  const [leaf] = certificatesIn(cert);
  if (!leaf) return ['tls.crt holds no readable certificate'];
  const expiry = expiryOf(leaf);
  const faults =
    expiry - now < 30 * DAY ? [`its certificate ${expiry < now ? 'ended' : 'ends'} on ${dayOf(expiry)}`] : [];
  // A Secret of this type with an empty key is how some tools hand out a CA certificate.
  return key === '' || keyMatches(leaf, key) ? faults : [...faults, 'tls.key does not match the certificate'];
}

export const tlsExpiring = offlineRule({
  id: 'tls-expiring',
  defaultAction: 'warn',
  places: ['audit'],
  takes: ['write'],
  selectors: [],
  summary: "a TLS Secret's certificate ends within 30 days, or does not match its key",
  explanation: `The API server checks neither, so the first sign is a failing handshake. A Secret whose certificate is
still empty, waiting for its issuer, passes.

Renew the pair, or find out why its issuer has not. Allowlist certificates that are short-lived by design.`,
  check({ secret, now }) {
    const cert = secret.type === 'kubernetes.io/tls' ? valueOf(secret, 'tls.crt') : '';
    const faults = cert === '' ? [] : faultsOf(cert, valueOf(secret, 'tls.key'), now);
    return faults.length === 0
      ? []
      : [{ cause: `${faults.join(', and ')}.`, fix: 'Renew the pair, or find out why its issuer has not.' }];
  },
});
