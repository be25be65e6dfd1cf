import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { packagePath } from '../../src/base/package-root.ts';
import { expectSameInBothModes, runSample } from '../samples/run-sample.ts';
import { KIB, probe } from './probes.ts';

const managed = { length: 8 * KIB, shift: KIB, rounds: 2 };
const smallPages = { gpus: 2, 'driver.managedPageSize': '4KiB' };

async function statisticsOf(name, options, params) {
  const { mismatches, report } = await runSample(name, options, { params });
  expect(mismatches).to.deep.equal([]);
  return { ...report.stats, ns: report.simulatedNs };
}

describe('multi-GPU samples', () => {
  it('compute-bound work scales', async () => {
    const params = { m: 1024, n: 64, k: 256 };
    const times = [];
    for (const gpus of [1, 2, 4]) {
      const { report } = await runSample('multi-gpu-multiply', { set: { gpus, 'cu.count': 1 } }, { params });
      times.push(Math.max(...report.kernels.map(({ startNs, endNs }) => endNs - startNs)));
    }
    expect(times[0] / times[1]).to.be.within(1.7, 2.1);
    expect(times[0] / times[2]).to.be.within(3.2, 4.2);
  });

  it('the halo exchange copies two rows over each border in each sweep', async () => {
    const params = { rows: 31, columns: 70, iterations: 3 };
    const stats = await statisticsOf('halo-exchange', { set: { gpus: 4 } }, params);
    expect(stats).to.include({ 'rdma.copyBytes': 3 * 3 * 2 * 70 * 4, 'rdma.readBytes': 0 });
  });

  const examples = ['all-to-all', 'compressed-l2', 'iommu', 'mesh', 'ring'];
  const configs = examples.map((name) => packagePath('configs/examples', `${name}.yaml`));
  for (const config of ['mi300a', ...configs]) {
    it(`give the same bytes in both modes on three GPUs of ${config.split('/').at(-1)}`, async () => {
      const options = { config, set: { gpus: 3, 'cu.count': 7 } };
      await expectSameInBothModes('halo-exchange', options, { rows: 10, columns: 70, iterations: 3 });
      await expectSameInBothModes('multi-gpu-multiply', options, { m: 130, n: 37, k: 9, spread: 1 });
      await expectSameInBothModes('unified-memory', options, {
        length: 3000,
        shift: 700,
        rounds: 2,
        advise: 1,
        prefetch: 1,
      });
    });
  }

  it('managed memory may be larger than the GPU, which evicts', async () => {
    const { host, run } = await probe({ memory: '1MiB' });
    const [pages, pageWords] = [64, 16 * KIB];
    const from = host.upload(
      Uint32Array.from({ length: pages * pageWords }, (_, index) => index),
      { kind: 'managed' },
    );
    const to = host.allocate('u32', pages);
    const { stats } = await run('gather', pages, [from, to, pageWords]);
    expect([...(await to.read())]).to.deep.equal(Array.from({ length: pages }, (_, page) => page * pageWords));
    // The result leaves room for 15 pages of 64 KiB.
    expect(stats).to.include({ 'driver.evictions': pages - 15, 'rdma.readBytes': 0 });
  });

  it('unified memory gives the right result under each policy, and a time of its own', async () => {
    const { variants } = parse(readFileSync(packagePath('samples/unified-memory/policies.yaml'), 'utf8'));
    const runs = {};
    for (const [name, set] of Object.entries(variants)) {
      runs[name] = await statisticsOf('unified-memory', { set: { ...smallPages, ...set } }, managed);
    }
    const { 'on-demand': onDemand, remote, replicate, host, block } = runs;
    expect(onDemand['rdma.readBytes']).to.equal(0);
    expect(remote['rdma.readBytes']).to.be.above(0);
    expect(remote['driver.migrations']).to.be.below(onDemand['driver.migrations']);
    expect(replicate['driver.replications']).to.be.above(0);
    expect(host).to.include({ 'driver.movedBytes': 0, 'rdma.writeBytes': managed.rounds * managed.length * 4 });
    expect(block['driver.prefetches']).to.be.above(0);
    expect(new Set(Object.values(runs).map(({ ns }) => ns)).size).to.be.at.least(8);
  });
});

describe('example plugins', () => {
  it('batched-walks finishes instructions sooner than walks in order of arrival do', async () => {
    const latency = async (order) => {
      const set = { 'walker.order': order, 'walker.walkers': 2 };
      const { simulation, host, run } = await probe(set, packagePath('samples/plugins/batched-walks/config.yaml'));
      await run('gather', 256, [host.allocate('u32', 256 * KIB), host.allocate('u32', 256), KIB], { workgroup: 64 });
      return simulation.report().stats['cu.vectorLatency.mean'];
    };
    expect(await latency('batched-walks')).to.be.below(0.9 * (await latency('fifo')));
  });

  it('access-counters moves interleaved pages to the GPUs that use them', async () => {
    const config = packagePath('samples/plugins/access-counters/config.yaml');
    const params = { ...managed, rounds: 24 };
    const counted = await statisticsOf(
      'unified-memory',
      { config, set: { ...smallPages, 'driver.migration.threshold': 16 } },
      params,
    );
    const fixed = await statisticsOf(
      'unified-memory',
      { config, set: { ...smallPages, 'driver.migration': 'remote' } },
      params,
    );
    expect(counted['driver.migration.moves']).to.be.above(0);
    expect(counted['rdma.writeBytes']).to.be.below(fixed['rdma.writeBytes'] / 2);
  });
});
