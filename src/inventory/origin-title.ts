import { builtInSource } from '../gitops/sources/index.ts';
import type { KindAndName } from '../kinds/metadata.ts';
import { printable, qualifiedName } from '../text/words.ts';
import { isProduct, type Origin } from './origin.ts';

export const titleOfObject = ({ kind, name }: KindAndName): string => `${kind} ${name}`;

/** The object, app, release or program that writes a Secret, if it has a name. */
export function nameOfOrigin(origin: Origin): string | undefined {
  switch (origin.type) {
    case 'gitops':
      return origin.app;
    case 'helm':
      return origin.release;
    case 'controller':
    case 'manual':
      return origin.owner ? titleOfObject(origin.owner) : origin.manager;
    case 'copy':
      return origin.source && qualifiedName(origin.source);
    case 'unknown':
      return undefined;
    default:
      return origin.name;
  }
}

const TITLES = {
  helm: 'Helm release',
  controller: 'made by',
  manual: 'by hand, with',
  unknown: 'unknown',
};

function nounOf(origin: Origin): string {
  if (isProduct(origin)) return origin.kind;
  if (origin.type === 'copy') return origin.source ? 'copy of' : 'copy from another namespace';
  if (origin.type !== 'gitops') return TITLES[origin.type];
  const builtIn = builtInSource(origin.source);
  if (!builtIn) return `GitOps ${origin.source}`;
  return origin.app ? `${builtIn.title} ${builtIn.appNoun}` : builtIn.title;
}

/** `ExternalSecret db`, `Argo CD app shop` */
export function shortTitleOfOrigin(origin: Origin): string {
  const name = nameOfOrigin(origin);
  return printable(name ? `${nounOf(origin)} ${name}` : nounOf(origin));
}

/** `ExternalSecret db, from SecretStore vault` */
export function titleOfOrigin(origin: Origin): string {
  const store = isProduct(origin) ? origin.store : undefined;
  return store ? `${shortTitleOfOrigin(origin)}, from ${titleOfObject(store)}` : shortTitleOfOrigin(origin);
}
