import { expect } from 'chai';
import { record } from 'gcnsim/testing';
import { packagePath } from '../../src/base/package-root.ts';
import { runSample } from '../samples/run-sample.ts';
import { KIB, MIB, probe } from './probes.ts';

describe('several GPUs', () => {
  it('a non-square matrix multiply gives the same bytes on 1, 2, 3 and 4 GPUs', async () => {
    const results = [];
    for (const [gpus, spread] of [
      [1, 0],
      [2, 0],
      [3, 0],
      [4, 0],
      [3, 1],
    ]) {
      const params = { m: 200, n: 37, k: 9, spread };
      const run = await runSample('multi-gpu-multiply', { set: { gpus, 'cu.count': 1 } }, { params });
      expect(run.mismatches).to.deep.equal([]);
      const product = Buffer.concat(
        run.contents.filter(({ name }) => /(^|of )c$/.test(name)).map(({ bytes }) => bytes),
      );
      expect(product).to.have.length(4 * params.m * params.n);
      results.push(product.toString('hex'));
    }
    expect(new Set(results).size).to.equal(1);
  });

  it('the remote traffic counters equal the bytes that a kernel must move', async () => {
    const { host, run } = await probe({ gpus: 3 });
    const [from, to] = [1, 2].map((gpu) => host.allocate('u8', 64 * KIB, { gpu }));
    const { ns, stats } = await run('copy', 4 * KIB, [from, to]);
    expect(stats).to.include({
      'rdma.readBytes': 64 * KIB,
      'rdma.writeBytes': 64 * KIB,
      'rdma.servedBytes': 128 * KIB,
    });
    expect(ns).to.be.above((64 * KIB) / 15.75);
    const pinned = host.allocate('u8', 16 * KIB, { kind: 'pinned' });
    const upload = await run('copy', KIB, [pinned, host.allocate('u8', 16 * KIB)]);
    expect(upload.stats).to.include({ 'rdma.readBytes': 16 * KIB, 'rdma.writeBytes': 0, 'hostMemory.bytes': 16 * KIB });
  });

  it("a peer copy takes its size over the link's bandwidth, plus latency", async () => {
    for (const [config, gigabytesPerSecond] of [
      ['r9nano', 15.75],
      [packagePath('configs/examples/ring.yaml'), 46],
    ]) {
      const { host } = await probe({ gpus: 2, 'cu.count': 1 }, config);
      const stream = host.createStream();
      const latencies = [];
      for (const bytes of [MIB, 4 * MIB]) {
        const [from, to] = [0, 1].map((gpu) => host.allocate('u8', bytes, { gpu }));
        const start = stream.record();
        stream.copy(to, from);
        latencies.push((await stream.record().elapsedNsSince(start)) - bytes / gigabytesPerSecond);
      }
      expect(latencies[0]).to.be.within(2000, 6000).and.closeTo(latencies[1], 100);
    }
  });

  it('pages bounce between GPUs with accesses in flight, and the result is right', async () => {
    const { simulation, host, run } = await probe({
      gpus: 3,
      'cu.count': 1,
      'driver.managedPageSize': '4KiB',
      'driver.faultLatency': '200ns',
    });
    const [pages, groups, stride] = [6, 12, 1024];
    const counters = host.allocate('u32', pages * stride, { kind: 'managed' });
    await run('tour', groups * 64, [counters, pages, stride], { workgroup: 64, gpus: 'all' });
    const expected = Array.from({ length: pages * stride }, (_, index) => (index % stride < 64 ? groups : 0));
    expect([...(await counters.read())]).to.deep.equal(expected);
    const { stats } = simulation.report();
    expect(stats['driver.migrations']).to.be.at.least(2 * pages);
    expect(stats['l1tlb.shootdowns']).to.be.above(0);
  });

  it('a 12 GiB footprint works over 4 GPUs', async () => {
    const { host, run } = await probe({ gpus: 4, 'cu.count': 1 });
    const buffers = [0, 1, 2, 3].map((gpu) => host.allocate('u32', 0.75 * 2 ** 30, { gpu }));
    const tails = buffers.map((buffer) => buffer.subarray(buffer.length - 256));
    await tails[0].write(Uint32Array.from({ length: 256 }, (_, index) => index + 1));
    for (const gpu of [1, 2, 3]) await run('copy', 64, [tails[gpu - 1], tails[gpu]], { gpus: [gpu] });
    expect(await tails[3].read()).to.deep.equal(await tails[0].read());
  });

  it('idle GPUs send nothing, and change no time', async () => {
    const times = [];
    for (const gpus of [1, 16]) {
      const { simulation, host, run } = await probe({ gpus, 'cu.count': 1 });
      const trace = record(simulation);
      times.push(
        (
          await run(
            'copy',
            256,
            [0, 1].map(() => host.allocate('u8', 4 * KIB)),
          )
        ).ns,
      );
      expect([...new Set(trace.messages.map(({ from }) => from.split('.')[0]))]).to.deep.equal(['gpu0']);
    }
    expect(times[1]).to.equal(times[0]);
  });
});
