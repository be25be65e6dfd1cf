import { readdirSync } from 'node:fs';
import { expect } from 'chai';
import { packagePath } from '../../../src/base/package-root.ts';
import { formatComparison, refusalOf } from '../../../src/cli/compare/text.ts';
import { addSlowdowns, InputError } from '../../../src/index.ts';
import { formatSummary } from '../../../src/jobs/summary/summary.ts';
import { compareReports, readComparableReport } from '../../../src/observe/report/compare.ts';
import { timeBasisOf, timesAreAlike } from '../../../src/observe/report/time-basis.ts';
import { start } from '../../support/simulate.ts';

async function reportOf(options, clock = '1GHz') {
  const { simulation, host, kernels } = await start({ ...options, set: { clock, 'cu.count': 1 } });
  const args = [host.allocate('u32', 1024), 0];
  for (let count = 0; count < 8; count++) host.launch(kernels.iota, { grid: 1024, workgroup: 256, args });
  await Promise.allSettled([host.exit()]);
  return simulation.report();
}

const KINDS = {
  timed: {},
  'launch 2': { timeKernels: [2] },
  'launch 3': { timeKernels: [3] },
  'a window': { warmupInstructions: 300, measureInstructions: 400 },
  'a later window': { warmupInstructions: 340, measureInstructions: 400 },
  'a window in launch 2': { timeKernels: [2], measureInstructions: 100 },
  'one in 3': { sampleEvery: 3 },
  'one in 4': { sampleEvery: 4 },
};
const TIMELESS = {
  functional: { mode: 'functional' },
  partial: { maxInstructions: 200 },
  'still warming up': { timeKernels: [2], warmupInstructions: 1e6 },
};
const spanOf = ({ startNs, endNs }) => endNs - startNs;

describe("a report's time", () => {
  const [fast, slow] = [{}, {}];
  before(async () => {
    for (const [name, options] of Object.entries({ ...KINDS, ...TIMELESS })) {
      [fast[name], slow[name]] = [await reportOf(options), await reportOf(options, '500MHz')];
    }
    for (const runs of [fast, slow]) runs.restored = { ...runs.timed, restoredAtLaunch: 4 };
  });

  it('is compared with that of its own kind, and with no other', () => {
    for (const a of Object.keys(fast)) {
      for (const b of Object.keys(slow)) {
        const pair = `${a} and ${b}`;
        const alike = a === b && !(a in TIMELESS);
        const comparison = compareReports(fast[a], slow[b]);
        expect(comparison.times.alike, pair).to.equal(alike);
        const { totals, kernelNs, stats } = comparison;
        const given = [totals[0].a > 0, totals[0].b > 0, kernelNs.length > 0, stats.length > 0];
        expect(given, pair).to.deep.equal([alike, alike, alike, alike]);
        expect(/\d [nµ]s/.test(formatComparison({ ...comparison, setup: [] }, ['A', 'B'], {})), pair).to.equal(alike);
        const isAccepted = alike || (a === 'functional' && b === a);
        expect(refusalOf(comparison, ['A', 'B']) === undefined, pair).to.equal(isAccepted);
      }
    }
  });

  it('is described where it is refused', () => {
    expect(refusalOf(compareReports(fast.timed, fast['launch 2']), ['A', 'B'])).to.contain(
      'A is timed in full; B is fast-forwarded, with launch 2 timed.',
    );
  });

  it("gives each kernel only the launches that the run's time covers", async () => {
    const warmed = await reportOf({ timeKernels: [2], warmKernels: 1 }, '500MHz');
    const { totals, kernelNs, setup } = compareReports(fast['launch 2'], warmed);
    for (const { a, b } of [totals[0], kernelNs[0]]) {
      expect(a).to.be.closeTo(spanOf(fast['launch 2'].kernels[2]), 1e-6);
      expect(b).to.be.closeTo(spanOf(warmed.kernels[2]), 1e-6);
    }
    expect(setup).to.deep.include({ key: 'warming launches', a: '0', b: '1' });
  });

  it("leaves the warm-up out of a kernel's time", () => {
    const run = (endNs) => ({
      ...fast.timed,
      measurement: { startNs: 250, timedNs: endNs - 250 },
      kernels: [
        { name: 'k', startNs: 0, endNs: 100 },
        { name: 'k', startNs: 200, endNs },
      ],
    });
    expect(compareReports(run(300), run(400)).kernelNs).to.deep.equal([{ key: 'k', a: 50, b: 150 }]);
  });

  it('is that of the timed launches where the program itself changes the mode', async () => {
    const { simulation, host, kernels } = await start({ mode: 'functional' });
    for (const mode of ['functional', 'timing']) {
      simulation.setMode(mode);
      host.launch(kernels.empty, { grid: 64, workgroup: 64 });
      await host.synchronize();
    }
    const report = simulation.report();
    expect(timeBasisOf(report).ns).to.be.closeTo(spanOf(report.kernels[1]), 1e-6);
    expect(timesAreAlike(timeBasisOf(report), timeBasisOf(fast.timed))).to.equal(false);
  });

  it('is compared in the reports of 0.1.0', () => {
    const runs = packagePath('test/compatibility/0.1.0/written/sweep/runs');
    const [a, b] = readdirSync(runs).map((run) => readComparableReport(`${runs}/${run}/report.json`));
    expect(compareReports(a, b).totals[0]).to.deep.equal({ key: 'simulatedNs', a: a.simulatedNs, b: b.simulatedNs });

    const stored = (instructions) =>
      timeBasisOf({ ...a, measurement: { timedNs: 5, warmupInstructions: 1000, instructions } });
    expect([2003, 3000].map((count) => timesAreAlike(stored(2000), stored(count)))).to.deep.equal([true, false]);
  });

  it('gives no slowdown over a time of another kind', () => {
    expect(() => addSlowdowns(fast.timed, [fast.functional])).to.throw(InputError, 'the one alone is functional');
  });

  it('is warned of once where it is missing', () => {
    expect(formatSummary(fast['still warming up'], []).match(/ended in its warm-up/g)).to.have.length(1);
  });
});
