// Vault Secrets Operator writes what it reads from Vault into a Secret, and restarts the workloads that it is told to.

import { conditionOf, conditionsOf } from '../kinds/conditions.ts';
import type { Kind } from '../kinds/kind.ts';
import { isUnedited } from '../kinds/metadata.ts';
import { type Fields, fieldsAt, listAt, textAt } from '../text/fields.ts';
import type { Matcher } from '../text/pattern.ts';
import { goPattern } from './annotation-syntax.ts';
import { stateOf, type Sync } from './sync.ts';
import type { Flow, Tool, ToolObject } from './tool.ts';

/** Older versions write no conditions, and then nothing shows that a sync has worked. */
function syncOf(object: unknown): Sync {
  const { valid, lastGeneration } = fieldsAt(object, 'status');
  const all = conditionsOf(object);
  if (valid === false || conditionOf(all, 'Healthy').status === 'False') return { state: 'failed' };
  const ready = conditionOf(all, 'Ready');
  const observed = typeof lastGeneration === 'number' ? lastGeneration : undefined;
  return { state: stateOf(ready.status === '' ? conditionOf(all, 'Healthy') : ready, object, observed) };
}

/** No filter applies to the key _raw, which has the whole entry. */
function filterOf(transformation: Fields): Matcher | undefined {
  const patternsAt = (field: string): Matcher[] => listAt(transformation, field).map(String).map(goPattern);
  const [includes, excludes] = [patternsAt('includes'), patternsAt('excludes')];
  if (transformation.excludeRaw !== true || includes.length + excludes.length === 0) return undefined;
  const isIncluded: Matcher = (key) => includes.length === 0 || includes.some((matches) => matches(key));
  return (key) => key !== '_raw' && (excludes.some((matches) => matches(key)) || !isIncluded(key));
}

/** Two that read the same path of the same mount are taken to reach the same Vault. */
function flowOf(spec: Fields, secret: string): Flow {
  const name = [textAt(spec, 'namespace'), textAt(spec, 'mount')].filter(Boolean).join('/');
  const transformation = fieldsAt(spec, 'destination', 'transformation');
  const isVerbatim = !('templates' in transformation || 'transformationRefs' in transformation);
  return {
    direction: 'into Secret',
    secret,
    store: { kind: 'Vault', namespace: '', name },
    entry: textAt(spec, 'path'),
    pinnedTo: typeof spec.version === 'number' && spec.version > 0 ? String(spec.version) : undefined,
    isVerbatim,
    withholds: isVerbatim ? filterOf(transformation) : undefined,
  };
}

/** `values`: whether Vault gives the same values each time that it is asked. */
function kindOf(name: string, values: 'stored' | 'issued'): Kind<ToolObject> {
  function parse(object: unknown): ToolObject {
    const spec = fieldsAt(object, 'spec');
    const secret = textAt(spec, 'destination', 'name');
    const ifCreating = values === 'stored' || spec.allowStaticCreds === true ? 'at once' : 'issued anew';
    // Without its HMAC it cannot tell that a value has changed.
    const targets = spec.hmacSecretData === false ? [] : listAt(spec, 'rolloutRestartTargets');
    return {
      type: 'tool',
      references: [{ how: 'produces', name: secret, path: ['spec', 'destination', 'name'] }],
      facts: {
        sync: syncOf(object),
        remakes: fieldsAt(spec, 'destination').create === true ? ifCreating : 'never',
        hasProvider: true,
        isUnedited: isUnedited(object),
        // The key _raw has all the values again.
        derivesKeys: true,
        flows: ifCreating === 'at once' && textAt(spec, 'path') !== '' ? [flowOf(spec, secret)] : [],
        restarts: targets.map((target) => ({
          kind: textAt(target, 'kind').replace('argo.', ''),
          name: textAt(target, 'name'),
        })),
      },
    };
  }
  const apiVersions = ['secrets.hashicorp.com/v1beta1'] as const;
  return {
    name,
    plural: `${name.toLowerCase()}s`,
    scope: 'Namespaced',
    apiVersions,
    optional: true,
    hasFlows: true,
    parse,
  };
}

const VAULT_KINDS = [
  kindOf('VaultStaticSecret', 'stored'),
  kindOf('HCPVaultSecretsApp', 'stored'),
  kindOf('VaultDynamicSecret', 'issued'),
  kindOf('VaultPKISecret', 'issued'),
];

export const VAULT_SECRETS_OPERATOR = {
  origin: 'vault-secret',
  kinds: VAULT_KINDS,
  producers: VAULT_KINDS,
  fieldManagers: ['vault-secrets-operator'],
  mayHaveOtherManager: true,
} as const satisfies Tool;
