// A pattern in src/ has a name and an example, and is short enough to read:
//
//   /** `30s`, `5m` */
//   const DURATION = /^\d{1,3}[smhd]$/;
//
// An entry of a table counts as named too. In an example, `\n`, `\t` and `\0` stand for those characters, and `…`
// repeats the character before it. So `ghp_0…` is an example of a token, and no scanner takes it for one.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { ROOT, sourceFiles } from './harness/programs.ts';

/** As it is written, with its slashes and flags. */
const MAX_LENGTH = 80;
const MAX_UNNAMED_LENGTH = 24;
const MAX_REPEATS = 400;

const ESCAPES = { '\\n': '\n', '\\t': '\t', '\\0': '\0' };

/** The constant or the entry of a table that has this literal as its value. */
function declarationOf({ parent }) {
  if (ts.isPropertyAssignment(parent)) return parent;
  const isConstant = ts.isVariableDeclaration(parent) && parent.parent.flags & ts.NodeFlags.Const;
  return isConstant ? parent : undefined;
}

function examplesOf(declaration) {
  const comment = ts.getJSDocCommentsAndTags(declaration).at(-1)?.getText() ?? '';
  return [...comment.matchAll(/`([^`]+)`/g)].map(([, example]) =>
    example.replace(/\\[nt0]/g, (escape) => ESCAPES[escape]),
  );
}

function matches(literal, example) {
  const end = literal.lastIndexOf('/');
  const pattern = new RegExp(literal.slice(1, end), literal.slice(end + 1));
  for (let times = 1; times <= MAX_REPEATS; times++) {
    const text = example.replace(/(.)…/g, (_, character) => character.repeat(times));
    if (text.search(pattern) !== -1) return true;
  }
  return false;
}

function faultOf(node) {
  // A pattern in a string would get around all of this.
  if (ts.isNewExpression(node) && node.expression.getText() === 'RegExp')
    return node.arguments[0].getText().length > MAX_LENGTH ? 'too long' : undefined;
  if (!ts.isRegularExpressionLiteral(node)) return undefined;
  if (node.text.length > MAX_LENGTH) return 'too long';
  if (node.text.length <= MAX_UNNAMED_LENGTH) return undefined;
  const declaration = declarationOf(node);
  if (!declaration) return 'no name';
  const examples = examplesOf(declaration);
  if (examples.length === 0) return 'no example';
  return examples.some((example) => matches(node.text, example)) ? undefined : 'no example matches';
}

function faultsIn(file, code) {
  const source = ts.createSourceFile(file, code, ts.ScriptTarget.Latest, true);
  const faults = [];
  function visit(node) {
    const fault = faultOf(node);
    if (fault) faults.push(`${file}:${source.getLineAndCharacterOfPosition(node.getStart()).line + 1}: ${fault}`);
    ts.forEachChild(node, visit);
  }
  visit(source);
  return faults;
}

test('every pattern is short, and unless it is trivial has a name and an example that it matches', () => {
  const files = sourceFiles();
  expect(files.length).toBeGreaterThan(100);
  expect(files.flatMap((file) => faultsIn(`src/${file}`, readFileSync(join(ROOT, 'src', file), 'utf8')))).toEqual([]);
});

const TOKEN = String.raw`/^(?:test|live)_\d{20}\n?$/`;

test.each([
  ['a trivial pattern', String.raw`text.split(/\r?\n/);`, undefined],
  ['a constant with an example', `/** \`test_0…\` */ export const TOKEN = ${TOKEN};`, undefined],
  ['an entry with an example', `const SHAPES = {\n/** \`live_1…\\n\` */\ntoken: ${TOKEN} };`, undefined],
  ['a pattern in a call', `${TOKEN}.test(text);`, 'no name'],
  ['an item of a list', `/** \`test_0…\` */ const SHAPES = [${TOKEN}];`, 'no name'],
  ['a comment without an example', `/** A token. */ const TOKEN = ${TOKEN};`, 'no example'],
  ['a wrong example', `/** \`test_0\` */ const TOKEN = ${TOKEN};`, 'no example matches'],
  ['a long pattern', `/** \`a…\` */ const RUN = /${'a'.repeat(79)}/;`, 'too long'],
  ['a long pattern in a string', `const RUN = new RegExp('${'a'.repeat(79)}');`, 'too long'],
])('the check judges %s', (_, code, fault) => {
  expect(faultsIn('a.ts', code)).toEqual(fault ? [`a.ts:1: ${fault}`] : []);
});
