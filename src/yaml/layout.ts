import type { EventType, State } from 'js-yaml';
import { isFields } from '../text/fields.ts';
import { Problem } from '../text/problem.ts';

const MAX_NODES = 1_500_000;
const MAX_EXPANSION = 64 * 1024 * 1024;

/** What a node counts for besides its text, so that a million empty lists are not free. */
const NODE_SIZE = 32;

/** What follows a key that has a value. After `? key`, it stands on a later line. */
const COLON = /(?:\s|#.*\n)*:/y;

/** A key and its value, or an item of a list, with where they stand in the text. */
export interface Entry {
  readonly key: string | number;
  readonly value: unknown;
  /** On the key's line; for an item, somewhere before it. */
  readonly offset: number;
  readonly valueOffset: number;
}

interface Node {
  readonly start: number;
  end: number;
  size: number;
  value: unknown;
  children?: Node[];
}

export class LayoutProblem extends Problem {
  readonly offset: number;
  /** The text may be valid, and is too much to read. */
  readonly isLimit: boolean;

  constructor(cause: string, offset: number, isLimit: boolean) {
    super(cause);
    this.offset = offset;
    this.isLimit = isLimit;
  }
}

/** What aliases have expanded to so far. The documents of a file share one. */
export interface AliasBudget {
  expansion: number;
}

const isCollection = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !(value instanceof Uint8Array);

/** Follows the parser, to learn what its result does not tell: positions, repeated keys, and the size of aliases. */
export class Layout {
  readonly entries = new Map<object, { readonly list: readonly Entry[]; readonly size: number }>();
  /** The mappings in which a key is repeated. */
  readonly repeating = new Set<object>();
  readonly #open: Node[] = [];
  readonly #budget: AliasBudget;
  #nodes = 0;

  constructor(budget: AliasBudget) {
    this.#budget = budget;
  }

  readonly listener = (event: EventType, state: State): void => {
    if (event === 'open') {
      this.#nodes++;
      if (this.#nodes > MAX_NODES)
        throw new LayoutProblem('a document has more than 1,500,000 keys and values; split it', state.position, true);
      this.#open.push({ start: state.position, end: 0, size: NODE_SIZE, value: null });
      return;
    }
    const node = this.#open.pop();
    if (!node) return;
    node.end = state.position;
    node.value = state.result;
    this.#measure(node, state);
    node.children = undefined;
    const parent = this.#open.at(-1);
    if (!parent) return;
    parent.size += node.size;
    parent.children ??= [];
    parent.children.push(node);
  };

  #measure(node: Node, { kind, input }: State): void {
    const { value, children = [] } = node;
    const [first] = children;
    // The parser tries each node as a key first, which wraps it in another.
    const isWrapper = children.length === 1 && first !== undefined && first.value === value;
    const isAlias = !kind && value !== null;
    if (isWrapper) node.size = first.size;
    else if (isAlias) this.#expand(node);
    else if (Array.isArray(value)) this.entries.set(value, { list: itemsIn(value, children), size: node.size });
    else if (isCollection(value)) {
      const list = pairsIn(children, input);
      this.entries.set(value, { list, size: node.size });
      mergeInOrder(value, list);
      if (repeatsKey(list)) this.repeating.add(value);
    } else node.size += node.end - node.start;
  }

  /** Undefined for a list or a mapping that the parser has not finished yet. */
  #sizeOf(value: unknown): number | undefined {
    if (isCollection(value)) return this.entries.get(value)?.size;
    return NODE_SIZE + (typeof value === 'string' ? value.length : 0);
  }

  #expand(alias: Node): void {
    const size = this.#sizeOf(alias.value);
    if (size === undefined) throw new LayoutProblem('an alias stands inside its own anchor', alias.end, true);
    alias.size = size;
    this.#budget.expansion += size;
    if (this.#budget.expansion > MAX_EXPANSION)
      throw new LayoutProblem('aliases expand to more than 64 MiB', alias.end, true);
  }
}

/** For kubectl a merge key overrides the keys before it. js-yaml lets every key win over it. */
function mergeInOrder(mapping: object, pairs: readonly Entry[]): void {
  if (pairs.findLastIndex(({ key }) => key === '<<') < 1) return;
  for (const { key, value } of pairs) {
    const entries =
      key === '<<'
        ? [value]
            .flat()
            .toReversed()
            .filter(isFields)
            .flatMap((one) => Object.entries(one))
        : [[key, value] as const];
    // Not by assignment, since `__proto__` is a key like any other.
    for (const [name, item] of entries)
      Object.defineProperty(mapping, name, { value: item, enumerable: true, writable: true, configurable: true });
  }
}

function repeatsKey(pairs: readonly Entry[]): boolean {
  return pairs.length > 1 && new Set(pairs.map(({ key }) => key)).size < pairs.length;
}

/** Pairs each item of a list with its node. An empty item has no node, and takes the place of the next one. */
function itemsIn(items: readonly unknown[], children: readonly Node[]): Entry[] {
  let next = 0;
  return items.map((value, key) => {
    const child = children[Math.min(next, children.length - 1)];
    if (child && Object.is(child.value, value)) next++;
    return { key, value, offset: child?.start ?? 0, valueOffset: child?.start ?? 0 };
  });
}

function pairsIn(children: readonly Node[], input: string): Entry[] {
  const pairs: Entry[] = [];
  for (let at = 0; at < children.length; at++) {
    const key = children[at];
    if (!key) break;
    // `{{ name }}` parses as a mapping whose key is a mapping, which kubectl refuses.
    if (isCollection(key.value))
      throw new LayoutProblem('not valid YAML: a key is a mapping or a list', key.end, false);
    COLON.lastIndex = key.end;
    const hasValue = COLON.test(input);
    if (hasValue) at++;
    const value = hasValue ? children[at] : undefined;
    if (value || key.value !== null)
      pairs.push({
        key: String(key.value),
        value: value?.value ?? null,
        offset: key.end,
        valueOffset: value?.start ?? key.end,
      });
  }
  return pairs;
}
