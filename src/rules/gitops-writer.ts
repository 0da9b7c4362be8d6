import { and } from '../cel/expression.ts';
import { CHANGES_DATA, HAS_DATA } from '../cel/request.ts';
import { IS_FROM_GITOPS } from '../gitops/attribution.ts';
import { builtInSource } from '../gitops/sources/index.ts';
import { SOURCE_IS_UNDECIDED } from '../gitops/writer.ts';
import type { Decryption } from '../kinds/kustomization.ts';
import { quote } from '../text/words.ts';
import type { RuleFilter, RuleSelector } from './rule.ts';
import type { SecretWrite, Subject } from './subject.ts';

export const GITOPS_SELECTORS: readonly RuleSelector[] = ['users', 'groups', 'sources', 'apps', 'keys'];

/** The subject of a sentence, such as `Argo CD app "shop"`. */
export function writerOf({ place, actor: { source = '', app } }: Subject): string {
  if (place === 'check') return 'the manifest';
  const builtIn = builtInSource(source);
  if (!builtIn) return `GitOps source ${quote(source)}`;
  return app ? `${builtIn.title} ${builtIn.appNoun} ${quote(app)}` : builtIn.title;
}

export function lacksDecryption(decryption: Decryption | undefined): decryption is Exclude<Decryption, 'configured'> {
  return decryption !== undefined && decryption !== 'configured';
}

/** The keys that a GitOps source writes through one of the two fields, as far as the traces show. */
export function keysGivenAs(field: 'data' | 'stringData', { gitops }: SecretWrite): string[] {
  return gitops?.keys.filter((key) => gitops.stringDataKeys.has(key) === (field === 'stringData')) ?? [];
}

/** Every value that a GitOps source writes. The rules that share this are evaluated once. */
export const GITOPS_FILTER: RuleFilter = {
  writes: and(CHANGES_DATA, IS_FROM_GITOPS),
  creates: and(HAS_DATA, IS_FROM_GITOPS),
  undecided: and(SOURCE_IS_UNDECIDED, HAS_DATA),
  failsClosed: true,
};
