import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import {
  binaryTag,
  boolYaml11Tag,
  constructFromEvents,
  CORE_SCHEMA,
  type Event,
  mergeTag,
  parseEvents,
  YAMLException,
} from 'js-yaml';
import { Problem } from './problem.ts';
import { aliasExcess } from './yaml-aliases.ts';
import { lineFinder, type Locate, locator } from './yaml-positions.ts';

// What kubectl and Helm read: YAML 1.1 booleans and merge keys, with dates left as text.
const KUBECTL_SCHEMA = CORE_SCHEMA.withTags(boolYaml11Tag, mergeTag, binaryTag);
const MAX_DEPTH = 100;
const MAX_MERGED_KEYS = 1_000_000;

export class YamlProblem extends Problem {
  readonly line: number;

  constructor(cause: string, line: number) {
    super(cause);
    this.line = line;
  }
}

export interface YamlFile {
  readonly documents: readonly unknown[];
  /** The line of a path that starts with a document's index, or of the nearest part of it that exists. */
  readonly locate: Locate;
}

/** UTF-8, or the encoding that a byte order mark names. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, 'utf-8');
}

/** The parser names tags and aliases, which is what an unquoted password starting with `!` or `*` looks like. */
function withoutInput(reason: string): string {
  if (reason.includes('alias')) return 'an alias names no anchor; quote a value that starts with *';
  if (/\btag\b/.test(reason)) return 'a tag cannot be read; quote a value that starts with !';
  if (reason.includes('maxDepth')) return `nested more than ${MAX_DEPTH} levels deep`;
  if (reason.includes('maxTotalMergeKeys')) return `merge keys copy more than ${MAX_MERGED_KEYS} fields`;
  return reason;
}

/** kubectl passes over local tags such as `!Ref`, and other tools' YAML is full of them. */
function dropLocalTags(events: Event[], source: string): void {
  for (const event of events) {
    if ('tagStart' in event && event.tagStart !== -1 && !source.startsWith('!!', event.tagStart)) {
      event.tagStart = event.tagEnd = -1;
    }
  }
}

export function parseYaml(source: string, duplicateKeys: 'last wins' | 'refuse'): YamlFile {
  try {
    const events = parseEvents(source, { maxDepth: MAX_DEPTH });
    const excess = aliasExcess(events, source);
    if (excess) throw new YamlProblem(excess.cause, lineFinder(source)(excess.offset));
    dropLocalTags(events, source);
    const documents = constructFromEvents(events, {
      source,
      schema: KUBECTL_SCHEMA,
      json: duplicateKeys === 'last wins',
      maxTotalMergeKeys: MAX_MERGED_KEYS,
    });
    return { documents, locate: locator(events, source) };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw new YamlProblem(`not valid YAML: ${withoutInput(error.reason)}`, (error.mark?.line ?? 0) + 1);
  }
}
