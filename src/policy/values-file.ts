// The chart's values file holds the policy under one key, and can stand in for a policy file.

import { closest } from 'fastest-levenshtein';
import { fieldsAt } from '../text/fields.ts';
import { wordList } from '../text/words.ts';
import { placeOf } from '../values/naming.ts';
import type { Mistake } from './mistakes.ts';
import { policySchema } from './schema.ts';

/** The top-level keys of the chart's values. */
export const CHART_KEYS = wordList(`global fullnameOverride image imagePullSecrets policy failOpenNamespaces
  failurePolicy deletionPolicy timeoutSeconds namespaceSelector objectSelector webhookAnnotations tls replicaCount port
  metricsPort hostNetwork service logLevel shutdownDelaySeconds resources nodeOptions podSecurityContext podAnnotations
  podLabels priorityClassName nodeSelector tolerations affinity topologySpreadConstraints podDisruptionBudget
  networkPolicy serviceMonitor prometheusRule exceptions audit dashboard tests`);

const isPolicyKey = (key: string): boolean => Object.hasOwn(policySchema.shape, key);

/** Both files may have `exceptions`, with different keys in it. */
export function holdsChartValues(document: unknown): boolean {
  if ('installCRD' in fieldsAt(document, 'exceptions')) return true;
  return Object.keys(fieldsAt(document)).some((key) => CHART_KEYS.includes(key) && !isPolicyKey(key));
}

/** Helm would refuse these too. Passed over, a part of the policy in the wrong place would silently not count. */
export function strayKeysIn(values: unknown): Mistake[] {
  const unknown = Object.keys(fieldsAt(values)).filter((key) => !CHART_KEYS.includes(key));
  const delegated = 'delegated' in fieldsAt(values, 'exceptions') ? [['exceptions', 'delegated']] : [];
  return [...unknown.map((key) => [key]), ...delegated].map((path) => {
    const [key = ''] = path;
    const advice = isPolicyKey(key)
      ? 'move it under "policy"'
      : `did you mean "${closest(key.slice(0, 80), CHART_KEYS)}"?`;
    return { path, message: `${placeOf(path)} is no value of the chart, whose values this file holds; ${advice}` };
  });
}
