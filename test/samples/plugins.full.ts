import { expect } from 'chai';
import { runSample } from 'gcnsim/testing';
import { packagePath } from '../../src/base/package-root.ts';

/** The same sample on the R9 Nano with one compute unit, without and with an example's config. */
async function compare(example, sample, params, set = {}) {
  const options = { params, set: { 'cu.count': 1, ...set }, filter: { types: [] } };
  const stock = await runSample(sample, options);
  const changed = await runSample(sample, {
    ...options,
    config: packagePath('samples', 'plugins', example, 'config.yaml'),
  });
  expect(changed.report.instructions).to.equal(stock.report.instructions);
  return [stock.report, changed.report];
}

describe('example plugins on a whole GPU', () => {
  const thrashing = { points: 2496, features: 12, clusters: 16 };

  it('throttling turns misses into hits, and saves time behind a narrow crossbar', async () => {
    const [stock, throttled] = await compare('throttling-scheduler', 'kmeans', thrashing, {
      'crossbar.upperBytesPerCycle': 4,
    });
    expect(throttled.stats['l1v.misses']).to.be.below(stock.stats['l1v.misses'] / 2);
    expect(throttled.simulatedNs).to.be.below(stock.simulatedNs);
  });

  it('throttling to one wave lets a kernel with barriers finish', async () => {
    const set = { 'l1v.size': 256 };
    const [, throttled] = await compare('throttling-scheduler', 'matrix-multiply', { m: 128, n: 128, k: 64 }, set);
    expect(throttled.stats['cu.scheduler.heldTurns']).to.be.above(0);
  });

  it('bypass by PC raises the hit rate of an L1 that thrashes', async () => {
    const [stock, bypassed] = await compare('bypass-by-pc', 'kmeans', thrashing);
    expect(bypassed.stats['l1v.hits']).to.be.above(2 * stock.stats['l1v.hits']);
  });

  it('compression fits a matrix of small integers into a smaller L2', async () => {
    const [stock, compressed] = await compare('compressed-l2', 'floyd-warshall', { nodes: 64 }, { 'l2.size': '12KiB' });
    expect(compressed.stats['l2.storage.compression']).to.be.above(1.5);
    expect(compressed.stats['dram.bytes']).to.be.below(stock.stats['dram.bytes']);
  });
});
