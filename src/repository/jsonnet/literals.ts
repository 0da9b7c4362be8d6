// Reads what a Jsonnet file spells out, without running it: that would need its imports and its arguments.
// A field, a local and a named argument all become a key. An expression that is no literal becomes a placeholder.
import { toBase64 } from '../../kinds/secret.ts';
import { lineFinder } from '../../text/lines.ts';
import { Problem } from '../../text/problem.ts';
import { TEMPLATED } from '../../values/placeholder.ts';
import type { YamlDocument } from '../../yaml/parse.ts';
import { type Token, tokensOf } from './tokens.ts';

const MAX_DEPTH = 100;
const CLOSERS: Record<string, string> = { '{': '}', '[': ']', '(': ')' };

/** What stands between a pair of brackets, cut at commas and semicolons. */
interface Group {
  readonly type: 'group';
  readonly value: string;
  readonly offset: number;
  readonly clauses: readonly (readonly Term[])[];
}
type Term = Token | Group;

function groupOf(tokens: Iterator<Token, undefined>, opener: Pick<Token, 'value' | 'offset'>, depth: number): Group {
  if (depth > MAX_DEPTH) throw new Problem(`nested more than ${MAX_DEPTH} levels deep`);
  const clauses: Term[][] = [[]];
  for (let token = tokens.next().value; token; token = tokens.next().value) {
    const symbol = token.type === 'symbol' ? token.value : '';
    if (symbol === CLOSERS[opener.value]) break;
    if (symbol === ',' || symbol === ';') clauses.push([]);
    else clauses.at(-1)?.push(symbol in CLOSERS ? groupOf(tokens, token, depth + 1) : token);
  }
  return { type: 'group', value: opener.value, offset: opener.offset, clauses };
}

const isSymbol = (term: Term | undefined, value: string): boolean => term?.type === 'symbol' && term.value === value;
const isGroup = (term: Term | undefined, opener: string): term is Group =>
  term?.type === 'group' && term.value === opener;

/** A value, and where it and its parts stand. */
interface Node {
  readonly value: unknown;
  readonly offset: number;
  readonly isBlock?: boolean;
  readonly parts?: ReadonlyMap<PropertyKey, Node>;
}

function mappingOf(parts: ReadonlyMap<string, Node>, offset: number): Node {
  return { value: Object.fromEntries([...parts].map(([key, { value }]) => [key, value])), offset, parts };
}

function listOf(items: readonly Node[], offset: number): Node {
  return { value: items.map(({ value }) => value), offset, parts: new Map(items.entries()) };
}

const isLocal = (term: Term | undefined): boolean => term?.type === 'word' && term.value === 'local';

/** A local can open any expression, as in `function(a='x') local b = 'y'`. What stands before it is a clause of its own. */
function splitAtLocals(clause: readonly Term[]): Term[][] {
  const clauses: Term[][] = [[]];
  for (const term of clause) {
    if (isLocal(term)) clauses.push([]);
    clauses.at(-1)?.push(term);
  }
  return clauses.filter((terms) => terms.length > 0);
}

/** The name that a clause starts with, as in `password: x`, `local password = x` and `f(a):: x`, and the rest. */
function headOf(clause: readonly Term[]): { name?: string; rest: readonly Term[] } {
  const start = isLocal(clause[0]) ? 1 : 0;
  const [first, second] = clause.slice(start);
  const at = start + (isGroup(second, '(') ? 2 : 1);
  const operator = clause[at];
  if (!first || operator?.type !== 'symbol' || !/^=$|:$/.test(operator.value)) return { rest: clause };
  // A function's name says nothing about what is in its body, and its parameters may have defaults.
  if (isGroup(second, '(')) return { rest: [second, ...clause.slice(at + 1)] };
  const spelt = isGroup(first, '[') ? first.clauses[0]?.[0] : first;
  return { name: spelt?.value ?? '', rest: clause.slice(at + 1) };
}

/** Functions whose result shows their argument to anyone. */
const ENCODINGS: Record<string, (text: string) => string> = { base64: toBase64, toString: String };

