import { posix } from 'node:path';
import * as z from 'zod';
import { type Fields, fieldsAt, isFields } from '../text/fields.ts';
import type { Path } from '../text/words.ts';
import type { Contents, How, Reference } from './kind.ts';
import type { Projection } from './projection.ts';
import { flag, listOf, parseAs, text, textMap } from './shape.ts';

/** An object that runs containers. */
export interface Workload extends Contents {
  readonly type: 'workload';
  readonly templateAnnotations: ReadonlyMap<string, string>;
  /** It runs nothing, and will not again. */
  readonly idle: boolean;
  /** A change to its template replaces no Pod. */
  readonly held: boolean;
  /** The volumes that a CSI driver fills and that a container mounts. */
  readonly driverMounts: readonly DriverMount[];
  /** Only a Pod has these. */
  readonly containers?: readonly ContainerState[];
  readonly node?: string;
  readonly projections?: readonly Projection[];
}

export interface DriverMount {
  readonly container: string;
  readonly bySubPath: boolean;
  /** The volume's `csi` field. */
  readonly settings: Fields;
}

export interface ContainerState {
  readonly name: string;
  /** `prepared`: an init container that has done its work. */
  readonly state: 'waiting' | 'running' | 'prepared';
  /** It is an init container and no sidecar, and can write into a volume that the Pod's other containers mount. */
  readonly sharesVolume?: boolean;
  readonly startedAt?: number;
  readonly hasRestarted?: boolean;
  /** When the runtime last found a container of its Pod gone, as it does after a reboot. The kubelet then remembers nothing. */
  readonly rebootedAt?: number;
  /**
   * What its Pod shows of whether a kubelet updates its volumes.
   * - `none`: the Pod is being deleted, or the control plane has marked it as on a lost node.
   * - `not shown`: it is unready for a reason of its own, and so would not be marked.
   */
  readonly attendance?: 'none' | 'not shown';
  /** When its Pod last became ready or unready. */
  readonly podReadyAt?: number;
  /** When the API server last took in the status, by its own clock. */
  readonly reportedAt?: number;
}

const source = z.object({
  name: text,
  secretName: text,
  key: text,
  optional: flag,
  items: listOf(z.object({ key: text, path: text })),
});
const container = z.object({
  name: text,
  env: listOf(z.object({ valueFrom: z.object({ secretKeyRef: source.nullish() }).nullish() })),
  envFrom: listOf(z.object({ secretRef: source.nullish() })),
  volumeMounts: listOf(z.object({ name: text, subPath: text, subPathExpr: text })),
});
const volume = z.looseObject({
  name: text,
  secret: source.nullish(),
  projected: z.object({ sources: listOf(z.object({ secret: source.nullish() })) }).nullish(),
});
const podSpec = z.object({
  initContainers: listOf(container),
  containers: listOf(container),
  ephemeralContainers: listOf(container),
  volumes: listOf(volume),
});
const podTemplate = z.object({ metadata: z.object({ annotations: textMap }).nullish(), spec: podSpec.nullish() });

type Source = z.output<typeof source>;
type Volume = z.output<typeof volume>;
type Use = Omit<Reference, 'path' | 'container'>;

const CONTAINER_LISTS = ['initContainers', 'containers', 'ephemeralContainers'] as const;

function useOf(how: How, from: Source | null | undefined): Use[] {
  if (!from?.name && !from?.secretName) return [];
  const keys = from.key ? [from.key] : from.items.map(({ key }) => key);
  return [
    { how, name: from.name || from.secretName, keys: keys.length > 0 ? keys : undefined, required: !from.optional },
  ];
}

function sourcesOf(mounted: Volume | undefined): Source[] {
  if (mounted?.secret) return [mounted.secret];
  return (mounted?.projected?.sources ?? []).flatMap(({ secret }) => secret ?? []);
}

/** A source that lists its items is reached only by a subPath that leads to one of them. */
function usesOfMount(mounted: Volume | undefined, subPath: string, bySubPath: boolean): Use[] {
  return sourcesOf(mounted).flatMap((from) => {
    if (!bySubPath) return useOf('volume', from);
    if (subPath === '') return useOf('subPath', from);
    // A subPath that names no key becomes an empty folder, and the container starts.
    if (from.items.length === 0) return useOf('subPath', from).map((use) => ({ ...use, subPathKey: subPath }));
    const items = from.items.filter(({ path }) => `${path}/`.startsWith(`${subPath}/`));
    return items.length > 0 || mounted?.secret ? useOf('subPath', { ...from, items }) : [];
  });
}

