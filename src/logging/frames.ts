// Node's own --enable-source-maps would hold every map from the start, which costs a replica some 20 MiB.
import { readFileSync } from 'node:fs';
import { SourceMap, type SourceMapPayload } from 'node:module';
import { posix } from 'node:path';
import { fieldsAt } from '../text/fields.ts';
import { groupBy } from '../text/groups.ts';

const MAX_FRAMES = 8;
const FRAME_START = '    at ';

/** `serve.js:89:59894`, `serve.js:89:59894)` */
const POSITION_AT_END = /(?<![\w.-])([\w.-]+):(\d+):(\d+)\)?$/;

/** `at node:net:1:2`, `at run (node:internal/timers:1:2)` */
const NODE_FRAME = /[ (]node:/;

/** The build puts every file of the bundle, and its source map, in one folder. */
const BUNDLE_FOLDER = new URL('.', import.meta.url).href;

interface Frame {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly isBundled: boolean;
}

/** From a position in the bundle to the one in the source. A map is large and slow to read, so only these are kept. */
const sourcePositions = new Map<string, string>();

const positionOf = ({ file, line, column }: Frame): string => `${file}:${line}:${column}`;

/** A stack begins with the message, which may span lines and imitate frames. So frames count only after it. */
function framesIn({ stack = '', message }: Error): Frame[] {
  const start = stack.indexOf(message);
  if (start === -1) return [];
  const frames: Frame[] = [];
  for (const text of stack.slice(start + message.length).split('\n')) {
    const position = text.startsWith(FRAME_START) ? POSITION_AT_END.exec(text) : null;
    if (!position || NODE_FRAME.test(text)) continue;
    const [, file = '', line, column] = position;
    const isBundled = text.slice(0, position.index).endsWith(BUNDLE_FOLDER);
    frames.push({ file, line: Number(line), column: Number(column), isBundled });
  }
  return frames.slice(0, MAX_FRAMES);
}

function isSourceMap(value: unknown): value is SourceMapPayload {
  const { mappings, sources } = fieldsAt(value);
  return typeof mappings === 'string' && Array.isArray(sources);
}

/** Undefined if it cannot be read: the error in hand may be that no more files can be opened, and must still be logged. */
function sourceMapOf(file: string): SourceMap | undefined {
  try {
    const payload: unknown = JSON.parse(readFileSync(new URL(`${file}.map`, BUNDLE_FOLDER), 'utf8'));
    return isSourceMap(payload) ? new SourceMap(payload) : undefined;
  } catch {
    return undefined;
  }
}

function sourcePositionOf(frame: Frame, map: SourceMap): string {
  const origin = map.findOrigin(frame.line, frame.column);
  if (!('fileName' in origin)) return positionOf(frame);
  // A map names its sources from the bundle's folder, as `../src/cli/main.ts`.
  return `${posix.join('dist', origin.fileName)}:${origin.lineNumber}:${origin.columnNumber}`;
}

/** Where an error was thrown, innermost first, as `src/cli/main.ts:12:3`. It takes nothing from the message. */
export function framesOf(error: Error): string[] {
  const frames = framesIn(error);
  const unknown = frames.filter((frame) => frame.isBundled && !sourcePositions.has(positionOf(frame)));
  for (const [file, inFile] of groupBy(unknown, (frame) => frame.file)) {
    const map = sourceMapOf(file);
    if (map) for (const frame of inFile) sourcePositions.set(positionOf(frame), sourcePositionOf(frame, map));
  }
  return frames.map(positionOf).map((position) => sourcePositions.get(position) ?? position);
}
