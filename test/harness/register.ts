import { until } from './processes.ts';

/** Sends every write of a Secret to a URL, unfiltered and fail-closed, and waits until the API server does so. */
export async function register(cluster, url, ca, hasBeenCalled) {
  const configuration = (kind, route, operations) => ({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind,
    metadata: { name: 'secretgate' },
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
    configuration('MutatingWebhookConfiguration', 'mutate', ['CREATE', 'UPDATE']),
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