function usesIn(
  { name: owner, env, envFrom, volumeMounts }: z.output<typeof container>,
  volumes: Volume[],
  at: Path,
): Reference[] {
  const placed = (uses: Use[], ...path: Path): Reference[] =>
    uses.map((use) => ({ ...use, container: owner, path: [...at, ...path] }));
  return [
    ...env.flatMap(({ valueFrom }, index) => placed(useOf('env', valueFrom?.secretKeyRef), 'env', index)),
    ...envFrom.flatMap(({ secretRef }, index) => placed(useOf('env', secretRef), 'envFrom', index)),
    ...volumeMounts.flatMap(({ name, subPath, subPathExpr }, index) => {
      const mounted = volumes.find((candidate) => candidate.name === name);
      return placed(
        usesOfMount(mounted, subPath && posix.join(subPath, '.'), subPath !== '' || subPathExpr !== ''),
        'volumeMounts',
        index,
      );
    }),
  ];
}

const nameAt = (value: unknown): string =>
  typeof value === 'string' ? value : text.catch('').parse(fieldsAt(value).name);

/** The Secrets that a volume's driver logs in with. Each driver has its own field for that. */
function usesOfDriver(one: Volume): Use[] {
  const drivers = Object.entries(one).filter(([driver]) => driver !== 'secret');
  const names = drivers.flatMap(([, settings]) => {
    const { secretRef, nodePublishSecretRef, secretName } = fieldsAt(settings);
    return [secretRef, nodePublishSecretRef, secretName].map(nameAt);
  });
  return names.filter((name) => name !== '').map((name) => ({ how: 'field', name }));
}

/** What the kubelet reads for the Pod as a whole. It sets up no volume that no container mounts. */
function usesOfPod(spec: z.output<typeof podSpec>, pullSecrets: unknown, at: Path): Reference[] {
  const mounted = new Set(
    CONTAINER_LISTS.flatMap((list) => spec[list].flatMap(({ volumeMounts }) => volumeMounts.map(({ name }) => name))),
  );
  const ofVolumes = spec.volumes.flatMap((one, index): Reference[] => {
    const isMounted = mounted.has(one.name);
    // The Secrets of a mounted volume are counted with the containers that mount it.
    const ofUnmounted = isMounted ? [] : sourcesOf(one).flatMap((from) => useOf('volume', from));
    const path = [...at, 'volumes', index];
    return [...ofUnmounted, ...usesOfDriver(one)].map((use) => ({ ...use, required: isMounted, path }));
  });
  const pulls: unknown[] = Array.isArray(pullSecrets) ? pullSecrets : [];
  const ofPulls = pulls.map((pull, index): Reference => ({
    how: 'pull',
    name: nameAt(pull),
    path: [...at, 'imagePullSecrets', index],
  }));
  return [...ofVolumes, ...ofPulls.filter(({ name }) => name !== '')];
}

function driverMountsOf(spec: z.output<typeof podSpec>): DriverMount[] {
  const drivers = spec.volumes.filter(({ csi }) => isFields(csi));
  if (drivers.length === 0) return [];
  return CONTAINER_LISTS.flatMap((list) => spec[list]).flatMap(({ name: owner, volumeMounts }) =>
    volumeMounts.flatMap(({ name, subPath, subPathExpr }) =>
      drivers
        .filter((one) => one.name === name)
        .map(({ csi }) => ({ container: owner, bySubPath: subPath + subPathExpr !== '', settings: fieldsAt(csi) })),
    ),
  );
}

/** `root` is where the Pod template stands in the object. */
export function parseWorkload(object: unknown, kind: string, root: readonly string[] = ['spec', 'template']): Workload {
  const { metadata, spec } = parseAs(podTemplate, fieldsAt(object, ...root), kind, root);
  const at = [...root, 'spec'];
  const references = spec
    ? [
        ...CONTAINER_LISTS.flatMap((list) =>
          spec[list].flatMap((entry, index) => usesIn(entry, spec.volumes, [...at, list, index])),
        ),
        ...usesOfPod(spec, fieldsAt(object, ...at).imagePullSecrets, at),
      ]
    : [];
  return {
    type: 'workload',
    references,
    driverMounts: spec ? driverMountsOf(spec) : [],
    idle: false,
    held: fieldsAt(object, 'spec').paused === true || fieldsAt(object, 'spec', 'updateStrategy').type === 'OnDelete',
    templateAnnotations: metadata?.annotations ?? new Map<string, string>(),
  };
}
