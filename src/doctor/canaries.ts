import type { V1Secret, V1SelfSubjectReview } from '@kubernetes/client-node';
import * as z from 'zod';
import { validate } from '../admission/admit.ts';
import { CANARY_LABEL, digestNoticed, watchesNoticed, type WatchStates } from '../admission/canary.ts';
import { ApiError, type Cluster } from '../cluster/client.ts';
import type { Answer } from '../cluster/exchange.ts';
import { NO_CLUSTER } from '../cluster/lookups.ts';
import type { Plain } from '../cluster/model.ts';
import { pathTo, SECRETS } from '../cluster/paths.ts';
import { LAST_APPLIED } from '../kinds/last-applied.ts';
import { secretSchema, TOKEN_ACCOUNT, TOKEN_TYPE } from '../kinds/secret.ts';
import { listOf, parseAs, text } from '../kinds/shape.ts';
import type { Policy } from '../policy/policy.ts';
import type { Diagnosis } from '../report/doctor.ts';
import { fieldsAt } from '../text/fields.ts';
import { MINUTE } from '../text/time.ts';
import { quote } from '../text/words.ts';
import { diagnoses } from './diagnosis.ts';
import { LEAVE_KUBELETS_PORT } from './endpoints.ts';
import { REINSTALL } from './installation.ts';

export const CANARY_NAMESPACE_ADVICE = 'Pass a --canary-namespace in which you may create Secrets.';
const NAME = 'secretgate-canary';
const { ok, warn, fail, unknown } = diagnoses('canary');

/** Phrases in the API server's error, and what they most likely mean. The error's own text is never shown. */
const CALL_FAILURES = [
  {
    phrases: ['remote error: tls', 'EOF', 'connection reset'],
    cause: 'the webhook hung up on the API server',
    fix: "With tls.mutual, check the API server's client certificate and its name.",
  },
  {
    phrases: ['certificate is valid for fargate-'],
    cause: "a Fargate kubelet answers on the webhook's port",
    fix: LEAVE_KUBELETS_PORT,
  },
  {
    phrases: ['x509', 'certificate'],
    cause: "the API server does not trust the webhook's certificate",
    fix: 'See the certificate check.',
  },
  {
    phrases: ['no endpoints', 'connection refused', 'not found'],
    cause: 'no replica accepts connections',
    fix: 'See the endpoints check.',
  },
];

const UNREACHABLE = {
  cause: 'the API server cannot reach the webhook',
  fix: 'Let the control plane reach its port: check firewalls and NetworkPolicies, or set hostNetwork.',
};

/** How the API server says who refused: `admission webhook "fail-closed.secretgate.internal" denied the request` */
const DENIED_BY_SECRETGATE = /admission webhook "[\w-]+\.secretgate\.internal" denied the request/;

interface Canary {
  readonly title: string;
  readonly fieldManager: string;
  readonly document: Plain<V1Secret>;
  readonly namespace: string;
  /** A selector may leave its namespace out. */
  readonly optional: boolean;
}

function canariesIn(namespace: string, optional: boolean): Canary[] {
  const secret = (annotations: Record<string, string>, fields: Plain<V1Secret>): Plain<V1Secret> => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { namespace, name: NAME, labels: { [CANARY_LABEL]: 'true' }, annotations },
    ...fields,
  });
  const values = { stringData: { canary: 'not a credential' } };
  return [
    {
      namespace,
      optional,
      title: 'a legacy token',
      fieldManager: NAME,
      document: secret({ [TOKEN_ACCOUNT]: NAME }, { type: TOKEN_TYPE }),
    },
    {
      namespace,
      optional,
      title: 'stringData from GitOps',
      fieldManager: 'argocd-controller',
      document: secret({ [LAST_APPLIED]: JSON.stringify(secret({}, values)) }, values),
    },
  ];
}

const userInfo = z.object({ username: text, groups: listOf(z.string()) });

