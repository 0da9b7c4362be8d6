import jsonpatch from 'jsonpatch';
import { type Decryption, undecryptedOf } from '../kinds/kustomization.ts';
import type { Owner } from '../kinds/metadata.ts';
import { PROTECTED_LABEL, protectionOf } from '../kinds/protection.ts';
import type { Secret } from '../kinds/secret.ts';
import { enforcedActionOf, type Finding } from '../policy/finding.ts';
import { judge } from '../policy/judge.ts';
import { enforcementIn, keepsProtectedSecrets, type Policy } from '../policy/policy.ts';
import { RULES } from '../rules/index.ts';
import type { SecretWrite } from '../rules/subject.ts';
import { clip } from '../text/words.ts';
import { canaryNotices } from './canary.ts';
import type { Patch } from './patch.ts';
import { type Eventually, judgedForAnswer, verdictOf } from './pending.ts';
import { recordPatch } from './record-changes.ts';
import type { Verdict } from './response.ts';
import type { AdmissionRequest } from './review.ts';
import { growthBy, scrubPatch } from './scrub.ts';
import { addedOwners, type AdmissionContext, deletionSubject, forcesRecreate, writeSubject } from './subject.ts';

const DECRYPTIONS: readonly Decryption[] = ['configured', 'substitutes', 'both', 'absent', 'unreadable'];
const OWNER_STATES: readonly Owner['state'][] = ['alive', 'terminating', 'gone', 'unreadable'];

const ON_WRITES = RULES.filter(({ places, takes }) => places.includes('admission') && takes.includes('write'));

/** The rules whose denials the deletion policy would give before /validate is asked. */
const REFUSED_EARLY = RULES.filter(({ filter }) => filter?.refusals);

const isDenial = ({ action }: Finding): boolean => action === 'deny';

function denialsAmong(findings: Finding[]): { findings: Finding[]; foreseen: Finding[] } {
  return { findings: findings.filter(isDenial), foreseen: findings.filter(({ wouldDeny }) => wouldDeny) };
}

function writeFindings(
  subject: ReturnType<typeof writeSubject>,
  { policy, lookups }: AdmissionContext,
  keep: (finding: Finding) => boolean = () => true,
): Eventually<Finding[]> {
  const { gitops } = subject;
  if (!gitops?.kustomization) return judge(subject, policy, ON_WRITES).filter(keep);
  const judgeFor = (decryption: Decryption): Finding[] =>
    judge({ ...subject, gitops: { ...gitops, decryption } }, policy, ON_WRITES).filter(keep);
  const answer = lookups.decryption(gitops.kustomization.namespace, gitops.kustomization.name);
  if (typeof answer === 'string') return judgeFor(answer);
  // Each outcome costs a run of the rules, so answers that mean the same for this Secret share one.
  const meanings = new Map(
    DECRYPTIONS.map((one): [Decryption, Decryption] => [one, undecryptedOf(one, subject.metadata) ?? 'both']),
  );
  return judgedForAnswer(meaningOf(answer, meanings), [...new Set(meanings.values())], judgeFor);
}

/** Apart from `writeFindings`, so that what waits has no way to reach the review. */
function meaningOf(answer: Promise<Decryption>, meanings: ReadonlyMap<Decryption, Decryption>): Promise<Decryption> {
  return answer.then((found) => meanings.get(found) ?? found);
}

function adoptionFindings(subject: SecretWrite, { policy, lookups }: AdmissionContext): Eventually<Finding[]>[] {
  const { place, kind, metadata, actor, now } = subject;
  return addedOwners(subject.secret, subject.old).map((reference) =>
    judgedForAnswer(lookups.owner(clip(metadata.namespace), reference), OWNER_STATES, (state) =>
      judge({ type: 'adoption', place, kind, metadata, actor, now, owner: { ...reference, state } }, policy),
    ),
  );
}

export function validate(request: AdmissionRequest, context: AdmissionContext): Eventually<Verdict> {
  const notices = canaryNotices('validate', request, context);
  if (!request.secret) {
    const deletion = deletionSubject(request, context);
    return { findings: deletion ? judge(deletion, context.policy) : [] };
  }
  const subject = writeSubject(request, request.secret, context);
  return verdictOf([writeFindings(subject, context), ...adoptionFindings(subject, context)], { notices });
}

/** Denies what would lose a protected Secret's values, and puts back the label that its controller drops. */
function protectUpdate(subject: SecretWrite, policy: Policy): ReturnType<typeof denialsAmong> & { patch: Patch } {
  const { metadata, controller } = subject;
  const keeps =
    controller !== undefined &&
    subject.protection === 'label' &&
    !metadata.labels.has(PROTECTED_LABEL) &&
    keepsProtectedSecrets(policy, metadata.namespace);
  const findings = judge(keeps ? { ...subject, controller: 'label kept' } : subject, policy, REFUSED_EARLY);
  const kept = findings.at(-1);
  if (!keeps || !kept || kept.allowlisted !== undefined || findings.some(isDenial))
    return { ...denialsAmong(findings), patch: [] };
  const patch: Patch =
    metadata.labels.size === 0
      ? [{ op: 'add', path: '/metadata/labels', value: { [PROTECTED_LABEL]: 'true' } }]
      : [{ op: 'add', path: `/metadata/labels/${PROTECTED_LABEL.replace('/', '~1')}`, value: 'true' }];
  return { findings: [kept], foreseen: [], patch };
}

function annotationPatch(secret: Secret, old: Secret | undefined, { policy, now }: AdmissionContext): Patch {
  const { namespace } = secret.metadata;
  const enforces = enforcementIn(policy, namespace).mode === 'enforce';
  const scrubbing = enforces ? scrubPatch(secret, policy.scrubLastApplied) : [];
  // Requirements rest on the record, so no label stops it.
  const records = policy.recordChanges && (enforces || policy.writtenFor(namespace).mode === 'enforce');
  return records ? [...scrubbing, ...recordPatch(secret, old, now, growthBy(scrubbing, secret))] : scrubbing;
}

/**
 * Scrubs, records changes, keeps a protection label, and judges what would never get as far as `validate`: what the deletion policy
 * refuses, and an update that the API server answers with a 422. Of those only denials are reported, since whatever
 * passes here brings up its warnings there.
 */
export function mutate(request: AdmissionRequest, context: AdmissionContext): Eventually<Verdict> {
  const { policy } = context;
  const { secret, old } = request;
  if (!secret) {
    const deletion = deletionSubject(request, context);
    return denialsAmong(deletion ? judge(deletion, policy, REFUSED_EARLY) : []);
  }
  const isProtected = old && protectionOf(old.metadata, policy.protects);
  const protecting = isProtected && protectUpdate(writeSubject(request, secret, context), policy);
  const recreate =
    old && forcesRecreate(secret, old)
      ? writeFindings(
          writeSubject(request, secret, context, true),
          context,
          (finding) => enforcedActionOf(finding) === 'deny',
        )
      : [];
  const patch = [...annotationPatch(secret, old, context), ...(protecting?.patch ?? [])];
  // The API server fails a write whose patch does not apply, whatever the failure policy. Better to throw here.
  if (patch.length > 0) jsonpatch.apply_patch(request.document, patch);
  return verdictOf([recreate, protecting?.findings ?? []], {
    foreseen: protecting?.foreseen,
    notices: canaryNotices('mutate', request, context),
    patch: patch.length > 0 ? patch : undefined,
  });
}
