/** A credential inside a longer text. It is for judging and comparing, and goes into no finding. */
export interface Sighting {
  readonly text: string;
  readonly offset: number;
  /** The name that it is assigned to. */
  readonly setting?: string;
}

/** The sighting of a part of a match, which stands at or near its end. */
export function sightingIn(match: RegExpExecArray, text: string, setting?: string): Sighting {
  return { text, offset: match.index + match[0].lastIndexOf(text), setting };
}

/** In order, and once each, although several searches may have seen one credential. */
export function distinct(sightings: Iterable<Sighting>): Sighting[] {
  const kept: Sighting[] = [];
  for (const sighting of [...sightings].sort((one, other) => one.offset - other.offset)) {
    const last = kept.at(-1);
    if (!last || sighting.offset >= last.offset + last.text.length) kept.push(sighting);
    else {
      // The name of one that starts inside another is a part of that one's value.
      const longer = sighting.text.length > last.text.length ? sighting : last;
      kept[kept.length - 1] = {
        ...longer,
        setting: last.setting ?? (sighting.offset === last.offset ? sighting.setting : undefined),
      };
    }
  }
  return kept;
}
