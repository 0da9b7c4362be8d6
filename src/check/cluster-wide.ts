// A cluster-wide object that has a Secret made in many namespaces is held to the requirements of each.

import {
  type LabelSelector,
  NAME_LABEL,
  namespacesNamedBy,
  selects,
  selectsByNameOnly,
} from '../kinds/label-selector.ts';
import { type Finding, withRemark } from '../policy/finding.ts';
import { judge } from '../policy/judge.ts';
import type { Policy } from '../policy/policy.ts';
import { requiredOrigin } from '../rules/required-origin.ts';
import type { ObjectSubject } from '../rules/subject.ts';
import { printable } from '../text/words.ts';
import type { Offspring } from '../tools/tool.ts';

const hasName = (selector: LabelSelector, namespace: string): boolean =>
  namespacesNamedBy(selector)?.includes(namespace) ?? true;

/** Files do not show which namespaces there are, nor their labels. */
function reachOf({ namespaces, selectors }: Offspring, namespace: string): 'sure' | 'possible' | undefined {
  const labels = new Map([[NAME_LABEL, namespace]]);
  if (namespaces.includes(namespace) || selectors.some((one) => selects(one, labels) && selectsByNameOnly(one)))
    return 'sure';
  return selectors.some((one) => !selectsByNameOnly(one) && hasName(one, namespace)) ? 'possible' : undefined;
}

/** The findings about what the object makes, in each namespace. */
export function judgeOffspring(subject: ObjectSubject, policy: Policy): Finding[] {
  if (!('facts' in subject) || !subject.facts.offspring) return [];
  const { offspring } = subject.facts;
  const { kind, contents, namespaces, selectors } = offspring;
  // A pattern of the policy stands for the namespaces that it matches.
  const patterns = [...policy.requiringPatterns, ...policy.modePatterns];
  const candidates = [...namespaces, ...selectors.flatMap((one) => namespacesNamedBy(one) ?? []), ...patterns];
  return [...new Set(candidates)].flatMap((namespace) => {
    const reach = reachOf(offspring, namespace);
    if (!reach) return [];
    const made = { ...subject, ...contents, kind, metadata: { ...subject.metadata, namespace } };
    return judge(made, policy, [requiredOrigin]).map((found): Finding => {
      const shown = patterns.includes(namespace) ? { ...found, namespace: printable(namespace) } : found;
      const finding = withRemark(shown, { type: 'made by', kind: subject.kind.name, isSure: reach === 'sure' });
      return reach === 'sure' || finding.action === 'record'
        ? finding
        : { ...finding, action: 'warn', wouldDeny: false };
    });
  });
}
