/**
 * An error whose message secretgate wrote itself, and which is therefore fit to show.
 * The message of any other error may quote a Secret and is never shown.
 */
export class Problem extends Error {}

const SYSTEM_CAUSES = new Map([
  ['ENOENT', 'no such file or folder'],
  ['EACCES', 'permission denied'],
  ['EISDIR', 'it is a folder'],
  ['ENOTDIR', 'not a folder'],
  ['ELOOP', 'a loop of symbolic links'],
  ['EADDRINUSE', 'the port is in use'],
  ['EADDRNOTAVAIL', 'this host has no such address'],
  ['ECONNREFUSED', 'connection refused'],
  ['ECONNRESET', 'connection reset'],
  ['ENOTFOUND', 'no such host'],
  ['ABORT_ERR', 'no answer in time'],
]);

/** `ENOENT`, `ERR_TLS_CERT_ALTNAME_INVALID` */
const SYMBOLIC_CODE = /^[A-Z][A-Z0-9_]{2,60}$/;

/** The symbolic code of a Node.js or OpenSSL error. */
export function errorCode(error: unknown): string | undefined {
  const code = error instanceof Error && 'code' in error ? error.code : undefined;
  return typeof code === 'string' && SYMBOLIC_CODE.test(code) ? code : undefined;
}

/** Why something failed, in words that quote no input. */
export function causeOf(error: unknown): string {
  if (error instanceof Problem) return error.message;
  const code = errorCode(error);
  if (code !== undefined) return SYSTEM_CAUSES.get(code) ?? code;
  return `unexpected ${error instanceof Error ? error.constructor.name : typeof error}`;
}
