import { isDeepStrictEqual } from 'node:util';
import type { KubernetesObject } from '@kubernetes/client-node';
import * as z from 'zod';
import { type Cluster, hasStatus, readIfPresent } from '../cluster/client.ts';
import { itemsOf } from '../cluster/list.ts';
import type { Plain } from '../cluster/model.ts';
import { apiPath, pathTo, type Resource } from '../cluster/paths.ts';
import { metadataSchema, storedIdentityOf } from '../kinds/metadata.ts';
import { listOf } from '../kinds/shape.ts';
import { describePolicy } from '../report/policy.ts';
import type { Survey } from '../survey/survey.ts';
import type { Fields } from '../text/fields.ts';
import { addTo, groupBy } from '../text/groups.ts';
import { causeOf, Problem } from '../text/problem.ts';
import { WITHHELD } from '../values/names.ts';
import { doubtsOf } from './doubts.ts';
import { partsOfResults, type ReportResult, resultSchema, resultsOf } from './report-results.ts';

interface ReportKind extends Resource {
  readonly kind: string;
}

/** The newer first. */
const REPORT_APIS = [
  ['openreports.io/v1alpha1', 'Report'],
  ['wgpolicyk8s.io/v1alpha2', 'PolicyReport'],
] as const;

const MANAGED_BY = 'app.kubernetes.io/managed-by';
const JUDGED_BY = 'secretgate/judged-by';
const storedSchema = z.object({ metadata: metadataSchema, results: listOf(resultSchema) });
type Stored = z.output<typeof storedSchema>;

async function servedKinds(cluster: Cluster): Promise<[namespaced: ReportKind, clusterWide: ReportKind]> {
  for (const [apiVersion, kind] of REPORT_APIS) {
    const kindNamed = (name: string): ReportKind => ({ apiVersion, kind: name, plural: `${name.toLowerCase()}s` });
    if ((await readIfPresent(cluster, apiPath(apiVersion))) !== undefined)
      return [kindNamed(kind), kindNamed(`Cluster${kind}`)];
  }
  throw new Problem(
    'the cluster serves neither Report (openreports.io) nor PolicyReport (wgpolicyk8s.io); install one of those CRDs',
  );
}

/** No result moves from one part to another that exists, so a write that fails loses none. */
async function replaceReports(
  cluster: Cluster,
  kind: ReportKind,
  namespace: string | undefined,
  results: readonly ReportResult[],
  stored: readonly Stored[],
  policy: string,
): Promise<void> {
  const parts = partsOfResults(results, new Map(stored.map(({ metadata, results: held }) => [metadata.name, held])));
  for (const [name, part] of parts) {
    const before = stored.find(({ metadata }) => metadata.name === name);
    if (isDeepStrictEqual(part, before?.results) && before?.metadata.annotations.get(JUDGED_BY) === policy) continue;
    const summary = Object.fromEntries(
      ['pass', 'fail', 'warn', 'error', 'skip'].map((grade) => [
        grade,
        part.filter(({ result }) => result === grade).length,
      ]),
    );
    await cluster.call(pathTo(kind, namespace, name), {
      method: 'PATCH',
      contentType: 'application/apply-patch+yaml',
      query: { fieldManager: 'secretgate', force: 'true' },
      body: {
        apiVersion: kind.apiVersion,
        kind: kind.kind,
        metadata: { name, namespace, labels: { [MANAGED_BY]: 'secretgate' }, annotations: { [JUDGED_BY]: policy } },
        source: kind.apiVersion.startsWith('openreports') ? 'secretgate' : undefined,
        summary,
        results: part,
      } satisfies Plain<KubernetesObject> & Fields,
    });
  }
  for (const { metadata } of stored)
    if (!parts.has(metadata.name)) await cluster.call(pathTo(kind, namespace, metadata.name), { method: 'DELETE' });
}

/** Gives each namespace its findings as Report objects. What cannot be written becomes an error of the report. */
export async function writeReports(
  cluster: Cluster,
  survey: Survey,
  only: string | undefined,
  now: number,
): Promise<void> {
  const { findings, allowlisted, errors } = survey.report;
  const policy = describePolicy(survey.report.policy);
  const mayStillHold = doubtsOf(survey);
  const byNamespace = groupBy([...findings, ...allowlisted], ({ namespace }) => namespace);
  const failed =
    (resource: string) =>
    (error: unknown): void =>
      void errors.push({ resource, message: `not written: ${causeOf(error)}` });
  async function write(kind: ReportKind, isClusterWide: boolean): Promise<void> {
    const stored = new Map<string, Stored[]>();
    for await (const item of itemsOf(cluster, pathTo(kind, only), {
      query: { labelSelector: `${MANAGED_BY}=secretgate` },
    })) {
      // One that someone has mangled is written anew, and does not stop those of other namespaces.
      const { namespace, name } = storedIdentityOf(item);
      addTo(stored, namespace, storedSchema.safeParse(item).data ?? storedSchema.parse({ metadata: { name } }));
    }
    for (const namespace of new Set([...byNamespace.keys(), ...stored.keys()])) {
      if ((namespace === '') !== isClusterWide || namespace === WITHHELD) continue;
      const earlier = stored.get(namespace) ?? [];
      const results = resultsOf(
        byNamespace.get(namespace) ?? [],
        earlier.flatMap((one) => one.results),
        mayStillHold,
        now,
      );
      await replaceReports(cluster, kind, namespace || undefined, results, earlier, policy).catch((error: unknown) => {
        const isLeaving =
          hasStatus(error, 404) ||
          (hasStatus(error, 403) && JSON.stringify(error.unsafe.body).includes('NamespaceTerminating'));
        if (!isLeaving) failed(`${kind.plural} ${namespace}`.trim())(error);
      });
    }
  }
  await servedKinds(cluster).then(async ([namespaced, clusterWide]) => {
    await write(namespaced, false).catch(failed(namespaced.plural));
    if (only === undefined) await write(clusterWide, true).catch(failed(clusterWide.plural));
  }, failed('reports'));
}
