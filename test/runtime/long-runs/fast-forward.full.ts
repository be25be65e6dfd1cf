import { expect } from 'chai';
import { createSimulation, InputError, MeasurementComplete } from '../../../src/index.ts';
import { oneItem, rejection, start } from '../../support/simulate.ts';

const durationOf = ({ startNs, endNs }) => endNs - startNs;

/** `count` launches that each add x to y, with an `iota` before them. */
async function accumulate(options, count) {
  const { simulation, host, kernels } = await start(options);
  const [x, y] = [host.upload(new Float32Array(1024).fill(1)), host.allocate('f32', 1024)];
  host.launch(kernels.iota, { ...oneItem, args: [host.allocate('u32', 1), 0] });
  for (let index = 1; index <= count; index++) {
    host.markForTiming(index === 2);
    host.launch(kernels.saxpy, { grid: 1024, workgroup: 256, args: [x, y, 1] });
  }
  expect((await y.read())[1023]).to.equal(count);
  return simulation.report();
}

describe('fast-forwarding', () => {
  const timedIn = ({ kernels }) =>
    kernels.filter(({ mode }) => mode === 'timing').map(({ launchIndex }) => launchIndex);

  it('times the launches chosen by index, range, name or marker', async () => {
    const report = await accumulate({ timeKernels: ['iota', 4, '6-7', '9-', 'saxp', 20], timeMarked: true }, 10);
    expect(timedIn(report)).to.deep.equal([0, 2, 4, 6, 7, 9, 10]);
    expect(report.stats['commandProcessor.dispatches']).to.equal(7);
    expect(report.fastForward).to.deep.include({ timedKernels: 7, unmatched: ['saxp', 20] });
  });

  it('warms the caches with earlier launches, which the statistics leave out', async () => {
    const cold = await accumulate({ timeKernels: [4] }, 5);
    const warm = await accumulate({ timeKernels: [4], warmKernels: 2 }, 5);
    const full = await accumulate({}, 5);
    expect(warm.kernels.map(({ warming }) => warming)).to.deep.equal([
      undefined,
      undefined,
      true,
      true,
      undefined,
      undefined,
    ]);
    expect(warm.stats['cu.instructions']).to.equal(full.kernels[4].instructions);
    expect(warm.streams[0].stats['l1v.reads']).to.equal(warm.stats['l1v.reads']);
    expect(cold.stats['dram.readBytes']).to.be.above(8192);
    expect(warm.stats['dram.readBytes']).to.be.below(1024);
    expect(warm.fastForward.timedNs).to.be.closeTo(durationOf(full.kernels[4]), 0.1 * durationOf(full.kernels[4]));
  });

  it('refuses options that make no sense', async () => {
    const refusals = [
      [{ timeKernels: ['7-3'] }, "Cannot choose kernels by '7-3'"],
      [{ timeKernels: [-1] }, 'whole number'],
      [{ timeKernels: 3 }, 'Give a list'],
      [{ warmKernels: 1 }, 'Choose those too'],
      [{ measureInstructions: 0 }, 'from 1 up'],
      [{ mode: 'functional', sampleEvery: 4 }, 'Use timing mode'],
    ];
    for (const [options, message] of refusals) {
      const error = await rejection(createSimulation(options));
      expect(error).to.be.instanceOf(InputError).with.property('message').that.contains(message);
    }
  });
});

describe('a measurement', () => {
  it('resets the statistics after the warm-up, and stops inside a kernel', async () => {
    const { simulation, host, kernels } = await start({ warmupInstructions: 3000, measureInstructions: 5000 });
    host.launch(kernels.churn, { grid: 1024, workgroup: 256, args: [host.allocate('u32', 1024), 1e6] });
    expect(await rejection(host.synchronize())).to.be.instanceOf(MeasurementComplete);
    const { measurement, partial, stats, instructions } = simulation.report();
    expect([partial, measurement.status]).to.deep.equal([false, 'complete']);
    expect(measurement.warmupInstructions).to.be.within(3000, 3010);
    expect(measurement.instructions).to.be.within(5000, 5010).and.to.equal(stats['cu.instructions']);
    expect(instructions).to.equal(measurement.warmupInstructions + measurement.instructions);
    expect(stats['dispatcher.workGroups']).to.equal(0);
  });

  it('leaves out the time of the kernels that are fast-forwarded', async () => {
    const { measurement, kernels } = await accumulate({ timeKernels: [3, 8], measureInstructions: 1e6 }, 10);
    const timedNs = durationOf(kernels[3]) + durationOf(kernels[8]);
    expect(measurement.timedNs).to.equal(timedNs);
    expect(measurement.ipc).to.be.closeTo((2 * kernels[3].instructions) / timedNs, 1e-9);
  });

  it('says so when the program ends first', async () => {
    const { measurement } = await accumulate({ warmupInstructions: 1e6 }, 1);
    expect(measurement).to.include({ status: 'warming-up', instructions: 0 });
  });
});

describe('sampling', () => {
  it('times some of the repeated launches, and estimates the time of the rest', async () => {
    const [sampled, full] = [await accumulate({ sampleEvery: 10 }, 25), await accumulate({}, 25)];
    expect(sampled.kernels.flatMap(({ estimated, launchIndex }) => (estimated ? [] : launchIndex))).to.deep.equal([
      0, 1, 2, 12, 22,
    ]);
    expect([sampled.estimated, full.estimated]).to.deep.equal([true, false]);
    expect(sampled.instructions).to.equal(full.instructions);
    expect(sampled.simulatedNs).to.be.closeTo(full.simulatedNs, 0.05 * full.simulatedNs);
  });
});
