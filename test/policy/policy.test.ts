import { readFileSync } from 'node:fs';
import Ajv from 'ajv';
import { describe, expect, test } from 'vitest';
import { generatedFiles } from '../../scripts/generated.ts';
import { parsePolicy } from '../../src/policy/policy.ts';
import { anyOf } from '../../src/text/pattern.ts';
import { CANARY, leaksIn } from '../harness/manifests.ts';
import { policyOf } from '../harness/reviews.ts';

const entry = (fields) => ({ allowlist: [{ rules: ['legacy-token'], names: ['a'], reason: 'r', ...fields }] });
const published = new Ajv({ strict: false, validateFormats: false }).compile(
  JSON.parse(readFileSync('schema/policy.schema.json', 'utf8')),
);

test.each([
  [{ mdoe: 'warn' }, 'mdoe is an unknown key; did you mean "mode"?'],
  [{ rules: { 'legacy-tokens': 'warn' } }, 'rules.legacy-tokens is an unknown rule id; did you mean "legacy-token"?'],
  [{ rules: { 'legacy-token': 'block' } }, 'rules.legacy-token must be deny or warn or record or ignore'],
  [{ version: 2 }, 'version must be 1'],
  [{ version: '1' }, 'version must be 1, without quotes'],
  [{ presets: ['valero'] }, 'did you mean "velero"?'],
  [{ gitopsSources: [{ name: 'ci', users: [] }] }, 'gitopsSources[0] needs users, groups or fieldManagers'],
  [{ protectedSecrets: [{}] }, 'protectedSecrets[0] needs namespaces or names'],
  [entry({ namespace: ['a'] }), 'allowlist[0].namespace is an unknown key; did you mean "namespaces"?'],
  [
    entry({ rules: ['legacy-tokn'] }),
    'allowlist[0].rules[0] ("legacy-tokn") is no rule id (see "secretgate rules"); did you mean "legacy-token"?',
  ],
  [entry({ reason: undefined }), 'allowlist[0].reason is required'],
  [entry({ names: undefined }), 'allowlist[0] needs at least one selector'],
  [entry({ names: [] }), 'allowlist[0].names must not be empty'],
  [entry({ names: [2027] }), 'allowlist[0].names[0] must be text; put it in quotes'],
  [entry({ sources: ['argocd'] }), 'allowlist[0].sources means nothing for legacy-token'],
  [
    entry({ rules: ['gitops-string-data'], serviceAccounts: ['a'] }),
    'serviceAccounts means nothing for gitops-string-data',
  ],
  [entry({ expires: '2027-06-30T12:00:00Z' }), 'allowlist[0].expires must be a day'],
  [entry({ expires: '2027-02-30' }), 'allowlist[0].expires must be a day, such as 2027-06-30'],
])('the program and the published schema both refuse %j', (document, message) => {
  expect(() => policyOf(document)).toThrow(message);
  expect(published(JSON.parse(JSON.stringify(document)))).toBe(false);
});

test.each([
  ['version: 1\n\nscrubLastApplied: off', 'policy.yaml:3: scrubLastApplied must be stringData or all or none'],
  ['mode: warn\nmode: enforce', 'policy.yaml:2: not valid YAML: duplicated mapping key'],
  ['mode: warn\n---\nmode: enforce', 'policy.yaml:3: a second YAML document'],
  ['- mode: warn', 'the policy must be a mapping'],
])('an error in %j gives its line', (text, message) => {
  expect(() => policyOf(text)).toThrow(message);
});

test.each([
  `mode: ${CANARY}`,
  `mode: "${CANARY}`,
  `mode: *${CANARY}`,
  `mode: !!${CANARY} x`,
  `presets: [${CANARY}]`,
  CANARY,
])('the error for %j quotes no value', (text) => {
  expect(() => policyOf(text)).toThrow(
    expect.objectContaining({ message: expect.toSatisfy((message) => leaksIn(message).length === 0) }),
  );
});

describe('a file as people save it', () => {
  const text =
    '---\n# ours\nmode: warn\npresets:\nallowlist:\n  - { rules: [legacy-token], names: [a], reason: r, expires: 2027-06-30 }\n---\n';
  test.each([
    ['with a byte order mark and CRLF', Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`)],
    ['in UTF-16', Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ])('%s reads the same', (_, bytes) => {
    expect(parsePolicy(bytes, 'p')).toMatchObject({ mode: 'warn', entries: [{ expires: '2027-06-30' }] });
  });

  test('with a day as kustomize rewrites it reads the same', () => {
    expect(policyOf(text.replace('06-30', '06-30T00:00:00Z')).entries).toMatchObject([{ expires: '2027-06-30' }]);
  });

  test('with nothing but comments gives the defaults', () => {
    expect(policyOf('# later\n')).toMatchObject({ mode: 'enforce', scrubLastApplied: 'stringData' });
  });
});

test('the first namespace mode that matches wins', () => {
  const namespaceModes = [
    { namespaces: ['dev-pay'], mode: 'enforce' },
    { namespaces: ['dev-*'], mode: 'warn' },
  ];
  expect(['dev-pay', 'dev-shop', 'prod'].map((one) => policyOf({ namespaceModes }).writtenFor(one).mode)).toEqual([
    'enforce',
    'warn',
    'enforce',
  ]);
});

test.each([
  ['a*', 'a', true],
  ['a*a', 'a', false],
  ['a*b*c', 'a-c-b-c', true],
  ['*b*b', 'ab', false],
  ['a.c', 'abc', false],
  ['a?', 'ab', false],
  ['repo', 'repo-1', false],
  [`${'*a'.repeat(200)}*b*`, 'a'.repeat(250), false],
])('the pattern %s on %s gives %s', (pattern, text, expected) => {
  expect(anyOf([pattern])(text)).toBe(expected);
});

test.each(Object.entries(generatedFiles()))('%s is what "npm run generate" writes', (path, content) => {
  expect(readFileSync(path, 'utf8')).toBe(content);
});
