import { includedAs } from '../inventory/kustomize-builds.ts';
import type { Way } from '../inventory/kustomize-route.ts';
import { type LabelChoice, type LabelFinder, tighteningOf } from '../policy/enforcement.ts';
import { exceptionsOfFiles } from '../policy/gathered-exceptions.ts';
import { type Policy, withExceptions, withLabels } from '../policy/policy.ts';
import { addTo, remembered } from '../text/groups.ts';
import type { Recorder } from './recorder.ts';
import type { Scope } from './subjects.ts';

type BuiltInto = NonNullable<Scope['builtInto']>;

function endsOf(ways: readonly Way[], isUnplaced = false): string[] {
  const defaults = ways.flatMap(({ namespace, applier }) =>
    isUnplaced && namespace === '' ? (applier?.defaultNamespace ?? []) : [],
  );
  return [...ways.map(({ namespace }) => namespace), ...defaults];
}

/** The names that a Namespace, or the namespace of an object, has in the builds of its file. */
function builtNames(name: string, file: string, builtInto: BuiltInto): readonly string[] {
  const built = builtInto(file).map((namespace) => namespace || name);
  return built.length > 0 ? [...new Set(built)] : [name];
}

function withExceptionsOf({ exceptions, scope: { policy, now } }: Recorder, builtInto: BuiltInto): Policy {
  if (!policy.delegation) return policy;
  const built = exceptions.flatMap(({ file, exception }) =>
    builtNames(exception.namespace, file, builtInto).map((namespace) => ({ ...exception, namespace })),
  );
  return withExceptions(policy, exceptionsOfFiles(built, policy.delegation, now));
}

/** A Namespace among the files can only tighten, or a change could exempt itself. */
function labelsOf({ namespaces }: Recorder, builtInto: BuiltInto): LabelFinder {
  const choices = new Map<string, LabelChoice[]>();
  for (const { file, name, choice } of namespaces)
    for (const built of new Set([name, ...builtNames(name, file, builtInto)])) addTo(choices, built, choice);
  return (namespace) => tighteningOf(choices.get(namespace) ?? []);
}

/**
 * An exception, a Namespace, or an overlay that sets a namespace, may stand in the last file and count for the first.
 * Undefined if the files held nothing that could change a verdict.
 */
export function scopeAfter(recorder: Recorder): Scope | undefined {
  const { scope, scan, exceptions, namespaces } = recorder;
  const { builds } = scan.inventory;
  const { kustomizations, appliers } = builds;
  // Under a requirement, each way counts to its end, where Flux or Argo CD applies it.
  const followsAppliers = scope.policy.requiringPatterns.length > 0 && kustomizations.length + appliers.length > 0;
  const setsNamespaces = kustomizations.some(({ namespace }) => namespace !== '');
  const hasNews = exceptions.length + namespaces.length > 0 || setsNamespaces || followsAppliers;
  if (!scope.policy.variesByNamespace || !hasNews) return undefined;
  const known = new Map<string, readonly Way[]>();
  const waysOf = (file: string): readonly Way[] => remembered(known, file, () => builds.routeOf(file).ways);
  const builtInto: BuiltInto = (file, { isOutput, isUnplaced } = {}) => {
    if (followsAppliers) return endsOf(isOutput ? builds.waysOfOutput(includedAs(file)) : waysOf(file), isUnplaced);
    return isOutput ? [] : builds.namespacesOf(file);
  };
  const policy = withLabels(withExceptionsOf(recorder, builtInto), labelsOf(recorder, builtInto));
  const namespacesInBases = (file: string): string[] =>
    waysOf(file).every(({ applier }) => applier) ? [] : builds.namespacesInBases(file);
  return { ...scope, builtInto, waysOf, namespacesInBases, policy };
}
