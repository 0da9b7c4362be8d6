import { expect } from 'vitest';
import { NO_CLUSTER } from '../../src/cluster/lookups.ts';
import { kindAmong } from '../../src/kinds/kind.ts';
import { parseException } from '../../src/kinds/secret-exception.ts';
import { GatheredExceptions } from '../../src/policy/gathered-exceptions.ts';
import { judge } from '../../src/policy/judge.ts';
import { withExceptions } from '../../src/policy/policy.ts';
import { DELEGABLE_RULES } from '../../src/policy/schema.ts';
import { Scan } from '../../src/scan/scan.ts';
import { judgeExceptions } from '../../src/survey/exception-uses.ts';
import { listedSubject } from '../../src/survey/listed-object.ts';
import { storedSecretSubject, withStoredFacts } from '../../src/survey/stored-secret.ts';
import { secretRowsOf } from '../../src/survey/survey.ts';
import { DAY, timeOf } from '../../src/text/time.ts';
import { SERVED_KINDS } from '../../src/tools/index.ts';
import { CANARY, exception, leaksIn, objectOf, secret } from './manifests.ts';
import { NOW, policyOf } from './reviews.ts';

/** The finding of one rule for one stored Secret, or undefined. */
export async function storedFinding(rule, secret, lookups) {
  const subject = await storedSecretSubject(secret, policyOf(), { ...NO_CLUSTER, ...lookups }, NOW);
  return withStoredFacts(judge(subject, policyOf()), subject).find((finding) => finding.rule === rule);
}

export const daysAgo = (days) => timeOf(NOW - days * DAY);

/** An entry of `managedFields` that owns these keys. */
export const wrote = (manager, days, keys, field = 'data') => ({
  manager,
  operation: field === 'data' ? 'Update' : 'Apply',
  time: daysAgo(days),
  fieldsV1: { [`f:${field}`]: Object.fromEntries(keys.map((key) => [`f:${key}`, {}])) },
});

export const ESO = 'externalsecrets.external-secrets.io/db';

/** An ExternalSecret for shop/db, made 200 days ago, that has synced its first generation. */
export const externalSecret = (spec, generation = 1) =>
  objectOf('external-secrets.io/v1', 'ExternalSecret', 'shop', 'db', {
    metadata: { creationTimestamp: daysAgo(200), generation },
    status: { syncedResourceVersion: '1-a' },
    spec: {
      secretStoreRef: { kind: 'ClusterSecretStore', name: 'vault' },
      data: [{ secretKey: 'password', remoteRef: { key: 'db' } }],
      ...spec,
    },
  });

/** The Secret shop/db. `changes` is the webhook's record, in days before now. */
export const storedSecret = ({ created = 200, writers, changes, data = { password: CANARY }, ...metadata }) =>
  secret('shop', 'db', {
    data,
    annotations: changes && {
      'secretgate/changed-at': JSON.stringify(
        Object.fromEntries(Object.entries(changes).map(([key, days]) => [key, daysAgo(days)])),
      ),
    },
    metadata: { creationTimestamp: daysAgo(created), managedFields: writers, ...metadata },
  });

/** Both passes of an audit over one stored Secret and the objects beside it. */
export async function audited(document, stored, ...others) {
  const policy = policyOf(document);
  const scan = new Scan('audit', policy);
  const subject = await storedSecretSubject(stored, policy, NO_CLUSTER, NOW);
  scan.add(subject, judge(subject, policy));
  for (const other of others) scan.add(listedSubject(other, kindAmong(SERVED_KINDS, other), NOW), []);
  for (const kind of SERVED_KINDS) scan.inventory.markComplete(kind);
  const report = scan.finish();
  const [row] = secretRowsOf({ report, inventory: scan.inventory, target: { policy, now: NOW } });
  expect(leaksIn(JSON.stringify([report, row]))).toEqual([]);
  return { ...row.requirements, of: (rule) => report.findings.filter((finding) => finding.rule === rule) };
}

/** The findings about the SecretException shop/db, beside these stored Secrets. */
export async function exceptionFindings(spec, ...secrets) {
  const delegated = { namespaces: ['*'], rules: DELEGABLE_RULES };
  const written = policyOf({ exceptions: { delegated } });
  const gathered = new GatheredExceptions(written.delegation, NOW);
  gathered.add(parseException(exception('shop', 'db', { expires: '2027-02-01', ...spec })));
  const policy = { ...withExceptions(written, gathered), gathered };
  const scan = new Scan('audit', policy);
  for (const stored of secrets) {
    const subject = await storedSecretSubject(stored, policy, NO_CLUSTER, NOW);
    scan.add(subject, judge(subject, policy));
  }
  scan.finish();
  return judgeExceptions({ policy, scan, now: NOW }).map(({ rule, variant }) => [rule, variant].join(' ').trim());
}
