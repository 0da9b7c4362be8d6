import { fakeServer } from './http.ts';
import { until } from './processes.ts';
import { certificate } from './secretgate.ts';

/** Sends every write of a Secret to a URL, unfiltered and fail-closed, and waits until the API server does so. */
async function register(cluster, url, ca, hasBeenCalled, name = 'secretgate') {
  const configuration = (kind, route, operations) => ({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind,
    metadata: { name },
    webhooks: [
      {
        name: `${route}.secretgate.internal`,
        clientConfig: { url: `${url}/${route}`, caBundle: btoa(ca) },
        rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['secrets'], operations }],
        admissionReviewVersions: ['v1'],
        sideEffects: 'NoneOnDryRun',
      },
    ],
  });
  await cluster.put(
    configuration('MutatingWebhookConfiguration', 'mutate', ['CREATE', 'UPDATE', 'DELETE']),
    configuration('ValidatingWebhookConfiguration', 'validate', ['CREATE', 'UPDATE', 'DELETE']),
  );
  await until('the webhook to be called', async () => {
    await cluster.api('POST', '/api/v1/namespaces/default/secrets?dryRun=All', { metadata: { name: 'probe' } });
    return (await hasBeenCalled('mutate')) && hasBeenCalled('validate');
  });
}

export const registerWebhook = (cluster, webhook) =>
  register(cluster, webhook.url, webhook.tls.ca, (route) =>
    webhook.metric('admission_reviews_total', `route="${route}"`),
  );

/** A webhook that allows all and keeps the reviews. Its name puts it before any other mutating webhook. */
export async function registerRecorder(cluster) {
  const tls = await certificate();
  const allow = ({ body: { request, ...review } }) => ({
    body: { ...review, response: { uid: request.uid, allowed: true } },
  });
  const recorder = await fakeServer(allow, tls);
  await register(
    cluster,
    recorder.url,
    tls.ca,
    (route) => recorder.requests.some(({ url }) => url.pathname === `/${route}`),
    'a-recorder',
  );
  return recorder;
}
