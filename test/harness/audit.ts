import { judge } from '../../src/policy/judge.ts';
import { storedSecretSubject, withStoredFacts } from '../../src/survey/stored-secret.ts';
import { NO_CLUSTER } from '../../src/cluster/lookups.ts';
import { NOW, policyOf } from './reviews.ts';

/** The finding of one rule for one stored Secret, or undefined. */
export async function storedFinding(rule, secret, lookups) {
  const subject = await storedSecretSubject(secret, policyOf(), { ...NO_CLUSTER, ...lookups }, NOW);
  return withStoredFacts(judge(subject, policyOf()), subject).find((finding) => finding.rule === rule);
}
