import { type Event, EVENT_ID } from 'js-yaml';

const MAX_EXPANSION = 64 * 1024 * 1024;
/** What a node counts for besides its text, so that a million empty lists are not free. */
const NODE_SIZE = 32;

interface Node {
  size: number;
  open: boolean;
}

/** Finds the alias at which a file, written out in full, would grow past the limit or without end. */
export function aliasExcess(events: readonly Event[], source: string): { cause: string; offset: number } | undefined {
  const anchors = new Map<string, Node>();
  const parents: Node[] = [];
  const grow = (size: number): void => {
    const parent = parents.at(-1);
    if (parent) parent.size += size;
  };
  let expansion = 0;

  for (const event of events) {
    if (event.type === EVENT_ID.DOCUMENT) parents.push({ size: 0, open: true });
    else if (event.type === EVENT_ID.POP) {
      const node = parents.pop() ?? { size: 0, open: false };
      node.open = false;
      grow(node.size);
    } else if (event.type === EVENT_ID.ALIAS) {
      const { size, open } = anchors.get(source.slice(event.anchorStart, event.anchorEnd)) ?? { size: 0, open: false };
      if (open) return { cause: 'an alias stands inside its own anchor', offset: event.anchorStart };
      expansion += size;
      if (expansion > MAX_EXPANSION) return { cause: 'aliases expand to more than 64 MiB', offset: event.anchorStart };
      grow(size);
    } else {
      const open = event.type !== EVENT_ID.SCALAR;
      const node = { size: NODE_SIZE + (open ? 0 : event.valueEnd - event.valueStart), open };
      if (event.anchorStart !== -1) anchors.set(source.slice(event.anchorStart, event.anchorEnd), node);
      if (open) parents.push(node);
      else grow(node.size);
    }
  }
  return undefined;
}
