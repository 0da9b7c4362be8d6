import type { SecureContextOptions } from 'node:tls';
import { errorCode } from '../text/problem.ts';

/** OpenSSL's ways of saying that a server's certificate does not lead to a CA that is trusted and valid. */
const UNTRUSTED_CODES = [
  'CERT_HAS_EXPIRED',
  'CERT_SIGNATURE_FAILURE',
  'DEPTH_ZERO_SELF_SIGNED_CERT',
  'SELF_SIGNED_CERT_IN_CHAIN',
  'UNABLE_TO_GET_ISSUER_CERT',
  'UNABLE_TO_GET_ISSUER_CERT_LOCALLY',
  'UNABLE_TO_VERIFY_LEAF_SIGNATURE',
];

/** Whether a connection failed in a way that another CA could mend. */
export function isUntrusted(error: unknown): boolean {
  return UNTRUSTED_CODES.includes(errorCode(error) ?? '');
}

/** Trusts each certificate in `ca`, as kubectl and etcdctl do. Node alone would refuse an intermediate without its root. */
export function trusting(ca: SecureContextOptions['ca']): SecureContextOptions {
  return { ca, allowPartialTrustChain: ca !== undefined };
}
