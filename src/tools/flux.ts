// Flux reads a Secret of `valuesFrom` or `substituteFrom` when it reconciles, and what it then applies keeps the values.

import { conditionOf, conditionsOf } from '../kinds/conditions.ts';
import type { Reference, Kind } from '../kinds/kind.ts';
import { FLUX_KUSTOMIZATION } from '../kinds/kustomization.ts';
import { type Metadata, groupOf } from '../kinds/metadata.ts';
import { fieldsAt, listAt, textAt } from '../text/fields.ts';
import { instantOf, parseDuration } from '../text/time.ts';
import { objectNamed } from './annotation-syntax.ts';
import { stateOf } from './sync.ts';
import type { ToolObject, Marks, Tool } from './tool.ts';

/** `list` is the path of a list of references to ConfigMaps and Secrets. */
function sourcesAt(object: unknown, list: string[], keyOf: (source: unknown) => string | undefined): Reference[] {
  return listAt(object, ...list).flatMap((source, index): Reference[] => {
    if (textAt(source, 'kind') !== 'Secret') return [];
    const key = keyOf(source);
    return [
      {
        how: 'field',
        name: textAt(source, 'name'),
        keys: key === undefined ? undefined : [key],
        path: [...list, index],
      },
    ];
  });
}

function keeping(object: unknown, references: Reference[], readAt: number | undefined, command: string): ToolObject {
  const { observedGeneration } = fieldsAt(object, 'status');
  const observed = typeof observedGeneration === 'number' ? observedGeneration : undefined;
  const isApplied = stateOf(conditionOf(conditionsOf(object), 'Ready'), object, observed) === 'synced';
  return {
    type: 'tool',
    references,
    facts: { keeps: { secrets: references.map(({ name }) => name), readAt, isApplied, command } },
  };
}

const isReady = (object: unknown): boolean => conditionOf(conditionsOf(object), 'Ready').status === 'True';

function parseHelmRelease(release: unknown): ToolObject {
  const references = sourcesAt(
    release,
    ['spec', 'valuesFrom'],
    (source) => textAt(source, 'valuesKey') || 'values.yaml',
  );
  const [latest] = listAt(release, 'status', 'history');
  // A rollback is deployed too, with the old values, and leaves the release not ready.
  const isInPlace = textAt(latest, 'status') === 'deployed' && isReady(release);
  return keeping(
    release,
    references,
    isInPlace ? instantOf(textAt(latest, 'lastDeployed')) : undefined,
    'flux reconcile helmrelease --force',
  );
}

/** Only Flux 2.7 and later keep a history. It has the end of each run, and the Secrets are read at the start. */
function parseKustomization(kustomization: unknown): ToolObject {
  const references = sourcesAt(kustomization, ['spec', 'postBuild', 'substituteFrom'], () => undefined);
  const [latest] = listAt(kustomization, 'status', 'history');
  const end = instantOf(textAt(latest, 'lastReconciled'));
  const duration = parseDuration(textAt(latest, 'lastReconciledDuration'));
  const isInPlace = textAt(latest, 'lastReconciledStatus') === 'ReconciliationSucceeded';
  const readAt = isInPlace && end !== undefined && duration !== undefined ? end - duration : undefined;
  return keeping(kustomization, references, readAt, 'flux reconcile kustomization');
}

const HELM_RELEASE: Kind<ToolObject> = {
  name: 'HelmRelease',
  plural: 'helmreleases',
  scope: 'Namespaced',
  apiVersions: ['helm.toolkit.fluxcd.io/v2', 'helm.toolkit.fluxcd.io/v2beta2', 'helm.toolkit.fluxcd.io/v2beta1'],
  optional: true,
  parse: parseHelmRelease,
};

const KUSTOMIZATION: Kind<ToolObject> = {
  ...FLUX_KUSTOMIZATION,
  apiVersions: [...FLUX_KUSTOMIZATION.apiVersions, 'kustomize.toolkit.fluxcd.io/v1beta2'],
  optional: true,
  onlyInCluster: true,
  parse: parseKustomization,
};

function readMarks({ namespace, labels, annotations }: Metadata): Marks {
  const [renderedBy] = [HELM_RELEASE, KUSTOMIZATION].flatMap(({ name: kind, apiVersions: [apiVersion] }) => {
    const [name, home] = ['name', 'namespace'].map((label) => labels.get(`${groupOf(apiVersion)}/${label}`));
    return name && home ? [{ kind, namespace: home, name }] : [];
  });
  // Flux Operator fills such a Secret from a live one.
  return { renderedBy, copyOf: objectNamed(annotations.get('fluxcd.controlplane.io/copyFrom'), namespace) };
}

export const FLUX_SUBSTITUTION = { kinds: [HELM_RELEASE, KUSTOMIZATION], marksOf: readMarks } as const satisfies Tool;
