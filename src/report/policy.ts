import { SECRET_EXCEPTION } from '../kinds/secret-exception.ts';
import { type Fallback, isDoubtful, type PolicyOrigin } from '../policy/origin.ts';
import { count, qualifiedName, showPath } from '../text/words.ts';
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

/** Follows "Judged by" or "Using". */
export function describePolicy(origin: PolicyOrigin): string {
  const { exceptions } = origin;
  if (!exceptions) return describeSource(origin);
  if ('cause' in exceptions) return `${describeSource(origin)}, without the SecretExceptions: ${exceptions.cause}`;
  const { malformed } = exceptions;
  const without =
    malformed.length === 0 ? '' : `, and without the malformed ${named('one', malformed.map(showObjectName))}`;
  return `${describeSource(origin)}, with ${count(exceptions.count, SECRET_EXCEPTION.name)}${without}`;
}

export const usingPolicy = (origin: PolicyOrigin): string => `Using ${describePolicy(origin)}.`;

export function jsonOfPolicy(origin: PolicyOrigin): object {
  return { source: origin.source, description: describePolicy(origin), doubtful: isDoubtful(origin) };
}
