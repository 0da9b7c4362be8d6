import { type ExceptionFinder, exceptionFor } from '../policy/exceptions.ts';
import { type Finding, remarkOf, withRemark } from '../policy/finding.ts';
import { detached, type Eventually } from './pending.ts';
import type { Verdict } from './response.ts';
import type { AdmissionContext } from './subject.ts';

const withoutOffer = (finding: Finding): Finding =>
  finding.offer ? withRemark({ ...finding, offer: undefined }, { type: 'no room for exceptions' }) : finding;

async function lookAgain(verdict: Verdict, { policy, lookups, now }: AdmissionContext): Promise<Verdict> {
  const fresh = await lookups.exceptions?.(verdict.findings[0]?.namespace ?? '');
  if (fresh === 'full') return { ...verdict, findings: verdict.findings.map(withoutOffer) };
  // The watch may have brought one since the reading began.
  const exceptionsIn: ExceptionFinder = (namespace) => [
    ...(fresh?.in(namespace) ?? []),
    ...policy.exceptionsIn(namespace),
  ];
  const excused = (finding: Finding): Finding => {
    if (finding.action !== 'deny') return finding;
    const claim = { ...finding, keys: finding.keys ?? [] };
    const { reason, ineffective } = exceptionFor(claim, { delegation: policy.delegation, exceptionsIn }, now);
    if (reason !== undefined) return { ...finding, action: 'record', allowlisted: reason };
    if (!ineffective || remarkOf(finding, 'exception without effect')) return finding;
    return withRemark(finding, { type: 'exception without effect', ...ineffective });
  };
  return { ...verdict, findings: verdict.findings.map(excused) };
}

/**
 * A sync can apply an exception and its Secret within milliseconds, before the watch has delivered the first. So
 * before a team is refused what it may exempt, its exceptions are read once more.
 */
export function withSecondLook(verdict: Eventually<Verdict>, context: AdmissionContext): Eventually<Verdict> {
  if (!context.policy.delegation || !context.lookups.exceptions) return verdict;
  if (verdict instanceof Promise) return verdict.then((found) => withSecondLook(found, context));
  const mayBeExcused = verdict.findings.some(({ offer, action }) => offer !== undefined && action === 'deny');
  if (!mayBeExcused) return verdict;
  return lookAgain({ ...verdict, findings: verdict.findings.map(detached) }, context);
}
