import { createHash } from 'node:crypto';

/** Seeded choices. Not fast-check's, whose sequence may change with its version: some results are pinned to these. */
export function chance(seed) {
  let drawn = 0;
  const below = (limit) => createHash('sha256').update(`${seed} ${drawn++}`).digest().readUInt32BE() % limit;
  return {
    below,
    oneIn: (odds) => below(odds) === 0,
    pick: (choices) => choices[below(choices.length)],
    shuffled: (items) =>
      items
        .map((item) => [below(1e9), item])
        .sort(([one], [other]) => one - other)
        .map(([, item]) => item),
  };
}
