import { expect } from 'chai';
import fc from 'fast-check';
import { CacheLine, NOT_FOUND, systemOrigin, TagArray } from 'gcnsim/component';
import { RecencyList } from '../../components/cache/policies/recency-list.ts';

const SETS = 2;
const step = fc.record({
  kind: fc.constantFrom('use', 'use', 'use', 'use', 'use', 'use', 'use', 'drop'),
  // Lines 2^32 apart differ only in the high half of their tags, and so share a bucket or a mark.
  number: fc.tuple(fc.nat(39), fc.nat(1)).map(([low, high]) => low + high * 2 ** 32),
});

describe('a set', () => {
  // Up to 16 ways are searched four at a time, and more are hashed.
  for (const [WAYS, countsHits] of [
    [1, true],
    [3, true],
    [6, false],
    [16, true],
    [20, true],
    [20, false],
  ]) {
    it(`of ${WAYS} ways holds the lines that a plain ${countsHits ? 'LRU' : 'FIFO'} list holds, each in the lowest free way`, () => {
      const property = fc.property(fc.array(step, { minLength: 300, maxLength: 400 }), (steps) => {
        const replacement = (geometry) => new RecencyList(geometry, countsHits);
        const tags = new TagArray({ sets: SETS, ways: WAYS, lineBytes: 64, replacement });
        const oldestFirst = [[], []];
        const line = new CacheLine();
        line.begin('Read', systemOrigin('load', 0, 0), 64);
        const [actual, expected] = [[], []];
        for (const { kind, number } of steps) {
          line.moveTo(number * 64);
          line.set = number % SETS;
          const list = oldestFirst[line.set];
          const place = list.findIndex((entry) => entry.number === number);
          const slot = tags.find(line);
          actual.push(slot);
          expected.push(list[place]?.slot ?? NOT_FOUND);
          if (place >= 0 && kind === 'drop') {
            tags.invalidate(slot, line.set);
            list.splice(place, 1);
          } else if (place >= 0) {
            tags.touch(slot, line);
            if (countsHits) list.push(...list.splice(place, 1));
          } else {
            if (list.length === WAYS) list.shift();
            let free = line.set * WAYS;
            while (list.some((entry) => entry.slot === free)) free++;
            list.push({ number, slot: free });
            tags.insert(line);
          }
        }
        expect(actual).to.deep.equal(expected);
      });
      fc.assert(property, { seed: 1, numRuns: 15 });
    });
  }
});
