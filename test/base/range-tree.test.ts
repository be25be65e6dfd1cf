import fc from 'fast-check';
import { expect } from 'chai';
import { RangeAllocator } from '../../src/base/range-allocator.ts';
import { RangeTree } from '../../src/base/range-tree.ts';

describe('a tree of ranges', () => {
  const orders = {
    'oldest first': (index) => index,
    'newest first': (index, count) => count - 1 - index,
    'every other one first': (index, count) => ((2 * index) % count) + Math.floor((2 * index) / count),
  };
  for (const [name, order] of Object.entries(orders)) {
    it(`looks at about ten times the ranges for ten times as many, removed ${name}`, () => {
      const looksFor = (count) => {
        let looks = 0;
        const tree = new RangeTree<number>(
          (start) => (looks++, start),
          () => (looks++, 1),
        );
        for (let index = 0; index < count; index++) tree.add(index);
        for (let index = 0; index < count; index++) {
          expect(tree.firstFit(1)).to.be.a('number');
          tree.delete(tree.atOrBelow(order(index, count) + 0.5)!);
        }
        expect(tree.above(-1)).to.equal(undefined);
        return looks;
      };
      expect(looksFor(10_000)).to.be.below(16 * looksFor(1000));
    });
  }

  it('lets an allocator take the lowest gap that fits, as a bitmap would', () => {
    const steps = fc.array(
      fc.record({ size: fc.integer({ min: 1, max: 12 }), freed: fc.option(fc.nat(), { freq: 2 }) }),
      { maxLength: 100, size: 'max' },
    );
    fc.assert(
      fc.property(steps, (list) => {
        const [allocator, bitmap] = [new RangeAllocator(0, 100), Buffer.alloc(100)];
        const taken: [number, number][] = [];
        for (const { size, freed } of list) {
          if (freed !== null && taken.length > 0) {
            const [[start, sizeBytes]] = taken.splice(freed % taken.length, 1);
            allocator.giveBack(start, sizeBytes);
            bitmap.fill(0, start, start + sizeBytes);
          }
          const lowest = bitmap.indexOf(Buffer.alloc(size));
          expect(allocator.take(size) ?? -1).to.equal(lowest);
          if (lowest < 0) continue;
          bitmap.fill(1, lowest, lowest + size);
          taken.push([lowest, size]);
        }
      }),
      { seed: 1 },
    );
  });
});
