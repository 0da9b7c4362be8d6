// Reloader restarts workloads that ask for it with an annotation.

import { DAEMON_SET } from '../kinds/daemon-set.ts';
import { DEPLOYMENT } from '../kinds/deployment.ts';
import type { KindName } from '../kinds/kind.ts';
import { isObjectName } from '../kinds/metadata.ts';
import { ROLLOUT } from '../kinds/rollout.ts';
import { STATEFUL_SET } from '../kinds/stateful-set.ts';
import { listAt, textAt, fieldsAt } from '../text/fields.ts';
import type { Matcher } from '../text/pattern.ts';
import { isGoTrue, anyGoPattern, entriesOf } from './annotation-syntax.ts';
import type { WorkloadToRestart, RestartTest, ControllerFlag, Tool } from './tool.ts';

const AUTO = ['reloader.stakater.com/auto', 'secret.reloader.stakater.com/auto'];
const LIST = 'secret.reloader.stakater.com/reload';
const SEARCH = 'reloader.stakater.com/search';
const EXCLUDE = 'secrets.exclude.reloader.stakater.com/reload';

const RELOADS_ALL = 'auto-reload-all';
const RELOADS_ROLLOUTS = 'is-Argo-Rollouts';

const RESTARTED_KINDS: readonly KindName[] = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, ROLLOUT];

/** The Pod template's annotations count only if the workload has none of Reloader's. */
function annotationsOf({ metadata, workload }: WorkloadToRestart): ReadonlyMap<string, string> {
  const hasOwn = [...AUTO, LIST, SEARCH].some((key) => metadata.annotations.has(key));
  return hasOwn ? metadata.annotations : workload.templateAnnotations;
}

function restartTestOf(candidate: WorkloadToRestart): RestartTest | undefined {
  if (!RESTARTED_KINDS.includes(candidate.kind)) return undefined;
  const given = annotationsOf(candidate);
  const auto = AUTO.map((key) => given.get(key) ?? '');
  return testOf({
    needsFlag: candidate.kind === ROLLOUT,
    isAuto: auto.some(isGoTrue),
    isUndecided: auto.join('') === '',
    searches: given.get(SEARCH) === 'true',
    isListed: anyGoPattern(given.get(LIST)),
    excluded: entriesOf(candidate.metadata.annotations.get(EXCLUDE)),
  });
}

interface Wishes extends Record<'needsFlag' | 'isAuto' | 'isUndecided' | 'searches', boolean> {
  readonly isListed: Matcher;
  readonly excluded: readonly string[];
}

/** Apart from `restartTestOf`, so that the test does not hold on to the workload. */
function testOf({ needsFlag, isAuto, isUndecided, searches, isListed, excluded }: Wishes): RestartTest {
  return ({ name, marks: { restartMark } }, hasFlag) => {
    if (restartMark === 'ignore' || excluded.includes(name) || (needsFlag && !hasFlag(RELOADS_ROLLOUTS))) return false;
    return isAuto || isListed(name) || (searches && restartMark === 'match') || (isUndecided && hasFlag(RELOADS_ALL));
  };
}

/** `ghcr.io/stakater/reloader:v1.4.0`, `mirror/reloader` */
const IMAGE = /(?:^|\/)reloader(?:[:@]|$)/;

function flagsOfContainer(container: unknown, home: string): ControllerFlag[] {
  const args = listAt(container, 'args').map(String);
  const valueOf = (flag: string): string | undefined =>
    args
      .map((arg) => (arg === `--${flag}` ? `${arg}=true` : arg))
      .find((arg) => arg.startsWith(`--${flag}=`))
      ?.split('=')[1];
  // Which namespaces a selector takes in is not known here.
  if (valueOf('resources-to-ignore') === 'secrets' || valueOf('namespace-selector') !== undefined) return [];
  const only = listAt(container, 'env').find((variable) => textAt(variable, 'name') === 'KUBERNETES_NAMESPACE');
  const watched = entriesOf(valueOf('namespaces') ?? (only ? textAt(only, 'value') || home : ''));
  const appliesIn = scopeOf(watched, entriesOf(valueOf('namespaces-to-ignore')));
  return [RELOADS_ALL, RELOADS_ROLLOUTS].filter((name) => isGoTrue(valueOf(name))).map((name) => ({ name, appliesIn }));
}

function scopeOf(watched: readonly string[], ignored: readonly string[]): Matcher {
  return (namespace) => (watched.length > 0 ? watched.includes(namespace) : !ignored.includes(namespace));
}

/** From its Deployment, or from the values of a HelmRelease that installs it. */
function flagsIn(object: unknown): ControllerFlag[] {
  const home = textAt(object, 'metadata', 'namespace');
  const containers = listAt(object, 'spec', 'template', 'spec', 'containers');
  const own = containers.filter((container) => IMAGE.test(textAt(container, 'image')));
  const { autoReloadAll, isArgoRollouts, watchGlobally } = fieldsAt(object, 'spec', 'values', 'reloader');
  const inValues = [
    ...(autoReloadAll === true ? [RELOADS_ALL] : []),
    ...(isArgoRollouts === true ? [RELOADS_ROLLOUTS] : []),
  ];
  return [
    ...own.flatMap((container) => flagsOfContainer(container, home)),
    ...inValues.map((name) => ({ name, appliesIn: scopeOf(watchGlobally === false ? [home] : [], []) })),
  ];
}

export const RELOADER = {
  kinds: [],
  marksOf: ({ annotations }) => ({
    restartMark: ['ignore', 'match'].find((mark) => annotations.get(`reloader.stakater.com/${mark}`) === 'true'),
  }),
  namedBy: (workload) =>
    entriesOf(annotationsOf(workload).get(LIST)).map((entry) => (isObjectName(entry) ? entry : anyGoPattern(entry))),
  restartTestOf,
  flagsIn,
} as const satisfies Tool;
