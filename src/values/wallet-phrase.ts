import { validateMnemonic } from '@scure/bip39';
import { wordlist } from '@scure/bip39/wordlists/english.js';
import { matchesIn } from '../text/regex.ts';
import type { Sighting } from './sighting.ts';

/** As many short words as a wallet's keys are made from: `able able able able able able able able able able able able` */
const WORDS = /(?<![a-z] ?)[a-z]{3,8}(?: [a-z]{3,8}){11,23}(?![a-z])/g;

export const hasFormOfWalletPhrase = (value: string): boolean => value.match(WORDS)?.[0] === value;

/** A phrase of BIP 39 has its own vocabulary and a checksum, so no sentence is taken for one. */
export function* walletPhrasesIn(text: string): Generator<Sighting> {
  for (const { 0: words, index: offset } of matchesIn(text, WORDS))
    if (validateMnemonic(words, wordlist)) yield { text: words, offset };
}
