import { type Event, EVENT_ID, getScalarValue } from 'js-yaml';

export type Locate = (path: readonly PropertyKey[]) => number;

interface Position {
  offset: number;
  children?: Map<PropertyKey, Position>;
}

/** Turns offsets into line numbers, counted from 1. */
export function lineFinder(source: string): (offset: number) => number {
  const starts = [0, ...Array.from(source.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
  return (offset) => {
    let [low, high] = [0, starts.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle + 1;
      else high = middle;
    }
    return Math.max(1, low);
  };
}

function positionTree(events: readonly Event[], source: string): Position {
  let at = 0;
  const atEnd = (): boolean => (events[at]?.type ?? EVENT_ID.POP) === EVENT_ID.POP;

  function read(): Position {
    const event = events[at++];
    if (event === undefined || event.type === EVENT_ID.POP) return { offset: 0 };
    if (event.type === EVENT_ID.SCALAR) return { offset: event.valueStart };
    if (event.type === EVENT_ID.ALIAS) return { offset: event.anchorStart };
    const children = new Map<PropertyKey, Position>();
    while (!atEnd()) {
      const key = events[at];
      const first = read();
      if (event.type !== EVENT_ID.MAPPING) children.set(children.size, first);
      else {
        const name = key?.type === EVENT_ID.SCALAR ? getScalarValue(source, key) : '';
        children.set(name, { offset: first.offset, children: read().children });
      }
    }
    at++;
    return event.type === EVENT_ID.DOCUMENT ? (children.get(0) ?? { offset: 0 }) : { offset: event.start, children };
  }

  const documents = new Map<PropertyKey, Position>();
  while (at < events.length) documents.set(documents.size, read());
  return { offset: 0, children: documents };
}

/** Most files have no finding, so nothing is indexed until a line is asked for. */
export function locator(events: readonly Event[], source: string): Locate {
  let index: { root: Position; lineOf: (offset: number) => number } | undefined;
  return (path) => {
    index ??= { root: positionTree(events, source), lineOf: lineFinder(source) };
    let position = index.root;
    for (const step of path) {
      const child = position.children?.get(step);
      if (!child) break;
      position = child;
    }
    return index.lineOf(position.offset);
  };
}
