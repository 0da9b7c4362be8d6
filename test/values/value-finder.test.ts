import { generateKeyPairSync, randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bytesOfText } from '../../src/values/disguises.ts';
import { formsOfValue } from '../../src/values/sought-forms.ts';
import { ValueFinder } from '../../src/values/value-finder.ts';

const matchOf = (value, text, takesShort = true) =>
  new ValueFinder([{ id: 'it', bytes: Buffer.from(value) }]).find(bytesOfText(text), takesShort).get('it');

const VALUE = `Otter/"4&b'ä$nk`;
const base64 = (text) => Buffer.from(text).toString('base64');

test.each([
  ['by itself', VALUE, 'whole'],
  ['with a newline', `${VALUE}\r\n`, 'whole'],
  ['in a file', `port = 80\npassword = ${VALUE}\n`, 'inside'],
  ['in a URL', `postgres://app:${encodeURIComponent(VALUE)}@db`, 'inside'],
  ["in Go's JSON", JSON.stringify({ password: VALUE }).replace('&', '\\u0026'), 'inside'],
  ['in XML', `<password>${VALUE.replace('&', '&amp;')}</password>`, 'inside'],
  ['in single quotes', `password: '${VALUE.replace("'", "''")}'`, 'inside'],
  ["in a pull Secret's auth", JSON.stringify({ auths: { a: { auth: base64(`robot:${VALUE}`) } } }), 'inside'],
  [
    'in a pull Secret in a manifest',
    `data:\n  a: ${base64(JSON.stringify({ auth: base64(`robot:${VALUE}`) }))}\n`,
    'inside',
  ],
  ['in JSON inside JSON', JSON.stringify({ a: JSON.stringify({ password: VALUE }) }), 'inside'],
  ['in wrapped base64', base64(`${'x'.repeat(50)}${VALUE}`).replace(/.{76}/g, '$&\n'), 'inside'],
  ['with another last character', `${VALUE.slice(0, -1)}x`, undefined],
])('a value %s', (_, text, match) => expect(matchOf(VALUE, text)).toBe(match));

test('a short value matches only whole, and only where a credential would stand', () => {
  expect([
    matchOf('postgres', 'postgres\n'),
    matchOf('postgres', 'postgres://db'),
    matchOf('postgres', 'postgres', false),
  ]).toEqual(['whole', undefined, undefined]);
});

test('a private key is found however it is indented or quoted, and another is not', () => {
  const [key, other] = [1, 2].map(() =>
    generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }),
  );
  const texts = [`key: |\n${key.replace(/^/gm, '  ')}`, JSON.stringify({ key }), key.replaceAll('\n', '\r\n'), other];
  expect(texts.map((text) => matchOf(key, text))).toEqual(['inside', 'inside', 'inside', undefined]);
});

test('bytes that are no text are found, in base64 too', () => {
  const bytes = Buffer.concat([Buffer.from([0xfe]), randomBytes(40), Buffer.from([0xfe])]);
  const finder = new ValueFinder([{ id: 'it', bytes }]);
  expect(
    [bytes.toString('latin1'), `a: ${bytes.toString('base64')}`].map((text) => finder.find(text, true).size),
  ).toEqual([1, 1]);
});

test('a value that grew from another hides that, but only where it stands itself', () => {
  const finder = new ValueFinder([
    { id: 'old', bytes: Buffer.from('Otter-bank-4') },
    { id: 'new', bytes: Buffer.from('Otter-bank-42'), hidesShorter: true },
  ]);
  const idsIn = (text) => [...finder.find(text, true).keys()].sort();
  expect([idsIn('a=Otter-bank-42'), idsIn('a=Otter-bank-42 b=Otter-bank-4')]).toEqual([['new'], ['new', 'old']]);
});

test('of many values, exactly those that a text includes are found', () => {
  const word = fc.stringMatching(/^[ab]{4}-[ab]{3,6}$/);
  fc.assert(
    fc.property(fc.uniqueArray(word, { maxLength: 40 }), fc.array(word), (values, words) => {
      const text = words.join('');
      const found = new ValueFinder(values.map((id) => ({ id, bytes: Buffer.from(id) }))).find(text, true);
      expect([...found.keys()].sort()).toEqual(values.filter((value) => text.includes(value)).sort());
    }),
    { seed: 1 },
  );
});

test('a short value is found as the whole password of a URL or a setting', () => {
  const texts = ['db://app:otterbank@db', 'db.password=otterbank\n', 'host=otterbank\n', 'db://app:otterbanks@db'];
  expect(texts.map((text) => matchOf('otterbank', text))).toEqual(['inside', 'inside', undefined, undefined]);
});

test.each([
  `db://app:${encodeURIComponent(VALUE).replace("'", '%27')}@db`,
  JSON.stringify({ auths: { a: { auth: base64(`robot:${VALUE}`) } } }),
  base64(VALUE),
])('what is given in another form is found as the plain password (%#)', (given) => {
  const finder = new ValueFinder(formsOfValue('', Buffer.from(given)).map((bytes) => ({ id: 'it', bytes })));
  expect(finder.find(bytesOfText(VALUE), true).get('it')).toBe('whole');
});
