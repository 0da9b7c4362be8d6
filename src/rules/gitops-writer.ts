import { BUILT_IN_SOURCES } from '../policy/sources.ts';
import { quote } from '../text.ts';
import type { RuleSelector } from './rule.ts';
import type { Decryption, Subject } from './subject.ts';

export const GITOPS_SELECTORS: readonly RuleSelector[] = ['users', 'groups', 'sources', 'apps', 'keys'];

/** The subject of a sentence, such as `Argo CD app "shop"`. */
export function writerOf({ place, actor: { source = '', app } }: Subject): string {
  if (place === 'check') return 'the manifest';
  const builtIn = BUILT_IN_SOURCES.find(({ name }) => name === source);
  if (!builtIn) return `GitOps source ${quote(source)}`;
  return app ? `${builtIn.title} ${builtIn.appNoun} ${quote(app)}` : builtIn.title;
}

export function isBlind(decryption: Decryption | undefined): decryption is Exclude<Decryption, 'configured'> {
  return decryption !== undefined && decryption !== 'configured';
}
