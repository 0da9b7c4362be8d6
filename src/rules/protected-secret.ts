import { hasProtectedLabel, isSealingKey, PROTECTED_LABEL, type Protection } from '../kinds/protection.ts';
import { type Secret, writtenKeys } from '../kinds/secret.ts';
import { EXTERNAL_SECRET } from '../tools/external-secrets.ts';
import { showKey } from '../values/names.ts';
import { namedKeys, quoteName } from '../values/naming.ts';
import { detachAdvice, disownAdvice, liftAdvice, WHY_PROTECTED } from './protection-advice.ts';
import { PROTECTION_FILTER } from './protection-filter.ts';
import { aboutKeys, admissionRule, type AdmissionViolation } from './rule.ts';
import type { Deletion, InventoriedSubject, SecretWrite } from './subject.ts';

function deletion(subject: Deletion, protection: Protection): AdmissionViolation {
  const [why, lift] = [WHY_PROTECTED[protection], liftAdvice(subject, protection)];
  switch (subject.by) {
    case 'namespace controller':
      // Refusing would leave the namespace in Terminating for ever.
      return {
        variant: 'deleted with namespace',
        cause: `it was deleted with its namespace, although ${why}.`,
        fix: 'If that was a mistake, restore it from a backup.',
        brief: 'goes with its namespace',
        atMost: 'record',
      };
    case 'garbage collector':
      return {
        variant: 'collected',
        cause: `the garbage collector wants it, as its owner is going or gone, but ${why}. It will keep trying.`,
        fix: `${disownAdvice(subject)} Or let it go. ${lift}`,
        brief: 'is protected; remove its owner reference',
      };
    case 'External Secrets':
      return {
        variant: 'deleted by External Secrets',
        cause: `it may not be deleted, because ${why}. If External Secrets is deleting it, its ExternalSecret is waiting: in Terminating, or to make the Secret of a new target.name.`,
        fix: `${detachAdvice(subject)} Or let it go. ${lift}`,
        brief: 'is protected; its ExternalSecret would wait',
      };
    case 'client':
      return {
        variant: 'deleted',
        cause: `it may not be deleted, because ${why}.`,
        fix: lift,
        brief: 'is protected; lift that before deleting it',
      };
  }
}

function lostValues(subject: SecretWrite, old: Secret, protection: Protection): AdmissionViolation[] {
  const { secret } = subject;
  const [why, fix] = [WHY_PROTECTED[protection], liftAdvice(subject, protection)];
  const lost = writtenKeys(old).filter((key) => !secret.data.get(key));
  if (lost.length > 0 && writtenKeys(secret).length === 0)
    return [
      {
        variant: 'emptied',
        cause: `it may not be emptied, because ${why}.`,
        fix,
        brief: 'is protected; lift that before emptying it',
      },
    ];
  const sealingKey = isSealingKey(old.metadata) ? old.data.get('tls.key') : undefined;
  if (sealingKey && sealingKey !== secret.data.get('tls.key')) {
    const removed = lost.includes('tls.key');
    return [
      {
        variant: removed ? 'sealing key removed' : 'sealing key replaced',
        cause: `this update ${removed ? 'removes or blanks' : 'replaces'} the tls.key of a sealing key, without which nothing that it sealed can be opened.`,
        fix: removed ? fix : 'If that was a mistake, restore it from a backup.',
        brief: 'loses its sealing key; keep tls.key',
        atMost: removed ? undefined : 'warn',
      },
    ];
  }
  return aboutKeys(lost, (keys) => ({
    cause: `this update removes or blanks ${namedKeys(keys)}, although ${why}.`,
    fix: 'If that was a mistake, restore the value from a backup.',
    brief: 'is protected and loses a key; check that this is meant',
    atMost: 'warn',
  }));
}

