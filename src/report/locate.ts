import { titleOfOrigin } from '../inventory/origin-title.ts';
import { type ValuePlace, titleOfPlace } from '../inventory/value-place.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { count } from '../text/words.ts';
import { jsonOfOrigin } from './inventory.ts';
import { indented, columns, type Rendered, titled } from './layout.ts';
import { titleOfUser } from './users.ts';
import { describeUnchecked } from './wording.ts';

export interface ValueLocation {
  readonly verdict: 'found' | 'nowhere' | 'unknown';
  /** Without it, all were searched. */
  readonly namespace?: string;
  readonly matchesOnlyWhole: boolean;
  readonly clusters: readonly {
    readonly cluster: string;
    readonly places: readonly ValuePlace[];
    readonly notSearched: readonly Unchecked[];
    readonly notes: readonly string[];
  }[];
}

export const ONLY_WHOLE =
  'is too short to be told from chance, so it was sought only whole: as a value, or as the password of a URL or a setting.';

export const titleOfScope = (namespace: string | undefined): string =>
  namespace === undefined ? 'all namespaces' : `namespace ${namespace}`;

export function jsonOfPlace(cluster: string, { isRemnant, origin, users, ...place }: ValuePlace): object {
  const [sure, possible] = [users.filter((user) => user.sure), users.filter((user) => !user.sure)];
  return { cluster, ...place, remnant: isRemnant, origin: jsonOfOrigin(origin), users: sure, possibleUsers: possible };
}

function placeLines(place: ValuePlace): string[] {
  const head = `${titleOfPlace(place)}${place.match === 'inside' ? ', inside its text' : ''}`;
  if (place.isRemnant) return [head];
  const titles = (sure: boolean): string =>
    place.users
      .filter((user) => user.sure === sure)
      .map((user) => titleOfUser(user, place.namespace))
      .join(', ');
  const rows = [
    ['From', titleOfOrigin(place.origin)],
    ['Used by', titles(true) || 'nothing that was found'],
    ...(titles(false) === '' ? [] : [['Possibly by', titles(false)]]),
  ];
  return [head, ...indented(columns(rows))];
}

function headlineOf({ verdict, clusters }: ValueLocation): string {
  if (verdict === 'nowhere') return 'The value is in none of the places that were searched.';
  if (verdict === 'unknown') return 'Cannot tell: the value was not found, and not everything could be searched.';
  const places = clusters.flatMap((one) => one.places);
  const remnants = places.filter(({ isRemnant }) => isRemnant).length;
  return `The value stands in ${count(places.length, 'place')}${remnants > 0 ? `, ${remnants} of which no container reads` : ''}.`;
}

export function renderLocation(location: ValueLocation): Rendered {
  const { verdict, namespace, matchesOnlyWhole, clusters } = location;
  const scope = titleOfScope(namespace);
  const sections = clusters.flatMap(({ cluster, places, notSearched, notes }) => {
    const remnants = places.filter(({ isRemnant }) => isRemnant).flatMap(placeLines);
    const unsearched = [...notSearched.map(describeUnchecked), ...notes];
    const parts = [
      ...places.filter(({ isRemnant }) => !isRemnant).flatMap(placeLines),
      ...titled('Remnants, which no container reads', remnants).slice(1),
      ...titled('Not searched', unsearched).slice(1),
    ];
    return titled(`Cluster ${cluster}, ${scope}`, parts.length > 0 ? parts : ['Not found.']);
  });
  return {
    json: {
      verdict,
      matchesOnlyWhole,
      places: clusters.flatMap(({ cluster, places }) => places.map((place) => jsonOfPlace(cluster, place))),
      clusters: clusters.map(({ cluster, notSearched, notes }) => ({ cluster, scope, notSearched, notes })),
    },
    lines: [headlineOf(location), ...(matchesOnlyWhole ? [`It ${ONLY_WHOLE}`] : []), ...sections],
  };
}
