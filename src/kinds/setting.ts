import type { Path } from '../text/words.ts';

/** A named value outside a Secret. */
export interface Setting {
  readonly noun: 'env' | 'argument' | 'key' | 'Helm value' | 'field' | 'file' | 'literal';
  readonly key: string;
  /** The name to judge it by, where its neighbours say more than its key. */
  readonly meaning?: string;
  readonly value: string;
  readonly path: Path;
  /** For a Helm value inside an object: how many steps of its path lead to the chart's values. */
  readonly valuesAt?: number;
}
