import { type Secret, toBase64 } from '../kinds/secret.ts';
import { groupBy } from '../text/groups.ts';
import { isMarkedCopy, marksOf } from '../tools/index.ts';
import { faultOfValue, isBase64, type ValueFault } from '../values/malformed.ts';
import { namedKeys } from '../values/naming.ts';
import { isComposed } from '../values/placeholder.ts';
import { isStandIn } from '../values/stand-in.ts';
import { GITOPS_FILTER, MAX_KEYS_JUDGED } from './gitops-writer.ts';
import { aboutKeys, admissionRule } from './rule.ts';

type Fault = ValueFault | 'not base64' | 'both';

/** What is wrong with a key, and the way out. */
const FAULTS: Record<Fault, readonly [string, string]> = {
  newline: ['a newline ends the one-line value of', 'Encode it with printf, or echo -n; in YAML, use |- instead of |.'],
  twice: ['base64 was applied twice to', 'Encode it once, or give it as it is where the tool encodes it.'],
  pull: ['the kubelet finds no registry login in', 'Make it with "kubectl create secret docker-registry".'],
  empty: ['there is no password in', 'Give it a value, or leave the key out.'],
  'not base64': ['data is not base64 in', 'Encode it, or the API server will refuse the Secret.'],
  both: ['data and stringData both set', 'Remove one: stringData wins.'],
};

/** Something that a tool fills in: `$PASSWORD`, `<password>` */
const BARE_PLACEHOLDER = /^\$\w+$|^<.*>$/;

function faultsInFile({ literal: { data, stringData } }: Secret): (readonly [string, Fault])[] {
  return [...data].flatMap(([key, value]): (readonly [string, Fault])[] => {
    if (stringData.has(key)) return [[key, 'both']];
    return isBase64(value) || isComposed(value) || isStandIn(value) || BARE_PLACEHOLDER.test(value.trim())
      ? []
      : [[key, 'not base64']];
  });
}

function firstWritten({ data }: Secret, old: Secret | undefined): [string, string][] {
  const written: [string, string][] = [];
  for (const [key, value] of data) {
    if (written.length === MAX_KEYS_JUDGED) break;
    if (value !== old?.data.get(key)) written.push([key, value]);
  }
  return written;
}

export const malformedValue = admissionRule({
  id: 'malformed-value',
  defaultAction: 'warn',
  places: ['admission', 'check', 'audit'],
  takes: ['write'],
  selectors: ['users', 'groups', 'keys'],
  summary: 'a value has a stray newline, is base64 twice, is an empty password, or is no usable pull Secret',
  explanation: `The API server takes all of these, and the program fails to log in. Files such as PEM, known_hosts and
configuration may end in a newline, and empty keys other than passwords are quiet, since controllers fill them in. In
files the rule also reports data that is not base64, and a key in both data and stringData. At admission it judges only
what GitOps sources write. Everywhere it looks at the first ${MAX_KEYS_JUDGED} keys of a Secret.

Correct the value at its source. If the program wants it that way, add an allowlist entry with the key.`,
  filter: GITOPS_FILTER,
  example: { fieldManager: 'argocd-controller', applied: { data: { password: toBase64('x\n') } } },
  check({ secret, old, place, gitops, byGitops = gitops !== undefined }) {
    if (place === 'admission' && !byGitops) return [];
    const inFile = new Map(place === 'check' ? faultsInFile(secret) : []);
    const faults = firstWritten(secret, old).flatMap(([key, value]) => {
      const fault =
        inFile.get(key) ?? (isBase64(value) ? faultOfValue(secret.type, key, Buffer.from(value, 'base64')) : undefined);
      // The stub that a replicator will fill has to be valid JSON, and no more.
      return fault && !(fault === 'pull' && isMarkedCopy(marksOf(secret.metadata))) ? [{ key, fault }] : [];
    });
    return [...groupBy(faults, ({ fault }) => fault)].flatMap(([fault, same]) =>
      aboutKeys(
        same.map(({ key }) => key),
        (keys) => ({
          cause: `${FAULTS[fault][0]} ${namedKeys(keys)}.`,
          fix: FAULTS[fault][1],
          variant: fault,
          offlineOnly: !byGitops,
          brief: 'has a malformed value; run secretgate check',
        }),
      ),
    );
  },
});
