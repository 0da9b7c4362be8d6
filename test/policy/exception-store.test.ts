import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EXCEPTION_LIMITS, ExceptionStore, sizeOfException } from '../../src/policy/exception-store.ts';
import { exceptionFor } from '../../src/policy/exceptions.ts';
import { dayOf } from '../../src/text/time.ts';
import { NOW, policyOf } from '../harness/reviews.ts';

const LONG = 'x'.repeat(250);
const sized = (namespace, index, patterns, second = index) => ({
  namespace,
  name: `e${index}`,
  creationTimestamp: new Date(NOW + second * 1000).toISOString(),
  rules: ['gitops-string-data'],
  names: Array(patterns).fill(LONG),
  reason: 'Why',
  expires: dayOf(NOW),
});
const idOf = ({ namespace, name }) => `${namespace}/${name}`;
const sizeOf = (all) => [...all].reduce((sum, one) => sum + sizeOfException(one), 0);

function filled(exceptions) {
  const leftOut = [];
  const store = new ExceptionStore((one) => leftOut.push(idOf(one)));
  for (const one of exceptions) store.add(one);
  return { store, leftOut, kept: [...store.all()].map(idOf).sort() };
}

/** Up to 40 namespaces, each with up to twice what it may hold. */
const clusters = fc
  .array(fc.array(fc.tuple(fc.integer({ min: 1, max: 300 }), fc.nat(9)), { maxLength: 50, size: 'max' }), {
    maxLength: 40,
    size: 'max',
  })
  .map((namespaces) => namespaces.flatMap((all, space) => all.map((one, index) => sized(`n${space}`, index, ...one))));
const inTwoOrders = clusters.chain((all) =>
  fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
);

test('what is kept is within the limits, is the same in any order, and all else is reported', () => {
  let halved = 0;
  fc.assert(
    fc.property(inTwoOrders, ([all, shuffled]) => {
      const { store, kept, leftOut } = filled(all);
      expect(filled(shuffled).kept).toEqual(kept);
      expect([...kept, ...leftOut].sort()).toEqual(all.map(idOf).sort());
      expect(sizeOf(store.all())).toBeLessThanOrEqual(EXCEPTION_LIMITS.total);
      const namespaces = new Set(all.map(({ namespace }) => namespace));
      for (const namespace of namespaces) {
        const wanted = sizeOf(all.filter((one) => one.namespace === namespace));
        expect(sizeOf(store.in(namespace))).toBeLessThanOrEqual(EXCEPTION_LIMITS.namespace);
        if (wanted <= Math.min(EXCEPTION_LIMITS.namespace, EXCEPTION_LIMITS.total / namespaces.size / 2))
          expect(store.isFull(namespace)).toBe(false);
        if (wanted <= EXCEPTION_LIMITS.namespace && store.isFull(namespace)) halved++;
      }
    }),
    { seed: 21, numRuns: 40 },
  );
  expect(halved).toBeGreaterThan(0);
});

test('after deletions, it either holds what a new store would, or asks for a list after which it does', () => {
  fc.assert(
    fc.property(inTwoOrders, fc.nat(30), ([all, shuffled], deletions) => {
      const { store } = filled(all);
      const rest = shuffled.slice(deletions);
      for (const one of shuffled.slice(0, deletions)) store.remove(one);
      if (store.hasFreedRoom) {
        store.reopen();
        for (const one of rest) store.add(one);
      }
      expect([...store.all()].map(idOf).sort()).toEqual(filled(rest).kept);
    }),
    { seed: 21, numRuns: 40 },
  );
});

test('a thousand ordinary exceptions fit in a namespace, and 300 beside fifty namespaces that are flooded', () => {
  const flood = Array.from({ length: 50 * 40 }, (_, index) => sized(`flood-${index % 50}`, index, 150));
  const ordinary = (amount) =>
    Array.from({ length: amount }, (_, index) => ({ ...sized('shop', index, 0), names: ['db'] }));
  expect(filled(ordinary(1000)).leftOut).toEqual([]);
  expect(filled([...flood, ...ordinary(300)]).store.isFull('shop')).toBe(false);
});

test('the matching of keys for one finding is bounded', () => {
  const { delegation } = policyOf({ exceptions: { delegated: { namespaces: ['*'], rules: ['gitops-string-data'] } } });
  const covering = { ...sized('shop', 0, 0), names: ['db'], keys: [...Array(49).fill(LONG), '*'] };
  const passes = (amount) =>
    exceptionFor(
      { rule: 'gitops-string-data', namespace: 'shop', name: 'db', keys: Array(amount).fill('key') },
      { delegation, exceptionsIn: () => [covering] },
      NOW,
    ).reason !== undefined;
  expect([passes(500), passes(20_000)]).toEqual([true, false]);
});
