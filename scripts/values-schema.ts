import * as z from 'zod';
import { policySchema } from '../src/policy/schema.ts';

const port = z.int().min(1).max(65535);
const duration = z.string().regex(/^([0-9]+[hms])+$/);
const labels = z.record(z.string(), z.string());
/** Passed on to Kubernetes, which checks it. */
const passed = z.record(z.string(), z.unknown());
const section = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodType => z.strictObject(shape).partial();

/** Each value is explained in values.yaml. */
export const valuesSchema = section({
  global: passed,
  fullnameOverride: z.string().max(45),
  image: section({
    repository: z.string().min(1),
    tag: z.union([z.string(), z.int()]),
    digest: z.string(),
    pullPolicy: z.enum(['Always', 'IfNotPresent', 'Never']),
  }),
  imagePullSecrets: z.array(passed),
  policy: policySchema,
  failOpenNamespaces: z.array(z.string().min(1)),
  failurePolicy: z.enum(['Fail', 'Ignore']),
  deletionPolicy: section({ enabled: z.boolean() }),
  timeoutSeconds: z.int().min(2).max(30),
  namespaceSelector: passed,
  objectSelector: passed,
  webhookAnnotations: labels,
  tls: section({
    mode: z.enum(['self-managed', 'cert-manager', 'existing']),
    selfManaged: section({ caLifetime: duration, certificateLifetime: duration }),
    certManager: section({ issuerRef: section({ name: z.string(), kind: z.string(), group: z.string() }), duration }),
    existing: section({ secretName: z.string(), caBundle: z.string() }),
    mutual: section({ enabled: z.boolean(), clientCA: z.string(), clientNames: z.array(z.string().min(1)) }),
  }),
  replicaCount: z.int().min(0),
  port,
  metricsPort: port,
  hostNetwork: z.boolean(),
  service: section({ port }),
  logLevel: z.enum(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent']),
  shutdownDelaySeconds: z.int().min(0).max(300),
  resources: passed,
  nodeOptions: z.string(),
  podSecurityContext: passed,
  podAnnotations: labels,
  podLabels: labels,
  priorityClassName: z.string(),
  nodeSelector: labels,
  tolerations: z.array(passed),
  affinity: passed,
  topologySpreadConstraints: z.array(passed),
  podDisruptionBudget: section({ enabled: z.boolean() }),
  networkPolicy: section({ enabled: z.boolean(), webhookFrom: z.array(passed), metricsFrom: z.array(passed) }),
  serviceMonitor: section({ enabled: z.boolean(), labels, interval: duration }),
  prometheusRule: section({ enabled: z.boolean(), labels }),
  exceptions: section({ installCRD: z.boolean() }),
  audit: section({ enabled: z.boolean(), schedule: z.string().min(1), resources: passed }),
  dashboard: section({ enabled: z.boolean(), labels }),
  tests: section({ enabled: z.boolean(), canaryNamespace: z.string().min(1) }),
});
