import { OTHER_KINDS } from '../inventory/inventory.ts';
import { SECRET_EXCEPTION } from '../kinds/secret-exception.ts';
import { SECRET } from '../kinds/secret.ts';
import { isDoubtful } from '../policy/origin.ts';
import { RULES } from '../rules/index.ts';
import type { Subject } from '../rules/subject.ts';
import type { Survey } from '../survey/survey.ts';
import type { UnreadList } from '../survey/sweep.ts';
import { isEssential } from '../survey/unread.ts';
import { SERVED_KINDS } from '../tools/index.ts';
import type { ReportResult } from './report-results.ts';

/** The types of subject whose rules look at other objects too. */
const SECOND_PASS: readonly Subject['type'][] = ['referrer', 'inventoried', 'exception'];

/** Says whether a result may still hold, although this audit did not find it. */
export function doubtsOf({ report, inventory, unread, undecided }: Survey): (result: ReportResult) => boolean {
  if (report.errors.length > 0 || isDoubtful(report.policy)) return () => true;
  const essential = unread.filter(isEssential);
  return ({ policy: id, resources: [about] }) => {
    if (!about) return false;
    if (undecided.has(about.uid ?? '')) return true;
    const { takes = [], needs = [] } = RULES.find((rule) => rule.id === id) ?? {};
    if (!needs.every((needed) => inventory.isComplete(needed))) return true;
    const isNear = ({ object }: UnreadList): boolean => !object || object.namespace === (about.namespace ?? '');
    if (takes.some((type) => SECOND_PASS.includes(type)) && essential.some(isNear)) return true;
    if (about.kind === SECRET_EXCEPTION.name) return report.incomplete;
    const kind = [SECRET, ...SERVED_KINDS].find(({ name }) => name === about.kind);
    if (!kind) return !inventory.isComplete(OTHER_KINDS);
    const hidesIt = (list: UnreadList): boolean => isNear(list) && (!list.object || list.object.name === about.name);
    return unread.some((list) => list.judgedKind === kind && hidesIt(list));
  };
}
