import fc from 'fast-check';
import { expect } from 'chai';
import { EventQueue, OWN_RANK } from '../../src/engine/regions/event-queue.ts';

const push = fc.record({
  // Within a slot, within a turn of the wheel, at its edge, and far beyond.
  afterPs: fc.oneof(fc.nat(3), fc.nat(600), fc.nat(20_000), fc.constantFrom(16_383, 16_384, 2 ** 31, 2 ** 40)),
  rank: fc.constantFrom(0, 1, 2, OWN_RANK, OWN_RANK),
});

describe('the event queue', () => {
  it('hands events back by time, then by rank, and then in the order in which they came', () => {
    const steps = fc.array(fc.option(push, { freq: 3 }), { minLength: 200, maxLength: 400 });
    const property = fc.property(steps, (pushesAndTakes) => {
      const queue = new EventQueue(32);
      const [waiting, actual, expected] = [[], [], []];
      let nowPs = 0;
      const take = () => {
        const { timePs, serial } = waiting.sort((a, b) => a.timePs - b.timePs || a.rank - b.rank).shift();
        expected.push([(nowPs = timePs), serial]);
        actual.push([queue.firstPs, queue.take().payload]);
      };
      pushesAndTakes.forEach((step, serial) => {
        if (step === null) return waiting.length > 0 && take();
        waiting.push({ timePs: nowPs + step.afterPs, rank: step.rank, serial });
        queue.push(nowPs + step.afterPs, step.rank, undefined, serial);
      });
      while (waiting.length > 0) take();
      expect([actual, queue.firstPs]).to.deep.equal([expected, Infinity]);
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });
});
