import { readSecret } from '../cluster/secrets.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import type { Secret } from '../kinds/secret.ts';
import type { ValueLocation } from '../report/locate.ts';
import { askEach, failuresOf, type NamedCluster } from '../survey/clusters.ts';
import { searchValues } from '../survey/value-search.ts';
import { Problem } from '../text/problem.ts';
import { qualifiedName } from '../text/words.ts';
import { namedKeys } from '../values/naming.ts';
import { formsOfValue } from '../values/sought-forms.ts';
import { matchesOnlyWhole } from '../values/value-finder.ts';

export const valuesOfKey = ({ data }: Secret, key: string): Buffer[] =>
  formsOfValue(key, Buffer.from(data.get(key) ?? '', 'base64'));

/** The values under a key of a Secret, in each of the clusters that has it. Throws if none does. */
export async function valuesInSecret(
  clusters: readonly NamedCluster[],
  name: ObjectName,
  key: string,
): Promise<Buffer[]> {
  const answers = await askEach(clusters, ({ cluster }) => readSecret(cluster, name));
  const secrets = answers.flatMap(({ result }) => result ?? []);
  if (secrets.length === 0) throw new Problem(failuresOf(answers).join('; '));
  const values = secrets.filter(({ data }) => data.get(key)).flatMap((secret) => valuesOfKey(secret, key));
  if (values.length === 0) throw new Problem(`Secret ${qualifiedName(name)} has no value under ${namedKeys([key])}`);
  return values;
}

const ID = 'value';

/** Where any of some values stands. */
export async function locate(
  clusters: readonly NamedCluster[],
  values: readonly Buffer[],
  namespace?: string,
): Promise<ValueLocation> {
  const answers = await askEach(
    clusters,
    (target) =>
      searchValues(
        target,
        values.map((bytes) => ({ id: ID, bytes })),
      ),
    namespace,
  );
  const searched = answers.map(({ cluster, result, failure }) => ({
    cluster,
    places: result?.found.get(ID)?.map(({ place }) => place) ?? [],
    notSearched: result?.notSearched ?? [{ resource: 'the cluster', message: failure ?? '' }],
    notes: result?.notes ?? [],
  }));
  const ifNotFound = searched.some(({ notSearched }) => notSearched.length > 0) ? 'unknown' : 'nowhere';
  return {
    verdict: searched.some(({ places }) => places.length > 0) ? 'found' : ifNotFound,
    namespace,
    matchesOnlyWhole: values.slice(0, 1).some(matchesOnlyWhole),
    clusters: searched,
  };
}
