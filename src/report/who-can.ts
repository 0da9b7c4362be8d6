import { type Grant, type Readers, titleOfRbac } from '../access/readers.ts';
import type { Way } from '../access/way.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { groupBy } from '../text/groups.ts';
import { qualifiedName } from '../text/words.ts';
import type { Rendered } from './layout.ts';
import { describeUnchecked } from './wording.ts';

const NAMED_WAYS = {
  'ephemeral containers': 'ephemeral containers in named pods',
  exec: 'exec in named pods',
  attach: 'attach to named pods',
  'nodes/proxy': 'nodes/proxy of named nodes',
};

function describeWay(way: Way): string {
  switch (way.type) {
    case 'direct':
      return way.verb;
    case 'create':
    case 'edit':
      return `${way.type} ${way.named ? 'named ' : ''}${way.workloads}`;
    case 'bind':
    case 'escalate':
    case 'impersonate a node':
      return way.type;
    case 'impersonate':
    case 'constrained impersonation of':
    case 'create a token for':
    case 'run a Pod as':
      return `${way.type} ${titleOfRbac(way.reader)}`;
    default:
      return way.named ? NAMED_WAYS[way.type] : way.type;
  }
}

/** More kinds than this are given as `create workloads`, since an administrator has some twenty ways. */
const MAX_WORKLOADS_NAMED = 2;

function describeWays(ways: readonly Way[]): string {
  const groups = groupBy(ways, (way) => ('workloads' in way && !way.named ? way.type : describeWay(way)));
  return [...groups]
    .map(([verb, same]) => (same.length > MAX_WORKLOADS_NAMED ? `${verb} workloads` : same.map(describeWay).join(', ')))
    .join(', ');
}

export const jsonOfGrant = (grant: Grant): object => ({ ...grant, ways: grant.ways.map(describeWay) });

export function notesOnReaders({ isLocal }: Readers): string[] {
  return isLocal
    ? [
        "Roles and bindings of other namespaces may not be listed, so who can borrow a reader's account there is not shown.",
      ]
    : [];
}

function section(title: string, grants: readonly Grant[]): string[] {
  const entry = ({ subject, ways, binding, role }: Grant): string =>
    `  ${titleOfRbac(subject)}: ${describeWays(ways)}\n      by ${titleOfRbac(binding)} to ${titleOfRbac(role)}`;
  return grants.length === 0 ? [] : [title, ...grants.map(entry)];
}

/** Kubernetes' own accounts are only counted, unless `all` asks for them. */
export function renderReaders(secret: ObjectName, readers: Readers, all: boolean): Rendered {
  const { grants, notChecked } = readers;
  const notes = notesOnReaders(readers);
  const isShown = ({ builtIn }: Grant): boolean => all || !builtIn;
  const shown = grants.filter(isShown);
  const folded = new Set(grants.filter((grant) => !isShown(grant)).map(({ subject }) => titleOfRbac(subject)));
  return {
    json: { secret, grants: grants.map(jsonOfGrant), notChecked, notes },
    lines: [
      `Who can read Secret ${qualifiedName(secret)} through RBAC:`,
      ...section(
        'Directly',
        shown.filter(({ direct }) => direct),
      ),
      ...section(
        'By way of a Pod, another identity or a new grant',
        shown.filter(({ direct }) => !direct),
      ),
      ...(folded.size > 0 ? [`And ${folded.size} of Kubernetes' own accounts, which --all lists.`] : []),
      ...notes,
      ...notChecked.map((unchecked) => `Not checked, so the list is incomplete: ${describeUnchecked(unchecked)}`),
    ],
  };
}