/** `std.base64('sesame')` */
function encodedLiteral([std, , name, call, more]: readonly Term[]): string | undefined {
  if (std?.value !== 'std' || more || !isGroup(call, '(') || !Object.hasOwn(ENCODINGS, name?.value ?? ''))
    return undefined;
  const [text, other] = call.clauses.flat();
  return text?.type === 'text' && !other ? ENCODINGS[name?.value ?? '']?.(text.value) : undefined;
}

const FORMAT_FIELD = /%(?:\(\w+\))?[sd]/g;

/** The texts of an expression, with a placeholder for all else. For each branch of an `if`, one. */
function textsOf(terms: readonly Term[]): Node[] {
  const branches: Term[][] = [[]];
  for (const term of terms) {
    if (term.type === 'word' && (term.value === 'then' || term.value === 'else')) branches.push([]);
    else branches.at(-1)?.push(term);
  }
  return branches.flatMap((branch) => {
    const first = branch.find((term) => term.type === 'text');
    const encoded = encodedLiteral(branch);
    if (encoded !== undefined) return { value: encoded, offset: branch[0]?.offset ?? 0 };
    if (first?.type !== 'text') return [];
    const pieces = branch
      .filter((term) => !isSymbol(term, '+'))
      .map((term) => (term.type === 'text' ? term.value : TEMPLATED));
    const joined = pieces.join('');
    const isFormat = branch.some((term) => isSymbol(term, '%'));
    return { ...first, value: isFormat ? joined.replace(FORMAT_FIELD, TEMPLATED) : joined };
  });
}

/** Stands for a missing name in a key. No credential is named so, and it cannot be a key of a Secret. */
const unnamed = (index: number): string => `(${index})`;

export const isUnnamed = (key: PropertyKey): boolean => typeof key !== 'string' || /^\(\d+\)$/.test(key);

/** A clause's value is its first part. The others are given the same name in mappings of their own. */
function fieldsOf({ clauses, offset }: Group): Node {
  const parts = new Map<string, Node>();
  for (const clause of clauses.flatMap(splitAtLocals)) {
    const { name, rest } = headOf(clause);
    // By docsonnet's convention, such a field holds only the manual of another.
    if (name?.startsWith('#')) continue;
    for (const node of nodesOf(rest)) {
      if (name !== undefined && !parts.has(name)) parts.set(name, node);
      else parts.set(unnamed(parts.size), name === undefined ? node : mappingOf(new Map([[name, node]]), node.offset));
    }
    if (name !== undefined && !parts.has(name) && rest[0])
      parts.set(name, { value: TEMPLATED, offset: rest[0].offset });
  }
  return mappingOf(parts, offset);
}

/** `envVar.new('DB_PASSWORD', 'sesame')` gives a name and its value. */
function pairOf({ clauses, offset }: Group, callee: Term | undefined): Node | undefined {
  const [[name] = [], [value] = []] = clauses;
  const isPair = clauses.flat().length === 2 && name?.type === 'text' && value?.type === 'text';
  if (!isPair || /secret|ref|from/i.test(callee?.value ?? '')) return undefined;
  return mappingOf(
    new Map([
      ['name', name],
      ['value', value],
    ]),
    offset,
  );
}

/** What an expression spells out: its texts, and what is in its brackets. */
function nodesOf(terms: readonly Term[]): Node[] {
  if (terms[0]?.type === 'word' && terms[0].value.startsWith('import')) return [];
  const groups = terms.flatMap((term, index): Node[] => {
    if (term.type !== 'group') return [];
    if (term.value === '[') return [listOf(term.clauses.flatMap(nodesOf), term.offset)];
    return [(term.value === '(' ? pairOf(term, terms[index - 1]) : undefined) ?? fieldsOf(term)];
  });
  const texts = textsOf(terms);
  return encodedLiteral(terms) === undefined ? [...texts, ...groups] : texts;
}

/** A file's literals as one document. Throws a Problem past the limit on nesting. */
export function literalsOfJsonnet(source: string): YamlDocument {
  const root = fieldsOf(groupOf(tokensOf(source), { value: '', offset: 0 }, 0));
  const lineAt = lineFinder(source);
  return {
    value: root.value,
    lineOf(path, inText = 0) {
      let node = root;
      for (const step of path) node = node.parts?.get(step) ?? node;
      return lineAt(node.offset) + (node.isBlock ? inText : 0);
    },
  };
}
