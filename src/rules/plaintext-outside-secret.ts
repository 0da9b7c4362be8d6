import type { Setting } from '../kinds/setting.ts';
import { credentialsOf } from '../kinds/settings.ts';
import { quote } from '../text/words.ts';
import { isUnmistakable } from '../values/known-credential.ts';
import { showField } from '../values/names.ts';
import { named, placeOf } from '../values/naming.ts';
import { offlineRule, type Violation } from './rule.ts';

/** A Helm value goes by its whole path, since a chart has many of one name. */
function titleOf({ noun, path, valuesAt }: Setting, keys: readonly string[]): string {
  if (noun !== 'Helm value') return named(noun, keys, showField);
  const inValues = path.slice(valuesAt);
  // In `{name: auth.password, value: x}` the name is the path.
  const isPair = inValues.at(-1) === 'value' && typeof inValues.at(-2) === 'number';
  return isPair || inValues.length === 0 ? named(noun, keys, showField) : `${noun} ${quote(placeOf(inValues))}`;
}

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
ExternalSecrets and SealedSecrets, unencrypted SopsSecrets and SealedSecrets, and the fields of other objects. In a
repository it also searches key files, files of settings and shell scripts. Names of Secrets, paths, switches, digests, stand-ins and $(VAR) pass.
In "secretgate check", the level strict denies a private key, a provider's token and a chat webhook's address.
Rotate the credential. Put the new one in a Secret, and refer to it with secretKeyRef or the chart's existingSecret.`,
  check: ({ settings }) =>
    settings.flatMap((setting) => {
      const { key, path } = setting;
      const keys = [key || String(path.findLast((step) => typeof step === 'string'))];
      return credentialsOf(setting).map(({ text, line, setting: inner }, nth): Violation => {
        const within = inner === undefined ? '' : `${named('setting', [inner], showField)} of `;
        return {
          keys,
          credentialKeys: keys,
          settings: inner === undefined ? undefined : [showField(inner)],
          path,
          lineInText: line,
          nthInText: nth,
          isUnmistakable: isUnmistakable(text, inner ?? key),
          cause: `there is a readable credential in ${within}${titleOf(setting, keys)}.`,
          fix: 'Rotate it, put the new one in a Secret and refer to that, or add an allowlist entry.',
        };
      });
    }),
});
