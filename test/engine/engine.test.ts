import fc from 'fast-check';
import { expect } from 'chai';
import { ComponentError, SimulationError } from '../../src/base/errors.ts';
import { Engine } from '../../src/engine/engine.ts';
import { Pipeline, Timer } from '../../src/engine/timer.ts';

function setUp(frequencyHz = 1e9) {
  const engine = new Engine();
  return { engine, actor: { engine, clock: engine.clock(frequencyHz), path: 'unit' } };
}

describe('engine', () => {
  it('fires events by time, and ties in the order of scheduling', () => {
    // More instants than the queue has hash slots, so that buckets lose their slots.
    const times = fc.array(fc.integer({ min: 0, max: 6000 }), { minLength: 9000, maxLength: 12_000 });
    const property = fc.property(times, fc.constantFrom(1, 2 ** 32), (cycles, scale) => {
      const { engine, actor } = setUp(1e12);
      const fired = [];
      const pipeline = new Pipeline(actor, (index) => fired.push(index));
      cycles.forEach((cycle, index) => pipeline.at(cycle * scale, index));
      engine.advance();
      return fired.join() === [...cycles.keys()].sort((a, b) => cycles[a] - cycles[b]).join();
    });
    fc.assert(property, { seed: 1, numRuns: 4, endOnFailure: true });
  });

  it('gives the same order however a run is sliced or stopped', () => {
    const orderWith = (slice) => {
      const { engine, actor } = setUp();
      const fired = [];
      const pipeline = new Pipeline(actor, (item) => {
        fired.push([item, engine.nowPs]);
        if (item % 7 === 0) engine.stop();
        if (item < 100) for (const next of [2 * item, 2 * item + 1]) pipeline.after(next % 3, next);
      });
      pipeline.at(0, 1);
      while (engine.advance(slice) !== 'idle');
      return fired;
    };
    expect(orderWith(Infinity)).to.have.length(199).and.deep.equal(orderWith(1)).and.deep.equal(orderWith(5));
  });

  it('stops at a time limit, after the events of that instant', () => {
    const { engine, actor } = setUp();
    const fired = [];
    const pipeline = new Pipeline(actor, (item) => fired.push(item));
    for (const cycle of [4, 5, 6]) pipeline.at(cycle, cycle);
    expect(engine.advance(Infinity, 5000)).to.equal('time-limit');
    expect(fired).to.deep.equal([4, 5]);
    engine.advance(Infinity, 9000);
    expect(engine.nowPs).to.equal(9000);
  });

  it('names the owner and the time of an exception, and leaves a fault as it is', () => {
    const failWith = (error) => () => {
      const { engine, actor } = setUp();
      new Timer(actor, () => {
        throw error;
      }).at(12);
      engine.advance();
    };
    expect(failWith(new TypeError('oops'))).to.throw(ComponentError, 'unit failed at 12 ns: oops');
    expect(failWith(new SimulationError('fault'))).to.throw(SimulationError, /^fault$/);
  });

  it('refuses an event in the past, or at no time', () => {
    const { engine, actor } = setUp();
    engine.advance(Infinity, 5000);
    for (const cycle of [4, Number.NaN, 2 ** 60])
      expect(() => new Timer(actor, () => {}).at(cycle)).to.throw(RangeError);
  });
});

describe('clock', () => {
  it('does not drift when its period is not a whole picosecond', () => {
    const clock = new Engine().clock(2.1e9);
    expect([1, 21, 2.1e9].map((cycle) => clock.timeOf(cycle))).to.deep.equal([476, 10_000, 1e12]);
  });

  it('finds the first edge at or after any time', () => {
    const times = fc.integer({ min: 1, max: 2 ** 46 });
    const property = fc.property(fc.constantFrom(1e9, 1.546e9, 2.1e9, 333e6), times, (frequencyHz, timePs) => {
      const clock = new Engine().clock(frequencyHz);
      const cycle = clock.cycleAt(timePs);
      return (
        clock.timeOf(cycle) >= timePs &&
        clock.timeOf(cycle - 1) < timePs &&
        clock.cycleAt(clock.timeOf(cycle)) === cycle
      );
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});

describe('timer', () => {
  function cyclesFired(set) {
    const { engine, actor } = setUp();
    const fired = [];
    const timer = new Timer(actor, () => fired.push(actor.clock.cycle));
    set(timer);
    engine.advance();
    expect(engine.pending).to.equal(0);
    return fired;
  }

  it('fires once, at the last time that it was given', () => {
    expect(cyclesFired((timer) => [9, 3, 5.5].forEach((cycle) => timer.at(cycle)))).to.deep.equal([6]);
    expect(cyclesFired((timer) => [5, 9, 5].forEach((cycle) => timer.at(cycle)))).to.deep.equal([5]);
    expect(cyclesFired((timer) => [9, 3, 5].forEach((cycle) => timer.noLaterThan(cycle)))).to.deep.equal([3]);
  });

  it('does not fire once cancelled', () => {
    expect(cyclesFired((timer) => [timer.at(3), timer.cancel()])).to.deep.equal([]);
  });

  it('in the background, runs only as long as other work', () => {
    const { engine, actor } = setUp();
    let ticks = 0;
    const tick = () => {
      ticks++;
      ticker.after(10);
    };
    const ticker = new Timer(actor, tick, { background: true });
    ticker.at(10);
    new Timer(actor, () => {}).at(35);
    expect(engine.advance()).to.equal('idle');
    expect([ticks, engine.nowPs]).to.deep.equal([3, 35_000]);
  });
});
