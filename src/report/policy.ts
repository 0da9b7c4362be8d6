import { LEVEL_LABEL, MODE_LABEL } from '../kinds/namespace.ts';
import { SECRET_EXCEPTION } from '../kinds/secret-exception.ts';
import { type Fallback, isDoubtful, type LabelEffects, type PolicyOrigin } from '../policy/origin.ts';
import { count, qualifiedName, showPath } from '../text/words.ts';
import { showName } from '../values/names.ts';
import { named, showObjectName } from '../values/naming.ts';

function describeFallback(fallback: Fallback): string {
  switch (fallback.reason) {
    case 'none given':
      return 'no policy was given';
    case 'no policy file':
      return 'no .secretgate.yaml was found';
    case 'not installed':
      return 'secretgate is not installed';
    case 'several installations':
      return 'there are several installations; choose one with --policy-config-map';
    case 'unreadable':
      return `the installed policy could not be read: ${fallback.cause}`;
  }
}

function describeSource(origin: PolicyOrigin): string {
  switch (origin.source) {
    case 'file':
      return `the policy ${showPath(origin.file)}`;
    case 'installed':
      return `the installed policy (ConfigMap ${qualifiedName(origin.configMap)})${origin.asIfEnforced ? ', as if enforced' : ''}`;
    case 'defaults':
      return `the built-in defaults, as ${describeFallback(origin.fallback)}`;
  }
}

function describeWithExceptions(origin: PolicyOrigin): string {
  const { exceptions } = origin;
  if (!exceptions) return describeSource(origin);
  if ('cause' in exceptions) return `${describeSource(origin)}, without the SecretExceptions: ${exceptions.cause}`;
  const { malformed } = exceptions;
  const without =
    malformed.length === 0 ? '' : `, and without the malformed ${named('one', malformed.map(showObjectName))}`;
  return `${describeSource(origin)}, with ${count(exceptions.count, SECRET_EXCEPTION.name)}${without}`;
}

/** Follows "Judged by" or "Using". */
export function describePolicy(origin: PolicyOrigin): string {
  const { labels } = origin;
  if (!labels) return describeWithExceptions(origin);
  const how =
    'cause' in labels ? `without the Namespaces' labels: ${labels.cause}` : "following the Namespaces' labels";
  return `${describeWithExceptions(origin)}, ${how}`;
}

export function loosenedLabelsOf({ mode, level }: LabelEffects['loosened'][number]): string {
  return [mode && `${MODE_LABEL}=${mode}`, level && `${LEVEL_LABEL}=${level}`].filter(Boolean).join(', ');
}

const MAX_NAMESPACES_NAMED = 20;

export function describeLoosened({ loosened }: LabelEffects): string | undefined {
  const names = loosened.map(({ namespace }) => namespace);
  return names.length === 0
    ? undefined
    : `a label has loosened ${named('namespace', names, showName, MAX_NAMESPACES_NAMED)}`;
}

export function describeInvalidLabels({ invalid }: LabelEffects): string | undefined {
  if (invalid.length === 0) return undefined;
  return `a label of ${named('namespace', invalid, showName, MAX_NAMESPACES_NAMED)} is ignored: ${MODE_LABEL} is enforce or warn, and ${LEVEL_LABEL} is baseline or strict`;
}

/** Undefined unless the labels of a cluster were read. */
export const labelEffectsOf = ({ labels }: PolicyOrigin): LabelEffects | undefined =>
  labels && !('cause' in labels) ? labels : undefined;

export const usingPolicy = (origin: PolicyOrigin): string => `Using ${describePolicy(origin)}.`;

export function jsonOfPolicy(origin: PolicyOrigin): object {
  return {
    source: origin.source,
    description: describePolicy(origin),
    doubtful: isDoubtful(origin),
    labels: labelEffectsOf(origin),
  };
}
