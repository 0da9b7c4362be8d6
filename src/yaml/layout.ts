import type { EventType, State } from 'js-yaml';
import { Problem } from '../text/problem.ts';

const MAX_NODES = 1_500_000;
const MAX_EXPANSION = 64 * 1024 * 1024;

/** What a node counts for besides its text, so that a million empty lists are not free. */
const NODE_SIZE = 32;

const COLON = /[ \t]*:/y;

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
      if (++this.#nodes > MAX_NODES)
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
    (parent.children ??= []).push(node);
  };

  #measure(node: Node, { kind, input }: State): void {
    const { value, children = [] } = node;
    // The parser tries each node as a key first, which wraps it in another.
    const [only] = children;
    if (children.length === 1 && only && only.value === value) node.size = only.size;
    else if (!kind && value !== null) this.#expand(node);
    else if (Array.isArray(value)) this.entries.set(value, { list: itemsIn(value, children), size: node.size });
    else if (isCollection(value)) {
      const list = pairsIn(children, input);
      this.entries.set(value, { list, size: node.size });
      if (list.length > 1 && new Set(list.map(({ key }) => key)).size < list.length) this.repeating.add(value);
    } else node.size += node.end - node.start;
  }

  #expand(alias: Node): void {
    const { value } = alias;
    const size = isCollection(value)
      ? this.entries.get(value)?.size
      : NODE_SIZE + (typeof value === 'string' ? value.length : 0);
    if (size === undefined) throw new LayoutProblem('an alias stands inside its own anchor', alias.end, true);
    alias.size = size;
    this.#budget.expansion += size;
    if (this.#budget.expansion > MAX_EXPANSION)
      throw new LayoutProblem('aliases expand to more than 64 MiB', alias.end, true);
  }
}

/** An empty item has no node. */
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
    // That is how `{{ name }}` parses. kubectl refuses it.
    if (isCollection(key.value))
      throw new LayoutProblem('not valid YAML: a key is a mapping or a list', key.end, false);
    COLON.lastIndex = key.end;
    const value = COLON.test(input) ? children[++at] : undefined;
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
