import { expect } from 'chai';
import { setTimeout } from 'node:timers/promises';
import { InputError, SimulationError } from '../../../src/index.ts';
import { modes, oneItem, rejection, start } from '../../support/simulate.ts';

const churn = (host, steps) => ({ grid: 64, workgroup: 64, args: [host.allocate('u32', 64), steps] });

for (const mode of modes) {
  describe(`streams in ${mode} mode`, () => {
    it('run a thousand queued launches in order, and report each', async () => {
      const { simulation, host, kernels } = await start({ mode, set: { 'cu.count': 1 } });
      const log = host.allocate('u32', 1001);
      for (let index = 0; index < 1000; index++) host.launch(kernels.append, { ...oneItem, args: [log, 7 * index] });
      expect([...(await log.read())]).to.deep.equal([1000, ...Array.from({ length: 1000 }, (_, index) => 7 * index)]);
      const { kernels: reported, simulatedNs } = simulation.report();
      expect(reported).to.have.length(1000);
      expect(reported.every(({ startNs }, index) => startNs >= (reported[index - 1]?.endNs ?? 0))).to.equal(true);
      expect(reported.at(-1).endNs).to.be.at.most(simulatedNs);
    });

    it('let two kernels that wait on each other end', async () => {
      const { host, kernels } = await start({ mode, maxInstructions: 1e6 });
      const [flags, out] = [host.allocate('u32', 2), host.allocate('u32', 2)];
      for (const mine of [0, 1])
        host.createStream().launch(kernels.handshake, { ...oneItem, args: [flags, out, mine] });
      expect([...(await out.read())]).to.deep.equal([11, 10]);
    });

    it('let them end though each could fill the GPU, under a policy that divides it', async () => {
      const set = { 'cu.count': 2, 'dispatcher.sharing': 'spatial', 'host.launchTime': '1ps', 'host.callTime': '1ps' };
      const { host, kernels } = await start({ mode, maxInstructions: 1e6, set });
      const [flags, out] = [host.allocate('u32', 2), host.allocate('u32', 2)];
      for (const mine of [0, 1])
        host.createStream().launch(kernels.handshake, { grid: 80 * 64, workgroup: 64, args: [flags, out, mine] });
      expect([...(await out.read())]).to.deep.equal([11, 10]);
    });

    it('order the null stream against blocking streams only', async () => {
      const { host, kernels } = await start({ mode });
      const log = host.allocate('u32', 5);
      const append = (stream, value) => stream.launch(kernels.append, { ...oneItem, args: [log, value] });
      // More streams than one barrier packet has dependencies, with the slowest last.
      const blocking = Array.from({ length: 7 }, () => host.createStream());
      blocking.forEach((stream, index) => stream.launch(kernels.churn, churn(host, index === 6 ? 10_000 : 1000)));
      append(blocking[6], 1);
      append(host.nullStream(), 2);
      append(blocking[0], 3);
      append(host.createStream({ nonBlocking: true }), 4);
      expect([...(await log.read())]).to.deep.equal([4, 4, 1, 2, 3]);
    });

    it('wait for an event of another GPU', async () => {
      const { simulation, host, kernels } = await start({ mode, set: { gpus: 2 } });
      const log = host.allocate('u32', 3);
      const [first, second] = [host.nullStream(0), host.nullStream(1)];
      first.launch(kernels.churn, churn(host, 2000));
      first.launch(kernels.append, { ...oneItem, args: [log, 1] });
      second.waitFor(first.record());
      second.launch(kernels.append, { ...oneItem, args: [log, 2] });
      expect([...(await log.read())]).to.deep.equal([2, 1, 2]);
      expect(simulation.report().kernels.map(({ gpu }) => gpu)).to.deep.equal([0, 0, 1]);
    });

    it('keep copies, fills and kernels in order', async () => {
      const { simulation, host, kernels } = await start({ mode });
      const [a, b, c] = [host.allocate('u32', 4), host.allocate('u32', 4), host.allocate('u32', 6)];
      const result = new Uint32Array(6);
      const stream = host.createStream();
      stream.copy(a, Uint32Array.of(10, 20, 30, 40));
      stream.launch(kernels.reverse, { grid: 4, workgroup: 4, args: [a, b, 4] });
      stream.fill(c, 0x01020304);
      stream.copy(c.subarray(1), b);
      stream.copy(result, c);
      await stream.synchronize();
      expect([...result]).to.deep.equal([0x01020304, 41, 31, 21, 11, 0x01020304]);
      expect(simulation.report().streams[0]).to.include({ stream: 1, kernels: 1, copies: 4, copiedBytes: 80 });
    });

    it('call back between their kernels, while time stands still', async () => {
      const { simulation, host, kernels } = await start({ mode });
      const log = host.allocate('u32', 3);
      const stream = host.createStream();
      let seen;
      stream.launch(kernels.churn, churn(host, 1000));
      stream.launch(kernels.append, { ...oneItem, args: [log, 1] });
      stream.callback(async () => {
        const beforeNs = host.nowNs;
        await setTimeout(2);
        seen = { log: [...log.view()], beforeNs, afterNs: host.nowNs };
      });
      stream.launch(kernels.append, { ...oneItem, args: [log, 2] });
      stream.destroy();
      expect(() => stream.record()).to.throw(InputError, 'Stream 1 has been destroyed');
      expect([...(await log.read())]).to.deep.equal([2, 1, 2]);
      expect(seen.log).to.deep.equal([1, 1, 0]);
      const [, first, second] = simulation.report().kernels;
      expect(seen.afterNs).to.equal(seen.beforeNs).and.to.be.within(first.endNs, second.startNs);

      host.nullStream().callback(() => Promise.reject(new Error('no luck')));
      const error = await rejection(host.synchronize());
      expect(error).to.be.instanceOf(SimulationError).with.property('message', 'In a callback of stream 0: no luck');
    });

    it('answer queries by the host clock, which polling advances', async () => {
      const { simulation, host, kernels } = await start({ mode, set: { 'host.callTime': '500ns' } });
      const stream = host.createStream();
      const before = stream.record();
      stream.launch(kernels.churn, churn(host, 2000));
      const after = stream.record();
      expect(await stream.query()).to.equal(false);
      while (!(await after.query()));
      const [{ startNs, endNs }] = simulation.report().kernels;
      expect(host.nowNs).to.be.within(endNs, endNs + 3000);
      expect(await stream.query()).to.equal(true);
      expect(await after.elapsedNsSince(before)).to.be.within(endNs - startNs, endNs - startNs + 5000);
    });

    it('give room to the stream of higher priority first', async () => {
      const { simulation, host, kernels } = await start({ mode, set: { 'cu.count': 1 } });
      for (const priority of ['low', 'high']) {
        const options = { grid: 64 * 12, workgroup: 64, dynamicLdsBytes: 65536 };
        host
          .createStream({ priority })
          .launch(kernels.churn, { ...options, args: [host.allocate('u32', 64 * 12), 1000] });
      }
      await host.synchronize();
      const [low, high] = simulation.report().kernels;
      expect([low.stream, high.stream]).to.deep.equal([1, 2]);
      expect(high.endNs).to.be.below(low.endNs);
    });

    it('have figures that add up to the totals', async () => {
      const { simulation, host, kernels } = await start({ mode });
      const streams = [host.nullStream(), host.createStream({ id: 7, nonBlocking: true })];
      for (const index of [0, 1, 1, 0, 1]) streams[index].launch(kernels.churn, churn(host, 100 + 100 * index));
      await host.synchronize();
      const report = simulation.report();
      const total = (parts) => parts.reduce((sum, { instructions }) => sum + instructions, 0);
      expect(report.streams.map(({ stream, kernels }) => [stream, kernels]).flat()).to.deep.equal([0, 2, 7, 3]);
      expect(report.instructions).to.be.above(800);
      for (const parts of [report.kernels, report.streams, report.processes])
        expect(total(parts)).to.equal(report.instructions);
      expect(total(report.kernels.filter(({ stream }) => stream === 7))).to.equal(report.streams[1].instructions);
    });
  });
}

