import type { KindName } from '../kinds/kind.ts';
import { SECRET } from '../kinds/secret.ts';
import { Problem } from '../text/problem.ts';

export interface Resource {
  readonly apiVersion: string;
  readonly plural: string;
}

export function resourceOf({ apiVersions: [apiVersion], plural }: KindName): Resource {
  return { apiVersion, plural };
}

export const SECRETS: Resource = resourceOf(SECRET);

/** Names come from labels, owner references and flags, and must stay one segment of the path. */
function segment(name: string): string {
  if (name === '' || name === '.' || name === '..') throw new Problem('not a valid Kubernetes name');
  return encodeURIComponent(name);
}

export function apiPath(apiVersion: string): string {
  const root = apiVersion.includes('/') ? 'apis' : 'api';
  return `/${root}/${apiVersion.split('/', 2).map(segment).join('/')}`;
}

export function pathTo({ apiVersion, plural }: Resource, namespace?: string, name?: string): string {
  const scope = namespace === undefined ? '' : `/namespaces/${segment(namespace)}`;
  return `${apiPath(apiVersion)}${scope}/${segment(plural)}${name === undefined ? '' : `/${segment(name)}`}`;
}
