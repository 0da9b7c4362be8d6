import * as z from 'zod';
import { fieldsAt, listOf, parseAs, text, textMap } from '../text/fields.ts';
import type { Contents, Reference } from './kind.ts';

/** An object that runs containers. */
export interface Workload extends Contents {
  readonly type: 'workload';
  readonly templateAnnotations: ReadonlyMap<string, string>;
  /** It runs nothing, and will not again. */
  readonly idle: boolean;
}

const reference = z.object({ name: text }).nullish();

const container = z.object({
  env: listOf(z.object({ valueFrom: z.object({ secretKeyRef: reference }).nullish() })),
  envFrom: listOf(z.object({ secretRef: reference })),
  volumeMounts: listOf(z.object({ name: text, subPath: text, subPathExpr: text })),
});

const projection = z.object({ name: text, items: listOf(z.object({ path: text })) });

const volume = z.object({
  name: text,
  secret: z.object({ secretName: text }).nullish(),
  projected: z.object({ sources: listOf(z.object({ secret: projection.nullish() })) }).nullish(),
});

const podTemplate = z.object({
  metadata: z.object({ annotations: textMap }).nullish(),
  spec: z
    .object({ initContainers: listOf(container), containers: listOf(container), volumes: listOf(volume) })
    .nullish(),
});

/** A projection that lists its items is reached only by a subPath that leads to one of them. */
function secretsUnder(mounted: z.output<typeof volume> | undefined, subPath: string): string[] {
  const reached = ({ items }: z.output<typeof projection>): boolean =>
    subPath === '' || items.length === 0 || items.some(({ path }) => `${path}/`.startsWith(`${subPath}/`));
  const projected = (mounted?.projected?.sources ?? []).flatMap(({ secret }) =>
    secret && reached(secret) ? [secret.name] : [],
  );
  return mounted?.secret ? [mounted.secret.secretName] : projected;
}

function usesIn(
  { env, envFrom, volumeMounts }: z.output<typeof container>,
  volumes: z.output<typeof volume>[],
  at: PropertyKey[],
): Reference[] {
  const use = (how: Reference['how'], secret: string | undefined, ...path: PropertyKey[]): Reference[] =>
    secret ? [{ how, name: secret, path: [...at, ...path] }] : [];
  return [
    ...env.flatMap(({ valueFrom }, index) => use('env', valueFrom?.secretKeyRef?.name, 'env', index)),
    ...envFrom.flatMap(({ secretRef }, index) => use('env', secretRef?.name, 'envFrom', index)),
    ...volumeMounts.flatMap(({ name, subPath, subPathExpr }, index) => {
      const secrets =
        subPath || subPathExpr
          ? secretsUnder(
              volumes.find((candidate) => candidate.name === name),
              subPath,
            )
          : [];
      return secrets.flatMap((secret) => use('subPath', secret, 'volumeMounts', index));
    }),
  ];
}

/** `root` is where the Pod template stands in the object. */
export function parseWorkload(object: unknown, kind: string, root: readonly string[] = ['spec', 'template']): Workload {
  const { metadata, spec } = parseAs(podTemplate, fieldsAt(object, ...root), kind, root);
  const references = (['initContainers', 'containers'] as const).flatMap((list) =>
    (spec?.[list] ?? []).flatMap((entry, index) => usesIn(entry, spec?.volumes ?? [], [...root, 'spec', list, index])),
  );
  return {
    type: 'workload',
    references,
    idle: false,
    templateAnnotations: metadata?.annotations ?? new Map<string, string>(),
  };
}
