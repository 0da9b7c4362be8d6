import { judge } from '../policy/judge.ts';
import { canaryNotice } from './canary.ts';
import type { Verdict } from './response.ts';
import type { AdmissionRequest } from './review.ts';
import { scrubPatch } from './scrub.ts';
import { type AdmissionContext, recreateSubjectOf, subjectOf } from './subject.ts';

export async function validate(request: AdmissionRequest, context: AdmissionContext): Promise<Verdict> {
  const subject = await subjectOf(request, context);
  return {
    findings: subject ? judge(subject, context.policy) : [],
    notice: canaryNotice('validate', request, context.policy),
  };
}

/**
 * Scrubs, and judges the updates that never get as far as `validate`. Of those only denials are reported:
 * if the re-create may pass, it will bring up its own warnings.
 */
export async function mutate(request: AdmissionRequest, context: AdmissionContext): Promise<Verdict> {
  const { policy } = context;
  const recreate = await recreateSubjectOf(request, context);
  const findings = recreate
    ? judge(recreate, policy).filter(({ action, wouldDeny }) => action === 'deny' || wouldDeny)
    : [];
  const { secret } = request;
  const scrubs = secret && policy.modeIn(secret.metadata.namespace) === 'enforce';
  return {
    findings,
    notice: canaryNotice('mutate', request, policy),
    patch: scrubs ? scrubPatch(secret, request.document, policy.scrubLastApplied) : undefined,
  };
}
