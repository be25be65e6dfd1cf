import { expect } from 'chai';
import fc from 'fast-check';
import {
  AllocationPolicy,
  CacheEviction,
  CacheFill,
  CacheHit,
  CacheMiss,
  definePolicy,
  LineStoragePolicy,
  ReplacementPolicy,
} from 'gcnsim/component';
import { instruction, lines as linesOf, mountCache, read, write } from '../../support/memory-bench.ts';

const ONE_SET = { size: 4 * 64, ways: 4 };

/** Reads a line for each letter, and gives the letters that missed. */
async function missesOf(letters, parameters, options) {
  const cache = mountCache({ ...ONE_SET, ...parameters }, options);
  await cache.runInTurn(...Array.from(letters, (letter) => read([letter.charCodeAt(0) * 64])));
  return cache.requestsBelow.map(({ lines }) => String.fromCharCode(lines[0] / 64)).join('');
}

describe('cache policies', () => {
  describe('replacement', () => {
    // Belady's reference string, for which textbooks give 8 misses with LRU and 10 with FIFO in four frames.
    it('lru', async () => expect(await missesOf('123412512345', { replacement: 'lru' })).to.equal('12345345'));
    it('fifo', async () => expect(await missesOf('123412512345', { replacement: 'fifo' })).to.equal('1234512345'));

    it('srrip keeps reused lines through a scan that flushes lru', async () => {
      expect(await missesOf('abbawxyzab', { replacement: 'srrip' })).to.equal('abwxyz');
      expect(await missesOf('abbawxyzab', { replacement: 'lru' })).to.equal('abwxyzab');
    });

    it('srrip gives reused lines up after a scan that is longer than its bits allow', async () => {
      // Every second line of the scan ages the set by one. With 2 bits, a and b reach the limit in the third round.
      expect(await missesOf('abbarstuvwxyab', { replacement: 'srrip' })).to.equal('abrstuvwxyab');
      const wider = { replacement: { use: 'srrip', bits: 3 } };
      expect(await missesOf('abbarstuvwxyab', wider)).to.equal('abrstuvwxy');
    });

    describe('drrip', () => {
      /** Loops over `lines` lines in 8 sets of 4 ways, and gives the misses of the last pass. */
      async function lastPass(lines, passes, replacement) {
        const cache = mountCache({ size: 8 * 4 * 64, ways: 4, replacement });
        const pass = () =>
          cache.runInTurn(...Array.from({ length: lines / 8 }, (_, row) => read(linesOf(8, 64, row * 512))));
        for (let done = 1; done < passes; done++) await pass();
        const before = cache.statistics().misses;
        await pass();
        return cache.statistics().misses - before;
      }

      it('keeps three of four ways through a loop that thrashes srrip, in all but its two static leaders', async () => {
        expect(await lastPass(48, 4, 'srrip')).to.equal(48);
        expect(await lastPass(48, 4, { use: 'drrip', epsilon: 0 })).to.equal(2 * 6 + 6 * 3);
      });

      it('follows its static leaders where bimodal insertion misses more', async () => {
        // Pairs of lines are read twice. Bimodal insertion replaces the first of a pair by the second.
        const cache = mountCache({ size: 8 * 4 * 64, ways: 4, replacement: { use: 'drrip', epsilon: 0 } });
        const pair = (first) => [0, 1, 0, 1].map((row) => read(linesOf(8, 64, (first + row) * 512)));
        await cache.runInTurn(...linesOf(12, 2).flatMap(pair));
        const before = cache.statistics().misses;
        await cache.runInTurn(...pair(100));
        expect(cache.statistics().misses - before).to.equal(6 * 2 + 2 * 4);
      });

      it('refuses a cache that has too few sets to duel', () => {
        expect(() => mountCache({ ...ONE_SET, replacement: 'drrip' })).to.throw('drrip needs 4 sets for its duel');
      });
    });

    for (const signature of ['pc', 'memory']) {
      it(`ship learns by ${signature} that a scan is never hit, and keeps the reused lines through a long one`, async () => {
        const missesOnReuse = async (replacement) => {
          const cache = mountCache({ ...ONE_SET, replacement });
          const isPc = signature === 'pc';
          const reused = () => [0, 64].map((line) => read([line], { instruction: instruction({ address: 0x100 }) }));
          const scan = (first) =>
            linesOf(12, 64, first + (isPc ? 128 : 2 ** 20)).map((line) =>
              read([line], { instruction: instruction({ address: isPc ? 0x200 : 0x100 }) }),
            );
          await cache.runInTurn(...scan(0), ...reused(), ...reused(), ...scan(1024));
          const before = cache.statistics().misses;
          await cache.runInTurn(...reused());
          return cache.statistics().misses - before;
        };
        expect(await missesOnReuse('srrip')).to.equal(2);
        expect(await missesOnReuse({ use: 'ship', signature })).to.equal(0);
      });
    }

    it('shows a policy the request and the candidate ways', async () => {
      const seen = [];
      const cleanFirst = definePolicy(ReplacementPolicy, {
        name: 'clean-first',
        description: '',
        create: () => ({
          touch: () => {},
          victim: (_, { request }, candidates) => {
            seen.push(
              request.attachments,
              ...candidates.map((each) => ({ ...each })).map(({ way, address, dirty }) => [way, address, dirty]),
            );
            return candidates.find(({ dirty }) => !dirty).way;
          },
        }),
      });
      const cache = mountCache({ replacement: 'clean-first' }, { plugins: [cleanFirst] });
      const tagged = Object.assign(read([576]), { attachments: { tag: 7 } });
      await cache.runInTurn(read([0]), write([64]), read([320]), tagged);
      expect(seen).to.deep.equal([{ tag: 7 }, [0, 64, true], [1, 320, false]]);
      expect(cache.statistics()).to.include({ evictions: 1, writeBacks: 0 });
    });

    it('random follows the seed, and hits on a loop that lru never does', async () => {
      const loop = 'abcde'.repeat(20);
      const [first, again, other] = await Promise.all(
        [1, 1, 2].map((seed) => missesOf(loop, { replacement: 'random' }, { seed })),
      );
      expect(first).to.equal(again).and.not.equal(other);
      // After each miss, the absent line is 1 to 4 steps ahead, so 2 accesses in 5 miss.
      expect(first.length).to.be.within(30, 55);
    });

    it('lru agrees with a list per set on random reads', async () => {
      const accesses = fc.array(fc.nat(30), { minLength: 40, maxLength: 80 });
      const property = fc.asyncProperty(
        fc.integer({ min: 1, max: 5 }),
        fc.nat(5),
        accesses,
        async (sets, n, numbers) => {
          const ways = n + 1;
          const lists = Array.from({ length: sets }, () => []);
          const missed = numbers.filter((number) => {
            const before = lists[number % sets];
            lists[number % sets] = [number, ...before.filter((other) => other !== number)].slice(0, ways);
            return !before.includes(number);
          });
          const cache = mountCache({ size: sets * ways * 64, ways });
          await cache.runInTurn(...numbers.map((number) => read([number * 64])));
          expect(cache.sent()).to.deep.equal(missed.map((number) => `Read ${number * 64}`));
        },
      );
      await fc.assert(property, { seed: 1, numRuns: 20 });
    });

    it('takes a policy with only touch and victim', async () => {
      const mru = definePolicy(ReplacementPolicy, {
        name: 'mru',
        description: 'Evicts the line that was used last.',
        create: ({ sets }) => {
          const lastUsed = new Uint8Array(sets);
          return { touch: (set, way) => void (lastUsed[set] = way), victim: (set) => lastUsed[set] };
        },
      });
      expect(await missesOf('abcdeabcde', { replacement: 'mru' }, { plugins: [mru] })).to.equal('abcded');
    });

    it('names a victim that does not exist', async () => {
      const broken = definePolicy(ReplacementPolicy, {
        name: 'broken',
        description: 'Is off by one.',
        create: ({ ways }) => ({ touch: () => {}, victim: () => ways }),
      });
      const error = await missesOf('abcde', { replacement: 'broken' }, { plugins: [broken] }).catch((thrown) => thrown);
      expect(error.message).to.contain('replacement chose 4, and the choices are 0 to 3');
    });
  });

  describe('allocation', () => {
    const kept = { always: [0, 64, 128], 'whole-lines': [0, 64], reads: [0], never: [] };
    for (const [allocation, expected] of Object.entries(kept)) {
      it(allocation, async () => {
        const cache = mountCache({ allocation });
        const fills = cache.events(CacheFill);
        await cache.runInTurn(read([0]), write([64]), write([128], { masks: [1] }));
        expect(fills.map(({ address }) => address)).to.deep.equal(expected);
        expect(cache.sent().filter((text) => text.startsWith('Write'))).to.have.length(
          allocation === 'never' ? 2 : 3 - expected.length,
        );
      });
    }

    it('can bypass by PC', async () => {
      const byPc = definePolicy(AllocationPolicy, {
        name: 'by-pc',
        description: 'Keeps nothing for one instruction.',
        create: () => ({ allocates: ({ origin }) => origin.instruction.offset !== 8 }),
      });
      const cache = mountCache({ allocation: 'by-pc' }, { plugins: [byPc] });
      const loads = () => [0, 8].map((offset) => read([offset * 64], { instruction: instruction({ offset }) }));
      await cache.runInTurn(...loads(), ...loads());
      expect(cache.sent()).to.deep.equal(['Read 0', 'Read 512', 'Read 512']);
    });
  });

  describe('storage', () => {
    const byCase = definePolicy(LineStoragePolicy, {
      name: 'by-case',
      description: 'Small letters take a quarter of a way.',
      create: () => ({ tagsPerWay: 4, sizeOf: ({ address }) => (address / 64 >= 'a'.charCodeAt(0) ? 16 : 64) }),
    });

    for (const replacement of ['lru', 'fifo', 'srrip', 'ship', 'random']) {
      it(`evicts several small lines for one fill, under ${replacement}`, async () => {
        const cache = mountCache({ size: 64, ways: 1, storage: 'by-case', replacement }, { plugins: [byCase] });
        await cache.runInTurn(...Array.from('abcabcX', (letter) => read([letter.charCodeAt(0) * 64])));
        expect(cache.statistics()).to.include({ hits: 3, evictions: 3 });
      });
    }

    it('evicts the oldest lines, and no more than it must', async () => {
      const parameters = { size: 128, ways: 2, storage: 'by-case' };
      expect(await missesOf('abcdefaXdefaXbc', parameters, { plugins: [byCase] })).to.equal('abcdefXbc');
    });

    async function linesHeld(dwordAt, storage = {}) {
      const parameters = { ...ONE_SET, storage: { use: 'base-delta', tagsPerWay: 16, ...storage } };
      const cache = mountCache(parameters, { dwordAt });
      await cache.runInTurn(...Array.from({ length: 70 }, (_, index) => read([index * 64])));
      return 70 - cache.statistics().evictions;
    }

    it('base-delta fits as many lines as their values allow', async () => {
      expect(await linesHeld(() => 7)).to.equal(256 / 8);
      expect(await linesHeld(() => 7, { segment: 16 })).to.equal(256 / 16);
      expect(await linesHeld(() => 7, { tagsPerWay: 2 })).to.equal(8);
      expect(await linesHeld((address) => 1e9 - address)).to.equal(Math.floor(256 / 24));
      expect(await linesHeld((address) => address * 100)).to.equal(Math.floor(256 / 40));
      expect(await linesHeld((address) => address * 1e5)).to.equal(4);
    });

    it('base-delta evicts for a write that makes its line grow', async () => {
      let scale = 0;
      const cache = mountCache({ size: 64, ways: 1, storage: 'base-delta' }, { dwordAt: (address) => address * scale });
      const evictions = cache.events(CacheEviction);
      await cache.run(read([0, 64]));
      scale = 1e5;
      await cache.run(write([0]));
      expect(evictions.map(({ address }) => address)).to.deep.equal([64]);
    });
  });

  describe('prefetch', () => {
    it('next-line runs ahead of a stream', async () => {
      const cache = mountCache({ prefetch: { use: 'next-line', degree: 2 } });
      await cache.runInTurn(read([0]), read([64]), read([64]), read([128]));
      expect(cache.sent()).to.deep.equal(['Read 0', 'Read 64 128', 'Read 192', 'Read 256']);
      expect(cache.requestsBelow[1].origin.kind).to.equal('prefetch');
      expect(cache.statistics()).to.include({ misses: 1, hits: 3, prefetches: 4, usefulPrefetches: 2 });
    });

    it('drops a prefetch for which no MSHR is free', async () => {
      const cache = mountCache({ prefetch: 'next-line', mshrs: 1 });
      await cache.run(read([0]));
      expect(cache.sent()).to.deep.equal(['Read 0']);
    });

    async function prefetchedBy(parameters) {
      const cache = mountCache({ size: 4096, prefetch: { use: 'stride', ...parameters } });
      const load = (id, sequence, line) =>
        read([line, line + 64], { wave: { id }, instruction: instruction({ address: 0x40 }), sequence });
      await cache.runInTurn(
        ...[0, 1, 2].flatMap((step) => [load(1, step, step * 640), load(2, step, 12800 - step * 256)]),
      );
      return cache.requestsBelow.filter(({ origin }) => origin.kind === 'prefetch').map(({ lines }) => lines);
    }

    it('stride follows each wave, from its third step', async () => {
      expect(await prefetchedBy({})).to.deep.equal([
        [1920, 1984],
        [12032, 12096],
      ]);
      expect((await prefetchedBy({ degree: 2 }))[0]).to.have.members([1920, 1984, 2560, 2624]);
    });

    it('stride learns nothing while waves fight over one entry', async () => {
      expect(await prefetchedBy({ entries: 1 })).to.deep.equal([]);
    });
  });

  it('xor-hash sets keep a stride that linear sets lose', async () => {
    const parameters = { size: 4 * 64, ways: 1 };
    expect(await missesOf('dhldhl', parameters)).to.equal('dhldhl');
    expect(await missesOf('dhldhl', { ...parameters, setMapping: 'xor-hash' })).to.equal('dhl');
  });

  it('reports hits, misses, fills and evictions to observers', async () => {
    const cache = mountCache({ size: 64, ways: 1 });
    const [hits, misses, fills, evictions] = [CacheHit, CacheMiss, CacheFill, CacheEviction].map(cache.events);
    const last = read([64]);
    await cache.runInTurn(read([128], { processId: 3 }), write([128], { processId: 3 }), last);
    expect(hits.map(({ address, operation }) => [address, operation])).to.deep.equal([[128, 'Write']]);
    expect(misses.map(({ address }) => address)).to.deep.equal([128, 64]);
    expect(fills.map(({ address }) => address)).to.deep.equal([128, 64]);
    expect(evictions).to.deep.equal([{ address: 128, processId: 3, dirty: true, cause: last.origin }]);
  });
});
