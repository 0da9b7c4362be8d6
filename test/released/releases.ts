import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CORE_SCHEMA, load } from 'js-yaml';
import { DAY, dayOf } from '../../src/text/time.ts';

function release(version, commit) {
  const folder = join(import.meta.dirname, version);
  // The webhook runs on the real clock, so the entry that is meant to hold must outlive any run of the tests.
  const policyText = readFileSync(join(folder, 'policy.yaml'), 'utf8').replace('2027-06-30', '2999-06-30');
  return { version, commit, folder, policyText, policy: load(policyText, { schema: CORE_SCHEMA }) };
}

/** Each has a folder with what its users stored, and with the facts that held in it. */
export const RELEASES = [release('0.1.0', '4d63343'), release('0.2.0', '4446a93')];

/** The exception of 0.2.0, which ends in so many days. */
export function releasedException(days) {
  const exception = load(readFileSync(join(import.meta.dirname, '0.2.0/exception.yaml'), 'utf8'));
  return { ...exception, spec: { ...exception.spec, expires: dayOf(Date.now() + days * DAY) } };
}
