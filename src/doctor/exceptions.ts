import { type Cluster, readIfPresent } from '../cluster/client.ts';
import { apiPath } from '../cluster/paths.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { SECRET_EXCEPTION } from '../kinds/secret-exception.ts';
import { lapseOf } from '../policy/allowlist.ts';
import { standingOf } from '../policy/exceptions.ts';
import type { Policy } from '../policy/policy.ts';
import { describeStanding } from '../policy/wording.ts';
import type { Diagnosis } from '../report/doctor.ts';
import { readExceptions } from '../survey/exceptions.ts';
import { DAY } from '../text/time.ts';
import { count } from '../text/words.ts';
import { showName } from '../values/names.ts';
import { showObjectName, named } from '../values/naming.ts';
import { diagnoses } from './diagnosis.ts';
import { REINSTALL } from './installation.ts';
import { NOTICE_DAYS } from './policy.ts';

const { ok, warn } = diagnoses('exceptions');

const MAX_SHOWN = 20;

const titleOf = (name: ObjectName): string => `${SECRET_EXCEPTION.name} ${showObjectName(name)}`;

export async function checkExceptions(cluster: Cluster, { delegation }: Policy, now: number): Promise<Diagnosis[]> {
  const { exceptions, count: wellFormed, malformed } = await readExceptions(cluster, delegation, now);
  if (delegation && (await readIfPresent(cluster, apiPath(SECRET_EXCEPTION.apiVersions[0]))) === undefined)
    return [
      warn(
        'the policy delegates exceptions, but their CRD is not installed',
        `Set exceptions.installCRD=true. ${REINSTALL}`,
      ),
    ];

  const ailments = malformed.map((name) => `${titleOf(name)} has no effect: it is malformed`);
  let healthy = 0;
  for (const exception of [...exceptions.counting.all(), ...exceptions.idle.all()]) {
    const standing = standingOf(exception, delegation, now);
    if (standing.state !== 'Active')
      ailments.push(`${titleOf(exception)} has no effect: ${describeStanding(standing)}`);
    else if (lapseOf(exception) - now > NOTICE_DAYS * DAY) healthy++;
    else ailments.push(`${titleOf(exception)} expires on ${exception.expires}`);
  }
  if (ailments.length === 0)
    return delegation ? [ok(`${count(healthy, 'exception')}, of which none lapses within ${NOTICE_DAYS} days`)] : [];

  const full = exceptions.counting.fullNamespaces();
  const more = wellFormed + malformed.length - healthy - MAX_SHOWN;
  const messages = [
    ...(full.length > 0
      ? [`the newest exceptions of ${named('namespace', full, showName)} are over the size limit`]
      : []),
    ...ailments.slice(0, MAX_SHOWN),
    ...(more > 0 ? [`and ${more} more; see "kubectl get secretexceptions -A"`] : []),
  ];
  return messages.map((message) => warn(message, 'Ask its team to fix what it covers, or to renew it.'));
}
