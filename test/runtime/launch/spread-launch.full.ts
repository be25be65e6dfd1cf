import { expect } from 'chai';
import { InputError } from '../../../src/index.ts';
import { modes, oneItem, start } from '../../support/simulate.ts';

const sharesOf = (simulation) => simulation.report().kernels.map(({ gpu, workGroups }) => `${workGroups} on ${gpu}`);

describe('a launch over several GPUs', () => {
  for (const mode of modes) {
    it(`keeps its place in the stream, and runs each work-group once, in ${mode} mode`, async () => {
      const { simulation, host, kernels } = await start({ mode, set: { gpus: 3, 'cu.count': 1 } });
      const [a, b] = [host.allocate('u32', 1000), host.allocate('u32', 1000, { gpu: 2 })];
      const shape = { grid: 1000, workgroup: 64 };
      host.launch(kernels.iota, { ...shape, args: [a, 0] });
      host.launch(kernels.reverse, { ...shape, args: [a, b, 1000], gpus: 'all' });
      host.launch(kernels.reverse, { ...shape, args: [b, a, 1000], gpus: [2, 1] });
      host.launch(kernels.reverse, { ...shape, args: [a, b, 1000] });
      expect([...(await b.read())]).to.deep.equal(Array.from({ length: 1000 }, (_, index) => 999 - index + 3));
      expect(sharesOf(simulation)).to.have.members([
        '16 on 0',
        '6 on 0',
        '5 on 1',
        '5 on 2',
        '8 on 2',
        '8 on 1',
        '16 on 0',
      ]);
      expect(simulation.report().kernels.map(({ launchIndex }) => launchIndex)).to.deep.equal([0, 1, 1, 1, 2, 2, 3]);
    });
  }

  // The grid has 3 x 2 work-groups.
  const partitions = [
    ['contiguous', ['3 on 0', '3 on 1']],
    ['columns', ['4 on 0', '2 on 1']],
    [{ use: 'interleaved', chunk: 5 }, ['5 on 0', '1 on 1']],
  ];
  for (const [partition, shares] of partitions) {
    it(`is divided as the policy ${JSON.stringify(partition)} says`, async () => {
      const set = { gpus: 2, 'commandProcessor.partition': partition };
      const { simulation, host, kernels } = await start({ mode: 'functional', set });
      host.launch(kernels.empty, { grid: [20, 16], workgroup: [8, 8], gpus: 'all' });
      host.launch(kernels.empty, { ...oneItem, gpus: [1, 0] });
      await host.synchronize();
      expect(sharesOf(simulation)).to.deep.equal([shares, '1 on 1'].flat());
      for (const gpus of [[], [0, 0], 2, [2]]) {
        expect(() => host.launch(kernels.empty, { ...oneItem, gpus })).to.throw(InputError, /different GPUs|no GPU 2/);
      }
    });
  }

  it('is every launch when the GPUs pass for one, and compute-bound work scales', async () => {
    const runs = [];
    for (const gpus of [1, 2]) {
      const set = { gpus, 'cu.count': 1, 'commandProcessor.unifyGpus': true };
      const { simulation, host, kernels } = await start({ set });
      expect(host.devices).to.have.length(1);
      expect(host.devices[0]).to.include({ computeUnits: gpus, memoryBytes: gpus * 2 ** 32 });
      const out = host.allocate('u32', 5120);
      // Twice the waves that a compute unit holds.
      host.launch(kernels.churn, { grid: 5120, workgroup: 256, args: [out, 200] });
      const values = await out.read();
      runs.push({ values, ns: Math.max(...simulation.report().kernels.map(({ startNs, endNs }) => endNs - startNs)) });
    }
    expect(runs[1].values).to.deep.equal(runs[0].values);
    expect(runs[0].ns / runs[1].ns).to.be.within(1.7, 2.05);
  });
});