function liftedProtection(subject: SecretWrite, old: Secret, protection: Protection): AdmissionViolation[] {
  const { metadata, controller } = subject;
  if (protection === 'policy' || isSealingKey(metadata) || hasProtectedLabel(metadata)) return [];
  if (controller === 'label kept') {
    return [
      {
        variant: 'label kept',
        cause: `its controller's rewrite left out the label ${PROTECTED_LABEL}, which was put back.`,
        fix: `That holds only while a replica is up; protectedSecrets always does. To lift it, use "kubectl label".`,
        brief: 'keeps its protection label; "kubectl label" lifts it',
        atMost: 'warn',
      },
    ];
  }
  const dropped = controller !== undefined && hasProtectedLabel(old.metadata) && !metadata.labels.has(PROTECTED_LABEL);
  return [
    {
      variant: 'lifted',
      cause: `${dropped ? "its controller's rewrite" : 'this update'} lifts its protection, so it can now be deleted.`,
      fix: 'If that was not meant, label it again, or list it in protectedSecrets.',
      brief: 'loses its protection label; list it in protectedSecrets',
      atMost: dropped ? 'warn' : 'record',
    },
  ];
}

/** The garbage collector leaves an object alone while any of its owners lives. */
function deadOwners(subject: SecretWrite): AdmissionViolation[] {
  const { owners = [] } = subject;
  const [first] = owners;
  if (!first || !owners.every(({ state }) => state === 'gone' || state === 'terminating')) return [];
  const waits = first.state === 'terminating' && first.kind === EXTERNAL_SECRET.name;
  const owner = `its owner, ${showKey(first.kind)} ${quoteName(first.name)},`;
  return [
    {
      variant: `owner ${first.state}`,
      cause: waits
        ? `${owner} stays in Terminating until it has deleted this protected Secret.`
        : `${owner} is ${first.state}, so the garbage collector keeps trying to delete it, and only its protection stops that.`,
      fix: waits ? detachAdvice(subject) : disownAdvice(subject),
      brief: 'has no living owner; remove its owner reference',
      atMost: 'warn',
    },
  ];
}

function formerTarget(subject: InventoriedSubject): AdmissionViolation[] {
  const { secret, inventory } = subject;
  const owner = secret.owners.find(({ kind }) => kind === EXTERNAL_SECRET.name);
  const target = owner && inventory.targetOf(EXTERNAL_SECRET, { namespace: secret.namespace, name: owner.name });
  if (!secret.protection || !owner || target === undefined || target === secret.name) return [];
  return [
    {
      variant: 'former target',
      secrets: [secret.name, target],
      cause: `ExternalSecret ${quoteName(owner.name)} now targets ${quoteName(target)}, and makes that only once it has deleted this protected Secret.`,
      fix: detachAdvice(subject),
      brief: 'is protected; its ExternalSecret is waiting',
      atMost: 'warn',
    },
  ];
}

export const protectedSecret = admissionRule({
  id: 'protected-secret',
  defaultAction: 'deny',
  ignoresLabels: true,
  places: ['admission', 'audit'],
  takes: ['write', 'deletion', 'inventoried'],
  selectors: ['users', 'groups'],
  summary: 'a protected Secret is deleted or emptied, or a protected Namespace is deleted',
  explanation: `A Secret is protected if it is listed in protectedSecrets, is labelled secretgate/protected=true, or is a
Sealed Secrets sealing key. That holds against the garbage collector and deletecollection and, through the chart's
deletion policy, while the webhook is down. It does not hold against the deletion of its namespace, which is only
logged: to stop that, give the Namespace the same label.
A sealing key may not lose tls.key. Any other loss of a key is a warning, and the lifting of a label is logged. "audit"
warns of a protected Secret that the garbage collector or External Secrets is waiting to delete.
To delete one on purpose, first remove the label or the policy entry.`,
  filter: PROTECTION_FILTER,
  example: {
    stored: { metadata: { labels: { [PROTECTED_LABEL]: 'true' } }, data: { password: 'eA==' } },
    applied: { data: { password: '' } },
  },
  check(subject) {
    if (subject.type === 'inventoried') return formerTarget(subject);
    const { protection } = subject;
    if (!protection) return [];
    if (subject.type === 'deletion') return [deletion(subject, protection)];
    const { old } = subject;
    return old
      ? [...lostValues(subject, old, protection), ...liftedProtection(subject, old, protection)]
      : deadOwners(subject);
  },
});
