import { NO_CLUSTER } from '../../src/admission/subject.ts';
import { auditSecret } from '../../src/audit/secret.ts';
import { NOW, policyOf } from './reviews.ts';

/** The finding of one rule for one stored Secret, or undefined. */
export const storedFinding = async (rule, secret, lookups) =>
  (await auditSecret(secret, policyOf(), { ...NO_CLUSTER, ...lookups }, NOW)).find((finding) => finding.rule === rule);
