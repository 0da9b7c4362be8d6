import type { OutgoingHttpHeaders } from 'node:http';
import type { UserEntry } from './kubeconfig-file.ts';

/** A header is sent as Latin-1, and the API server reads its bytes as UTF-8. */
export function asHeaderValue(text: string): string {
  return Buffer.from(text).toString('latin1');
}

/** The uid, groups and extras to act under. client-node knows only the user's name. */
export function impersonationHeaders(user: UserEntry): OutgoingHttpHeaders {
  const headers: OutgoingHttpHeaders = {};
  if (user['as-uid']) headers['Impersonate-Uid'] = asHeaderValue(user['as-uid']);
  if (user['as-groups'].length > 0) headers['Impersonate-Group'] = user['as-groups'].map(asHeaderValue);
  for (const [key, values] of Object.entries(user['as-user-extra'] ?? {})) {
    if (values.length > 0) headers[`Impersonate-Extra-${encodeURIComponent(key)}`] = values.map(asHeaderValue);
  }
  return headers;
}