describe('the time that streams take', () => {
  async function timeOf(queueWork) {
    const { simulation, host, kernels } = await start();
    queueWork(host, kernels);
    await host.synchronize();
    return simulation.report();
  }

  it('is that of one kernel for two streams, and the sum for one stream', async () => {
    const launchOn = (streamCount, launches) =>
      timeOf((host, kernels) => {
        const streams = Array.from({ length: streamCount }, () => host.createStream());
        for (let index = 0; index < launches; index++)
          streams[index % streamCount].launch(kernels.churn, churn(host, 3000));
      });
    const [alone, apart, together] = [await launchOn(1, 1), await launchOn(2, 2), await launchOn(1, 2)];
    expect(apart.simulatedNs / alone.simulatedNs).to.be.within(1, 1.1);
    expect(together.simulatedNs / alone.simulatedNs).to.be.within(1.9, 2.05);
    expect(apart.kernels.map(({ overlapped }) => overlapped)).to.deep.equal([true, true]);
    expect(together.kernels.map(({ overlapped }) => overlapped)).to.deep.equal([false, false]);
  });

  it('is longer for many small launches than for one large one', async () => {
    const fill = (launches) =>
      timeOf((host, kernels) => {
        const out = host.allocate('u32', 1024);
        for (let index = 0; index < launches; index++)
          host.launch(kernels.iota, { grid: 1024 / launches, workgroup: 64, args: [out, 0] });
      });
    expect((await fill(16)).simulatedNs - (await fill(1)).simulatedNs).to.be.above(15 * 2500);
  });

  it('is spent on the compute units of their masks, and each has its own statistics', async () => {
    const report = await timeOf((host, { saxpy }) => {
      for (const [length, computeUnits] of [
        [1024, [3]],
        [4096, [1, 0]],
      ]) {
        const args = [host.allocate('f32', length), host.allocate('f32', length), 2];
        host.createStream({ computeUnits }).launch(saxpy, { grid: length, workgroup: 64, args });
      }
    });
    const { kernels, streams, processes, stats, instances } = report;
    const executed = [0, 1, 2, 3].map((index) => instances[`gpu0.cu[${index}]`].instructions);
    expect([executed[3], executed[0] + executed[1], executed[2]]).to.deep.equal([
      kernels[0].instructions,
      kernels[1].instructions,
      0,
    ]);
    expect(kernels.map(({ overlapped }) => overlapped)).to.deep.equal([true, true]);
    // Each reads two arrays of floats, in lines of 64 bytes.
    expect(streams.map((stream) => stream.stats['l1v.reads'])).to.deep.equal([128, 512]);
    expect(kernels.map((kernel) => kernel.stats)).to.deep.equal(streams.map((stream) => stream.stats));
    for (const name of ['l1v.misses', 'l2.reads', 'cu.instructions', 'dispatcher.waves']) {
      expect(streams[0].stats[name] + streams[1].stats[name], name)
        .to.equal(processes[0].stats[name])
        .and.to.equal(stats[name]);
    }
  });

  it('hides a copy behind a kernel of another stream', async () => {
    const kernel = (host, kernels) => host.createStream().launch(kernels.churn, churn(host, 3000));
    const copy = (host) => host.createStream().copy(host.allocate('u8', 500_000), new Uint8Array(500_000));
    const both = await timeOf((host, kernels) => [kernel(host, kernels), copy(host)]);
    const [kernelNs, copyNs] = [(await timeOf(kernel)).simulatedNs, (await timeOf(copy)).simulatedNs];
    expect(Math.min(kernelNs, copyNs)).to.be.above(20_000);
    expect(both.simulatedNs).to.be.closeTo(Math.max(kernelNs, copyNs), 1000);
  });

  // Measured on hardware by the MGPUSim authors (sarchlab/mgpusim, microbench/).
  it('is 2.87 µs for each empty kernel on the R9 Nano', async () => {
    const { simulation, host, kernels } = await start({ set: { 'cu.count': 64 } });
    for (let index = 0; index < 12; index++) host.launch(kernels.empty, { grid: 64, workgroup: 64 });
    await host.synchronize();
    const launches = simulation.report().kernels;
    expect((launches[11].endNs - launches[1].endNs) / 10).to.be.closeTo(2870, 2870 * 0.05);
  });
});
