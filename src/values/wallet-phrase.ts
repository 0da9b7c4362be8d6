import { validateMnemonic } from '@scure/bip39';
import { wordlist } from '@scure/bip39/wordlists/english.js';
import { matchesIn } from '../text/regex.ts';
import type { Sighting } from './sighting.ts';

/** As many short words as a wallet's keys are made from: `able able able able able able able able able able able able` */
const WORDS = /(?<![a-z])[a-z]{3,8}(?: [a-z]{3,8}){11,31}(?![a-z])/g;
const LENGTHS = [24, 21, 18, 15, 12];

export const hasFormOfWalletPhrase = (value: string): boolean => value.match(WORDS)?.[0] === value;

/** A phrase of BIP 39 has its own vocabulary and a checksum, so no sentence is taken for one. Other words may lead up to it. */
export function* walletPhrasesIn(text: string): Generator<Sighting> {
  for (const { 0: run, index } of matchesIn(text, WORDS)) {
    const endings = LENGTHS.map((length) => run.split(' ').slice(-length).join(' '));
    const phrase = endings.find((words) => validateMnemonic(words, wordlist));
    if (phrase !== undefined) yield { text: phrase, offset: index + run.length - phrase.length };
  }
}
