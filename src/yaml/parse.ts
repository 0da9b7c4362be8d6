import { loadAll, YAMLException } from 'js-yaml';
import { countLineBreaks, lineFinder } from '../text/lines.ts';
import { Problem } from '../text/problem.ts';
import type { Path } from '../text/words.ts';
import { withGoLineBreaks, respeltFromGo } from './go-dialect.ts';
import { type AliasBudget, type Entry, Layout, LayoutProblem } from './layout.ts';
import { firstRepeatIn, hiddenValues, MAX_REPEATS } from './repeated-keys.ts';
import { KUBECTL_SCHEMA } from './schema.ts';

const MAX_DEPTH = 100;
const MAX_MERGED_KEYS = 1_000_000;
/** Each means parsing the document again. */
const MAX_RESPELLINGS = 64;
const TOO_MANY_RESPELLINGS = `more than the limit of ${MAX_RESPELLINGS} lines that only Go takes for YAML; write them in the standard way`;

/** A shorter list of entries is searched faster than it is indexed. */
const MIN_INDEXED_ENTRIES = 16;

/** White space and comments: `  # note\n` */
const BLANKS = /(?:\s+|#.*)*/y;
/** The start of a text that keeps its lines, after any tag and anchor: ` |`, ` &script |` */
const BLOCK_SCALAR = /\s*(?:[!&]\S+\s+){0,2}\|/y;

export class YamlProblem extends Problem {
  readonly line: number;
  /** The text may be valid, and is too much to read. */
  readonly isLimit: boolean;

  constructor(cause: string, line: number, isLimit = false) {
    super(cause);
    this.line = line;
    this.isLimit = isLimit;
  }
}

export interface YamlDocument {
  readonly value: unknown;
  /** The line of a path, or of the nearest part of it that exists. With `inText`, that of a line of the text at the path. */
  readonly lineOf: (path: Path, inText?: number) => number;
}

export interface ParsedDocument extends YamlDocument {
  /** The document as it would be if repeated keys had their earlier values. Kubernetes sees only the last. */
  readonly hidden: () => YamlDocument[];
  readonly firstRepeat?: number;
}

/** js-yaml's reasons quote tags and aliases, and an unquoted password that starts with `!` or `*` is read as one. */
function withoutInput(reason: string): string {
  if (reason.includes('alias')) return 'an alias names no anchor; quote a value that starts with *';
  if (/\btag\b/i.test(reason)) return 'a tag cannot be read; quote a value that starts with !';
  if (reason.includes('maxDepth')) return `nested more than ${MAX_DEPTH} levels deep`;
  if (reason.includes('maxTotalMergeKeys')) return `merge keys copy more than ${MAX_MERGED_KEYS} fields`;
  return reason;
}

/** Where the match of a sticky pattern at an offset ends. */
function endOf(pattern: RegExp, text: string, offset: number): number | undefined {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

/** Most documents have no finding, so nothing is indexed until a line is asked for. */
function locator({ entries }: Layout, text: string, firstLine: number): (root: unknown) => YamlDocument {
  let lineAt: ((offset: number) => number) | undefined;
  const indexes = new Map<object, Map<PropertyKey, Entry>>();
  function entryOf(parent: unknown, step: PropertyKey): Entry | undefined {
    if (typeof parent !== 'object' || parent === null) return undefined;
    const list = entries.get(parent)?.list ?? [];
    if (list.length < MIN_INDEXED_ENTRIES) return list.findLast(({ key }) => key === step);
    if (!indexes.has(parent)) indexes.set(parent, new Map(list.map((entry) => [entry.key, entry])));
    return indexes.get(parent)?.get(step);
  }
  return (root) => ({
    value: root,
    lineOf(path, inText) {
      lineAt ??= lineFinder(text);
      let found: Entry = { key: 0, value: root, offset: 0, valueOffset: 0 };
      for (const step of path) {
        const entry = entryOf(found.value, step);
        if (!entry) break;
        found = entry;
      }
      // The offset of a list's item is somewhere before it, perhaps on an earlier line.
      const offset = typeof found.key === 'number' ? (endOf(BLANKS, text, found.offset) ?? 0) : found.offset;
      const inBlock = inText !== undefined && endOf(BLOCK_SCALAR, text, found.valueOffset) !== undefined;
      return firstLine - 1 + lineAt(offset) + (inBlock ? inText : 0);
    },
  });
}

function parseExactly(text: string, firstLine: number, budget: AliasBudget): ParsedDocument[] {
  const layout = new Layout(budget);
  const lineAt = (offset: number): number => firstLine + countLineBreaks(text.slice(0, offset));
  let values;
  try {
    values = loadAll(text, null, {
      schema: KUBECTL_SCHEMA,
      json: true,
      listener: layout.listener,
      maxDepth: MAX_DEPTH,
      maxTotalMergeKeys: MAX_MERGED_KEYS,
    });
  } catch (error) {
    if (error instanceof LayoutProblem) throw new YamlProblem(error.message, lineAt(error.offset), error.isLimit);
    if (!(error instanceof YAMLException)) throw error;
    // js-yaml names the option, such as maxDepth, whose limit was passed.
    const isLimit = error.reason.includes(' max');
    throw new YamlProblem(`not valid YAML: ${withoutInput(error.reason)}`, firstLine + error.mark.line, isLimit);
  }
  const documentOf = locator(layout, text, firstLine);
  const repeat = firstRepeatIn(layout);
  const firstRepeat = repeat && lineAt(repeat.offset);
  const tooMany = (): Error =>
    new YamlProblem(`a key is repeated more than ${MAX_REPEATS} times`, firstRepeat ?? firstLine, true);
  return values.map((value) => ({
    ...documentOf(value),
    firstRepeat,
    hidden: () => (repeat ? hiddenValues(value, layout, tooMany).map(documentOf) : []),
  }));
}

/** Throws a YamlProblem. `firstLine` is where the text starts in its file. */
export function parseYaml(written: string, firstLine = 1, budget: AliasBudget = { expansion: 0 }): ParsedDocument[] {
  let text = withGoLineBreaks(written);
  for (let tries = 0; ; tries++) {
    try {
      return parseExactly(text, firstLine, budget);
    } catch (error) {
      if (!(error instanceof YamlProblem) || error.isLimit) throw error;
      const respelt = respeltFromGo(text, error.message, error.line - firstLine);
      if (respelt === text) throw error;
      if (tries === MAX_RESPELLINGS) throw new YamlProblem(TOO_MANY_RESPELLINGS, error.line, true);
      text = respelt;
    }
  }
}
