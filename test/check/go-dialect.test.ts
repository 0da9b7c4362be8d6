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

test('a dash can be an item of a list in brackets', () => {
  expect(parseYaml('a: [-, -O, -, "a -, b", c-, -]\nb: |\n  [-]\n')[0].value).toEqual({
    a: ['-', '-O', '-', 'a -, b', 'c-', '-'],
    b: '[-]\n',
  });
});

test('more lines with that escape than the limit are an error', () => {
  const lines = (amount) => `- "\\'"\n`.repeat(amount);
  expect(parseYaml(lines(64))[0].value).toHaveLength(64);
  expect(() => parseYaml(lines(65))).toThrow('the limit of 64 lines');
});