async function whoAmI(cluster: Cluster): Promise<z.output<typeof userInfo>> {
  const path = pathTo({ apiVersion: 'authentication.k8s.io/v1', plural: 'selfsubjectreviews' });
  const { body } = await cluster.call(path, { method: 'POST', body: {} satisfies Plain<V1SelfSubjectReview> });
  return parseAs(userInfo, fieldsAt(body, 'status', 'userInfo'), 'SelfSubjectReview');
}

export function sendDryRun(
  cluster: Cluster,
  { namespace, fieldManager, document }: Omit<Canary, 'title' | 'optional'>,
): Promise<Answer> {
  const call = { method: 'POST', query: { dryRun: 'All', fieldManager }, body: document, deadline: MINUTE } as const;
  return cluster.call(pathTo(SECRETS, namespace), call).catch((error: unknown) => {
    if (error instanceof ApiError) return error.unsafe.answer;
    throw error;
  });
}

function diagnose(canary: Canary, { status, headers, body }: Answer, denialDue: boolean): Diagnosis {
  const what = `${canary.title} in ${quote(canary.namespace)}`;
  const { message } = fieldsAt(body);
  const error = typeof message === 'string' ? message : '';
  if (error.includes('failed calling webhook')) {
    const { cause, fix } =
      CALL_FAILURES.find(({ phrases }) => phrases.some((phrase) => error.includes(phrase))) ?? UNREACHABLE;
    return fail(`${what} was refused unjudged: ${cause}`, fix);
  }

  const denied = status === 403 && DENIED_BY_SECRETGATE.test(error);
  if (status >= 300 && !denied) {
    return unknown(`${what} could not be tried: the API server answered ${status}`, CANARY_NAMESPACE_ADVICE);
  }
  const silent = (['validate', 'mutate'] as const).find((route) => !digestNoticed(route, String(headers.warning)));
  if (silent) {
    const advice = "See the endpoints and certificate checks, and the chart's namespaceSelector and objectSelector.";
    return (canary.optional ? warn : fail)(
      `${what} never reached /${silent}: the webhook is down and failing open, or a selector leaves it out`,
      advice,
    );
  }
  if (denied !== denialDue) return fail(`${what} was ${denied ? 'denied' : 'admitted'}, against the policy`, REINSTALL);
  return ok(`${what} was ${denied ? 'denied' : 'judged and admitted, as the policy says'}`);
}

/** What the replica that answered a canary said of itself. */
export interface ReplicaAnswer {
  readonly digest: string;
  readonly watches?: WatchStates;
}

/** A dead fail-open webhook looks healthy, so the only proof is a write through the API server. All are dry runs. */
export async function runCanaries(
  cluster: Cluster,
  { namespaces, optional }: { namespaces: readonly string[]; optional?: string },
  policy: Policy,
  now: number,
): Promise<{ results: Diagnosis[]; replicas: ReplicaAnswer[] }> {
  const { username: user, groups } = await whoAmI(cluster);
  const results: Diagnosis[] = [];
  const replicas: ReplicaAnswer[] = [];
  for (const canary of namespaces.flatMap((namespace) => canariesIn(namespace, namespace === optional))) {
    const { document, fieldManager } = canary;
    const secret = parseAs(secretSchema, document, 'Secret');
    const request = {
      uid: NAME,
      operation: 'CREATE',
      dryRun: true,
      name: NAME,
      user,
      groups,
      fieldManager,
      secret,
      document,
    } as const;
    const { findings } = await validate(request, { policy, lookups: NO_CLUSTER, now });
    const answer = await sendDryRun(cluster, canary);
    results.push(
      diagnose(
        canary,
        answer,
        findings.some(({ action }) => action === 'deny'),
      ),
    );
    const warnings = String(answer.headers.warning);
    const digest = digestNoticed('validate', warnings);
    if (digest !== undefined) replicas.push({ digest, watches: watchesNoticed(warnings) });
  }
  return { results, replicas };
}
