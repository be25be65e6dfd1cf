import { expect } from 'chai';
import { definePolicy, oldestOf, SchedulerPolicy } from 'gcnsim/component';
import { runSample } from '../../samples/run-sample.ts';

/** The compute unit cannot tell that this is its default, so it plays every turn in full. */
const alsoOldest = definePolicy(SchedulerPolicy, {
  name: 'also-oldest',
  description: 'The oldest ready wave.',
  create: () => ({ pick: oldestOf }),
});

const UNITS = {
  'of GCN': { config: 'r9nano', set: { 'cu.count': 4 } },
  'with dual issue and interlocks': { config: 'mi300a', set: { 'cu.count': 6 } },
  'with fewer SIMDs than cycles in a turn': { config: 'r9nano', set: { 'cu.count': 4, 'cu.simds': 3 } },
  'with more SIMDs than that': { config: 'r9nano', set: { 'cu.count': 4, 'cu.turnCycles': 2, 'cu.scalarCycles': 2 } },
};

describe('the short cut through plain turns changes no figure, on a compute unit', () => {
  for (const [title, options] of Object.entries(UNITS)) {
    it(title, async () => {
      for (const name of ['aes', 'fir']) {
        const figuresOf = async (more) => {
          const { simulatedNs, stats, histograms } = (await runSample(name, { ...options, ...more })).report;
          return { simulatedNs, stats, histograms };
        };
        expect(await figuresOf({}), name).to.deep.equal(await figuresOf({ bindings: { 'cu.scheduler': alsoOldest } }));
      }
    });
  }
});
