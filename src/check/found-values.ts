// Which values a finding is about. This is the only place in `check` where a finding and a value meet.

import { literalValues } from '../kinds/secret.ts';
import type { Setting } from '../kinds/setting.ts';
import { credentialsOf } from '../kinds/settings.ts';
import type { Finding } from '../policy/finding.ts';
import type { ObjectSubject } from '../rules/subject.ts';
import { groupBy, remembered } from '../text/groups.ts';
import { isCredential, credentialsOfKey, type FoundCredential } from '../values/credential.ts';

/** One value that a finding is about, with its text. It lives only until the finding has been placed. */
export interface ReadValue {
  readonly key: string;
  /** A credential, or else all that the key holds. */
  readonly part: FoundCredential;
  readonly isCredential: boolean;
}

type Reader = (finding: Finding) => ReadValue[];

function readerOfKeys(values: readonly (readonly [string, Buffer])[]): Reader {
  // One key can be in both data and stringData.
  const byKey = groupBy(values, ([key]) => key);
  return ({ keys = [], credentialKeys }) => {
    const flagged = new Set(credentialKeys);
    return keys.flatMap((key): ReadValue[] => {
      const given = (byKey.get(key) ?? []).map(([, value]) => value);
      const holding = flagged.has(key) ? given.filter((value) => given.length === 1 || isCredential(key, value)) : [];
      if (holding.length === 0) return [{ key, part: { text: given.join(), line: 1 }, isCredential: false }];
      return holding
        .flatMap((value) => credentialsOfKey(key, value))
        .map((part) => ({ key, part, isCredential: true }));
    });
  };
}

function readerOfSettings(settings: readonly Setting[]): Reader {
  const byPath = new Map(settings.map((setting) => [setting.path, setting]));
  const found = new Map<Setting, FoundCredential[]>();
  return ({ path = [], keys: [key = ''] = [], nthInText = 0 }) => {
    const setting = byPath.get(path);
    const part = setting && remembered(found, setting, credentialsOf)[nthInText];
    return part ? [{ key, part, isCredential: true }] : [];
  };
}

/** Returns the function that gives the values of a finding about a subject. */
export function valueReader(subject: ObjectSubject): Reader {
  if (subject.type === 'write') return readerOfKeys(literalValues(subject.secret));
  if (subject.type === 'generator') return readerOfKeys(subject.values);
  return subject.type === 'settings' ? readerOfSettings(subject.settings) : () => [];
}
