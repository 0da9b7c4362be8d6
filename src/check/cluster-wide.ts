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
import { isStandingDenial, movedTo } from './stakes.ts';

type ToolSubject = Extract<ObjectSubject, { facts: unknown }>;

const hasName = (selector: LabelSelector, namespace: string): boolean =>
  namespacesNamedBy(selector)?.includes(namespace) ?? true;

/** Files do not show which namespaces there are, nor their labels. */
function reachOf({ namespaces, selectors }: Offspring, namespace: string): 'sure' | 'possible' | undefined {
  const labels = new Map([[NAME_LABEL, namespace]]);
  if (namespaces.includes(namespace) || selectors.some((one) => selects(one, labels) && selectsByNameOnly(one)))
    return 'sure';
  return selectors.some((one) => !selectsByNameOnly(one) && hasName(one, namespace)) ? 'possible' : undefined;
}

/** A pattern of the policy stands for the namespaces that it matches. */
function judgeIn(namespace: string, offspring: Offspring, subject: ToolSubject, policy: Policy): Finding[] {
  const reach = reachOf(offspring, namespace);
  if (!reach) return [];
  const { kind, contents } = offspring;
  const made = movedTo(namespace, { ...subject, ...contents, kind });
  return judge(made, policy, [requiredOrigin]).map((found): Finding => {
    const shown = namespace.includes('*') ? { ...found, namespace: printable(namespace) } : found;
    const finding = withRemark(shown, { type: 'made by', kind: subject.kind.name, isSure: reach === 'sure' });
    return reach === 'sure' || finding.action === 'record' ? finding : { ...finding, action: 'warn', wouldDeny: false };
  });
}

/** The findings about what the object makes, in each namespace. */
export function judgeOffspring(subject: ObjectSubject, policy: Policy): Finding[] {
  if (!('facts' in subject) || !subject.facts.offspring) return [];
  const { offspring } = subject.facts;
  const { requiringPatterns, modePatterns } = policy;
  const judgeEach = (namespaces: readonly string[]): Finding[] =>
    [...new Set(namespaces)].flatMap((namespace) => judgeIn(namespace, offspring, subject, policy));
  const named = [...offspring.namespaces, ...offspring.selectors.flatMap((one) => namespacesNamedBy(one) ?? [])];
  const findings = judgeEach([...named, ...requiringPatterns]);
  if (findings.some(isStandingDenial)) return findings;
  // A part of a requirement's namespaces may be enforced: `prod-*-shop` is both `prod-*` and `*-shop`.
  const parts = modePatterns.flatMap((mode) => [mode, ...requiringPatterns.map((one) => one.replace('*', () => mode))]);
  return [...findings, ...judgeEach(parts).filter(isStandingDenial).slice(0, 1)];
}
