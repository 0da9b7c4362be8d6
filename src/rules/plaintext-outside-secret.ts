import { credentialLine } from '../values/credential.ts';
import { showField } from '../values/names.ts';
import { named } from '../values/naming.ts';
import { offlineRule, type Violation } from './rule.ts';

export const plaintextOutsideSecret = offlineRule({
  id: 'plaintext-outside-secret',
  defaultAction: 'warn',
  places: ['check', 'audit'],
  takes: ['settings'],
  selectors: ['keys'],
  summary:
    'a literal credential stands in env, an argument, a ConfigMap, Helm values or another object that is no Secret',
  explanation: `Far more people and tools can read these objects than can read Secrets, and dashboards, diffs and logs show
them unmasked. The rule looks at the env and arguments of any Pod template, ConfigMaps, Helm values, the templates of
ExternalSecrets and SealedSecrets, unencrypted SopsSecrets and SealedSecrets, and the fields of other objects. Names of
Secrets, paths, switches, digests, stand-ins and $(VAR) pass.
Rotate the credential. Put the new one in a Secret, and refer to it with secretKeyRef or the chart's existingSecret.`,
  check({ settings }) {
    const found: Violation[] = [];
    for (const { noun, key, value, path } of settings) {
      const lineInText = credentialLine(key, value);
      if (lineInText === undefined) continue;
      const name = key || String(path.findLast((step) => typeof step === 'string'));
      found.push({
        keys: [name],
        path,
        lineInText,
        cause: `there is a readable credential in ${named(noun, [name], showField)}.`,
        fix: 'Rotate it, put the new one in a Secret and refer to that, or add an allowlist entry.',
      });
    }
    return found;
  },
});
