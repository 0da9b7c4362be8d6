import { expect, test } from 'vitest';
import { parseYaml } from '../../src/yaml/parse.ts';

test('a backslash before an apostrophe is an escape between double quotes, and nowhere else', () => {
  const text = String.raw`
block: |
  a: "it\'s"
single: 'C:\'
double: "it\'s \\' \'"
`;
  expect(parseYaml(text)[0].value).toEqual({ block: `a: "it\\'s"\n`, single: 'C:\\', double: "it's \\' '" });
});

test('more lines with that escape than the limit are an error', () => {
  const lines = (amount) => `- "\\'"\n`.repeat(amount);
  expect(parseYaml(lines(16))[0].value).toHaveLength(16);
  expect(() => parseYaml(lines(17))).toThrow('unknown escape sequence');
});
