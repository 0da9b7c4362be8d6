import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import supertest from 'supertest';
import { validate } from '../../src/admission/admit.ts';
import { parseReview } from '../../src/admission/review.ts';
import { NO_CLUSTER } from '../../src/cluster/lookups.ts';
import { createLogger } from '../../src/logging/logger.ts';
import { choiceOf } from '../../src/policy/enforcement.ts';
import { parsePolicy, withLabels } from '../../src/policy/policy.ts';
import { Metrics } from '../../src/webhook/metrics.ts';
import { webhookListener } from '../../src/webhook/routes.ts';
import { ROOT } from './programs.ts';

export const NOW = Date.parse('2027-01-15T12:00:00Z');

export const policyOf = (document = {}) =>
  parsePolicy(Buffer.from(typeof document === 'string' ? document : JSON.stringify(document)), 'policy.yaml');

/** A review recorded from a real API server by `npm run record`, changed by `edit` if given. */
export function recorded(name, edit) {
  const review = JSON.parse(readFileSync(join(ROOT, `test/fixtures/${name}.json`), 'utf8'));
  edit?.(review.request);
  return review;
}

/** A recorded review that carries other objects and another writer. */
export function reviewOf({ object, old, user = 'developer', manager, groups = [] }) {
  return recorded('person-immutable', (request) => {
    const { namespace, name } = (object ?? old).metadata;
    Object.assign(request, { namespace, name, object: object ?? null, oldObject: old ?? null });
    request.operation = (!object && 'DELETE') || (old ? 'UPDATE' : 'CREATE');
    request.userInfo = { username: user, groups };
    request.options.fieldManager = manager;
  });
}

async function findingsFor(review, { policy, labels = {}, lookups, now = NOW } = {}) {
  const labelled = withLabels(policyOf(policy), () => choiceOf(new Map(Object.entries(labels))));
  const context = { policy: labelled, lookups: { ...NO_CLUSTER, ...lookups }, now };
  return (await validate(parseReview(review), context)).findings;
}

/** The finding of one rule for a write, or undefined. */
export const findingOf = async (rule, write, options) =>
  (await findingsFor(write.request ? write : reviewOf(write), options)).find((finding) => finding.rule === rule);

/** The routes in this process, logging at trace level. */
export function webhookApp(policy, lookups) {
  const lines = [];
  const metrics = new Metrics();
  const compiled = policyOf(policy);
  const log = createLogger('trace', { write: (line) => lines.push(line) });
  const listener = webhookListener({
    log,
    metrics,
    policy: () => compiled,
    lookups: { ...NO_CLUSTER, ...lookups },
    clock: () => NOW,
  });
  const post = (route, body) => supertest(listener).post(route).type('json').send(body);
  return {
    listener,
    lines,
    metrics,
    post,
    answer: async (route, review) => (await post(route, review).expect(200)).body.response,
  };
}
