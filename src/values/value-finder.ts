// Finds known values in a text, in a time that does not depend on how many are sought.

import { addTo } from '../text/groups.ts';
import { withoutLayout, spellingsOf, decodedRunsOf } from './disguises.ts';
import { embeddedCredentials } from './embedded-credential.ts';

export interface SoughtValue {
  /** What a match is reported as. Several values may share one. */
  readonly id: string;
  readonly bytes: Buffer;
  /** A shorter value does not count as found where it is only a part of this one, as `old` is of `old-2`. */
  readonly hidesShorter?: boolean;
}

/** `whole`: the text is the value, but for white space around it. */
export type Match = 'whole' | 'inside';

const MIN_DISTINCT_LENGTH = 8;
/** A word or a number, such as `postgres`, has to be this long. */
const MIN_PLAIN_LENGTH = 16;
const MAX_NESTING = 3;

const textOf = (bytes: Buffer): string => bytes.toString('latin1').trim();

/** Whether a value is too short to be told from chance inside a longer text. */
export function matchesOnlyWhole(bytes: Buffer): boolean {
  const text = textOf(bytes);
  return text.length < (/^(?:[A-Za-z]+|\d+)$/.test(text) ? MIN_PLAIN_LENGTH : MIN_DISTINCT_LENGTH);
}

interface Needle extends Pick<SoughtValue, 'id' | 'hidesShorter'> {
  readonly text: string;
}

/** Each needle is known by this many bytes from its middle, since many credentials start and end alike. */
const WINDOW = 4;
const TABLE_BITS = 20;

const anchorOf = (text: string): number => (text.length - WINDOW) >> 1;
const shifted = (window: number, byte: number): number => (window << 8) | byte;
const slotOf = (window: number): number => Math.imul(window, 0x9e3779b1) >>> (32 - TABLE_BITS);

class NeedleTable {
  readonly #isUsed = new Uint8Array(1 << TABLE_BITS);
  readonly #bySlot = new Map<number, Needle[]>();

  get isEmpty(): boolean {
    return this.#bySlot.size === 0;
  }

  add(needle: Needle): void {
    const start = anchorOf(needle.text);
    const slot = slotOf(Buffer.from(needle.text.slice(start, start + WINDOW), 'latin1').readInt32BE());
    this.#isUsed[slot] = 1;
    addTo(this.#bySlot, slot, needle);
  }

  idsIn(text: string): string[] {
    const found: { needle: Needle; start: number }[] = [];
    for (let end = 0, window = 0; end < text.length; end++) {
      window = shifted(window, text.charCodeAt(end));
      if (this.#isUsed[slotOf(window)] === 0) continue;
      for (const needle of this.#bySlot.get(slotOf(window)) ?? []) {
        const start = end + 1 - WINDOW - anchorOf(needle.text);
        if (start >= 0 && text.startsWith(needle.text, start)) found.push({ needle, start });
      }
    }
    const hiding = [...new Set(found.map(({ needle }) => needle))].filter(({ hidesShorter }) => hidesShorter);
    return found
      .filter(({ needle, start }) => !hiding.some((longer) => covers(longer.text, needle.text, text, start)))
      .map(({ needle }) => needle.id);
  }
}

/** Whether `shorter`, at a place in a text, stands there as a part of `longer`. */
function covers(longer: string, shorter: string, text: string, start: number): boolean {
  const offset = longer.length > shorter.length ? longer.indexOf(shorter) : -1;
  return offset !== -1 && offset <= start && text.startsWith(longer, start - offset);
}

export class ValueFinder {
  readonly #whole = new Map<string, string[]>();
  readonly #lengths = new Set<number>();
  readonly #short = new NeedleTable();
  readonly #ofOneLine = new NeedleTable();
  readonly #ofSeveralLines = new NeedleTable();

  constructor(sought: Iterable<SoughtValue>) {
    for (const { bytes, ...needle } of sought) {
      const text = textOf(bytes);
      if (text === '') continue;
      addTo(this.#whole, text, needle.id);
      this.#lengths.add(text.length);
      if (matchesOnlyWhole(bytes)) {
        if (text.length >= WINDOW) this.#short.add({ ...needle, text });
        continue;
      }
      const joined = withoutLayout(text);
      if (text.includes('\n') && joined.length >= MIN_DISTINCT_LENGTH)
        this.#ofSeveralLines.add({ ...needle, text: joined });
      else this.#ofOneLine.add({ ...needle, text });
    }
  }

  /**
   * The ids of the values in a text, which has one character for each byte. `takesShort`: it stands where a credential
   * would, so that a short value which is all of it is no chance.
   */
  find(text: string, takesShort: boolean): Map<string, Match> {
    const found = new Map<string, Match>();
    for (const id of this.#idsIn(text, 0)) found.set(id, 'inside');
    if (takesShort || found.size > 0) for (const id of this.#idsOfWhole(text)) found.set(id, 'whole');
    return found;
  }

  #idsOfWhole(text: string): readonly string[] {
    const trimmed = text.trim();
    return (this.#lengths.has(trimmed.length) && this.#whole.get(trimmed)) || [];
  }

  /** A short value is no chance where it is the whole password of a URL or a setting. */
  #idsOfPasswords(text: string): string[] {
    if (this.#short.isEmpty || this.#short.idsIn(text).length === 0) return [];
    return embeddedCredentials('', text).flatMap((sighting) => this.#idsOfWhole(sighting.text));
  }

  *#idsIn(text: string, nesting: number): Generator<string> {
    const spellings = spellingsOf(text);
    for (const spelling of spellings) yield* this.#ofOneLine.idsIn(spelling);
    if (!this.#ofSeveralLines.isEmpty)
      for (const spelling of spellings) yield* this.#ofSeveralLines.idsIn(withoutLayout(spelling));
    for (const spelling of spellings) yield* this.#idsOfPasswords(spelling);
    if (nesting === MAX_NESTING) return;
    for (const { bytes, isText } of decodedRunsOf(text.replaceAll('\\n', '\n'))) {
      yield* this.#idsOfWhole(bytes);
      if (isText) yield* this.#idsIn(bytes, nesting + 1);
    }
  }
}
