import { expect } from 'chai';
import { rejection, start } from '../../../support/simulate.ts';
import { sampled, stirs } from './runs.ts';

describe('a sampled launch that has skipped', () => {
  const program = stirs(48, 10_000);

  it('is not reported as timed in full if the run stops inside it', async () => {
    const { simulation, host, kernels } = await start({ sample: 'auto', maxInstructions: 800_000 }, 'sampling');
    expect((await rejection(program(host, kernels))).message).to.include('limit');
    const report = simulation.report();
    const [kernel] = report.kernels;
    expect([report.estimated, kernel.estimated]).to.deep.equal([true, true]);
    expect(kernel.timedInstructions).to.be.within(200_000, 0.8 * kernel.instructions);
    expect(kernel.samplingNote).to.include('did not end');
  });

  it('has about the time and the IPC that full timing has at that point', async () => {
    const stopped = async (options) => {
      const { simulation, host, kernels } = await start({ ...options, maxInstructions: 800_000 }, 'sampling');
      await rejection(program(host, kernels));
      return simulation.report();
    };
    const [full, estimate] = [await stopped({}), await stopped({ sample: 'auto' })];
    expect(estimate.kernels[0].ipc / full.kernels[0].ipc).to.be.closeTo(1, 0.05);
    expect(estimate.simulatedNs).to.be.at.least(estimate.kernels[0].endNs);
  });

  it('has no such note once it has ended', async () => {
    const [kernel] = (await sampled(program)).kernels;
    expect([kernel.estimated, kernel.samplingNote]).to.deep.equal([true, undefined]);
  });
});
