import { lapseOf } from '../policy/allowlist.ts';
import type { PolicyOrigin } from '../policy/origin.ts';
import type { Policy } from '../policy/policy.ts';
import type { Diagnosis } from '../report/doctor.ts';
import { describeInvalidLabels, describeLoosened, describePolicy } from '../report/policy.ts';
import { DAY } from '../text/time.ts';
import { clip, quote } from '../text/words.ts';
import { diagnoses, NEEDS_RIGHTS } from './diagnosis.ts';
import { type Installation, REINSTALL } from './installation.ts';

/** `loaded` are the digests that answering replicas gave. */
export function checkPolicy(
  policy: Policy,
  { validating, mutating }: Installation,
  loaded: readonly string[],
): Diagnosis {
  const { ok, warn, fail, unknown } = diagnoses('policy');
  if (
    [validating, mutating].some(
      ({ metadata }) => metadata.annotations.get('secretgate/policy-sha256') !== policy.digest,
    )
  ) {
    const message =
      "the API server's filter was built from another policy than the ConfigMap holds, so it may drop writes that the rules would flag";
    return fail(message, `Change the policy in the chart's values, not in the ConfigMap. ${REINSTALL}`);
  }
  if (loaded.length === 0) return unknown('no replica said which policy it has loaded', 'Fix the canaries first.');
  if (loaded.some((digest) => digest !== policy.digest)) {
    const fix =
      'A change takes two seconds, or two minutes if the replicas cannot watch the ConfigMap. If this lasts, look for "policy" in the replicas\' logs.';
    return fail('a replica has loaded another policy than the filter was built from', fix);
  }
  const message = `the filter and the replicas that answered match ${describePolicy(policy.origin)}`;
  const widened = validating.metadata.annotations.get('secretgate/filter-widened');
  if (widened !== undefined && policy.mode !== 'warn') {
    return warn(
      `${message}; ${clip(widened)} did not fit in the filter, so more writes pass while no replica is up`,
      'Shorten the list, for example with * in its patterns.',
    );
  }
  const but = policy.followsLabels ? ', but where a label enforces' : '';
  return policy.mode === 'warn'
    ? warn(`${message}; in warn mode nothing is denied${but}`, 'Set policy.mode=enforce when ready.')
    : ok(message);
}

/** How long before an entry or an exception lapses that is worth a warning. */
export const NOTICE_DAYS = 14;

export function checkAllowlist({ entries }: Policy, now: number): Diagnosis[] {
  const { ok, warn } = diagnoses('allowlist');
  const lapsing = entries.flatMap((entry, index) => {
    const left = lapseOf(entry) - now;
    const message = `allowlist[${index}] (${quote(entry.reason)}) ${left > 0 ? 'expires' : 'expired'} on ${entry.expires ?? ''}`;
    return left > NOTICE_DAYS * DAY ? [] : [warn(message, 'Fix what it covers and remove it, or extend it.')];
  });
  return lapsing.length > 0 ? lapsing : [ok(`no entry lapses within ${NOTICE_DAYS} days`)];
}

export function checkLabels({ labels }: PolicyOrigin): Diagnosis[] {
  const { ok, warn, unknown } = diagnoses('labels');
  if (!labels) return [];
  if ('cause' in labels) return [unknown(`the Namespaces could not be read: ${labels.cause}`, NEEDS_RIGHTS)];
  const invalid = describeInvalidLabels(labels);
  return [
    ok(describeLoosened(labels) ?? 'no label has loosened a namespace'),
    ...(invalid ? [warn(invalid, 'Correct the label, or remove it.')] : []),
  ];
}
