import { DAY, dayOf } from '../../src/text/time.ts';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** Stands for a value wherever a test looks for leaks. */
export const CANARY = 'Canary-7Hq2-must-never-show';

/** The canary as it would show: plain, or inside base64 at any of its three alignments. */
export function leaksIn(text) {
  const encoded = [0, 1, 2].map((shift) => btoa(CANARY.slice(shift)).slice(0, 16));
  return [CANARY.slice(0, 10), CANARY.slice(-15), ...encoded].filter((form) =>
    text.toLowerCase().includes(form.toLowerCase()),
  );
}

export const encoded = (values) =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [key, Buffer.from(value).toString('base64')]));

export function secret(namespace, name, { labels, annotations, data, metadata, ...rest } = {}) {
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { namespace, name, labels, annotations, ...metadata },
    data: data && encoded(data),
    ...rest,
  };
}

export const token = (namespace, name, account = 'default', rest = {}) =>
  secret(namespace, name, {
    type: 'kubernetes.io/service-account-token',
    annotations: { 'kubernetes.io/service-account.name': account },
    ...rest,
  });

export const tracking = (namespace, name, app = 'shop') => ({
  'argocd.argoproj.io/tracking-id': `${app}:/Secret:${namespace}/${name}`,
});

export const fluxLabels = (namespace, name) => ({
  'kustomize.toolkit.fluxcd.io/namespace': namespace,
  'kustomize.toolkit.fluxcd.io/name': name,
});

export const kustomization = (namespace, name, spec = {}) => ({
  apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
  kind: 'Kustomization',
  metadata: { namespace, name },
  spec,
});

export const SOPS = { decryption: { provider: 'sops' } };

export const objectOf = (apiVersion, kind, namespace, name, { metadata, ...rest } = {}) => ({
  apiVersion,
  kind,
  metadata: { namespace, name, ...metadata },
  ...rest,
});

/** A workload of any built-in kind around one Pod spec. */
export function workload(kind, spec, metadata = {}) {
  const selector = { matchLabels: { app: 'web' } };
  const template = { metadata: { labels: selector.matchLabels }, spec };
  const [apiVersion, body] = {
    Pod: ['v1', spec],
    ReplicationController: ['v1', { template }],
    Job: ['batch/v1', { template }],
    CronJob: ['batch/v1', { jobTemplate: { spec: { template } } }],
  }[kind] ?? ['apps/v1', { selector, template }];
  return objectOf(apiVersion, kind, 'shop', 'web', { metadata, spec: body });
}

export const ownerReference = ({ apiVersion, kind, metadata: { name, uid } }) => ({
  apiVersion,
  kind,
  name,
  uid,
  controller: true,
  blockOwnerDeletion: true,
});

export const inDays = (days) => dayOf(Date.now() + days * DAY);

export const exception = (namespace, name, spec) =>
  objectOf('secretgate.internal/v1', 'SecretException', namespace, name, {
    spec: { rules: ['gitops-string-data'], names: [name], reason: 'Migration', expires: inDays(5), ...spec },
  });

/** About 38 KB, which is all that the CRD allows. */
export function largestException(namespace, name, spec) {
  const long = (amount) => Array.from({ length: amount }, (_, index) => `${name}-${index}-`.padEnd(253, 'x'));
  return exception(namespace, name, {
    rules: ['gitops-string-data', ...long(49)],
    names: long(50),
    keys: long(50),
    ...spec,
  });
}
