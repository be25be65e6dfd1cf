import { expect } from 'chai';
import { kernelFile, kernelsOf, modes, oneItem, start } from '../../support/simulate.ts';

const sequence = (length, valueAt) => Array.from({ length }, (_, index) => valueAt(index));

for (const mode of modes) {
  describe(`launches in ${mode} mode`, () => {
    it('runs a kernel on uploaded data, with a bare number typed by the metadata', async () => {
      const { host, kernels } = await start({ mode });
      const x = host.upload(Float32Array.from(sequence(300, (i) => i)));
      const y = host.upload(new Float32Array(301).fill(1));
      host.launch(kernels.saxpy, { grid: [300], workgroup: [128], args: [x, y, 2.5] });
      expect([...(await y.read())]).to.deep.equal([...sequence(300, (i) => 2.5 * i + 1), 1]);
    });

    it('reads what the previous launch wrote from another compute unit', async () => {
      const { host, kernels } = await start({ mode });
      const [a, b] = [host.allocate('u32', 1024), host.allocate('u32', 1024)];
      const shape = { grid: 1024, workgroup: 256 };
      host.launch(kernels.iota, { ...shape, args: [a, 5] });
      host.launch(kernels.reverse, { ...shape, args: [a, b, 1024] });
      host.launch(kernels.reverse, { ...shape, args: [b, a, 1024] });
      host.launch(kernels.reverse, { ...shape, args: [a, b, 1024] });
      expect([...(await b.read())]).to.deep.equal(sequence(1024, (i) => 5 + 1023 - i + 3));
    });

    // Four compute units hold 160 work-groups of one wave.
    for (const last of [1, 159]) {
      it(`lets work-group 0 spin on a flag that work-group ${last} sets`, async () => {
        const { host, kernels } = await start({ mode, maxInstructions: 1e6 });
        const [flag, out] = [host.allocate('u32', 1), host.allocate('u32', 1)];
        host.launch(kernels.spin_on_last_group, { grid: 64 * (last + 1), workgroup: 64, args: [flag, out, last] });
        expect([...(await out.read())]).to.deep.equal([42]);
      });
    }

    it('runs far more work-groups than fit at once, with barriers', async () => {
      const { host, kernels } = await start({ mode, set: { 'cu.count': 2 } });
      const sums = host.allocate('u32', 150);
      expect(kernels.sum_ids.occupancy(256, 32768).workGroupsPerCu).to.equal(2);
      host.launch(kernels.sum_ids, { grid: 150 * 256, workgroup: 256, args: [sums, { lds: 32768 }] });
      expect([...(await sums.read())]).to.deep.equal(sequence(150, (group) => 256 * 256 * group + (255 * 256) / 2));
    });

    it('prints the output of each launch when it ends', async () => {
      let printed = '';
      const { host, kernels } = await start({ mode, onPrint: (text) => (printed += text) }, 'services');
      for (const launch of [1, 2]) host.launch(kernels.greet, { ...oneItem, args: [launch] });
      await host.synchronize();
      expect(printed).to.equal('launch 1, item 0\nlaunch 2, item 0\n');
    });
  });
}

describe('the dispatch packet', () => {
  it('is where the kernel finds it, laid out as HSA defines', async () => {
    const { host, kernels } = await start({ mode: 'functional' }, 'services');
    const out = host.allocate('u32', 9);
    host.launch(kernels.show_packet, { grid: [70, 5], workgroup: [8, 2], args: [out], dynamicLdsBytes: 96 });
    // Type 2 with the barrier bit, and both fences at agent scope.
    const header = 2 | (1 << 8) | (1 << 9) | (1 << 11);
    expect([...(await out.read())].slice(0, 8)).to.deep.equal([header | (2 << 16), 8 | (2 << 16), 1, 70, 5, 1, 0, 96]);
  });

  it('points to argument memory that later launches use again', async () => {
    const { host, kernels } = await start({ mode: 'functional' }, 'services');
    const out = host.allocate('u32', 9);
    const addresses = new Set();
    for (let round = 0; round < 5; round++) {
      host.launch(kernels.show_packet, { ...oneItem, args: [out] });
      addresses.add((await out.read())[8]);
    }
    expect(addresses.size).to.equal(1);
  });
});

describe('a launch', () => {
  let simulation, host, kernels;
  before(async () => ({ simulation, host, kernels } = await start({ mode: 'functional' })));

  it('adds its global offset to the ids', async () => {
    const out = host.allocate('u32', 6);
    host.launch(kernels.iota, { grid: 2, workgroup: 2, globalOffset: [3], args: [out, 10] });
    expect([...(await out.read())]).to.deep.equal([0, 0, 0, 13, 14, 0]);
  });

  it('gives a stack to a kernel that declares none, if it asks for one', async () => {
    expect(kernels.empty.attributes).to.include({ privateBytes: 0, dynamicStack: false });
    const { show_packet } = await kernelsOf(host, 'services');
    const out = host.allocate('u32', 9);
    host.launch(show_packet, { ...oneItem, args: [out], stackBytes: 4000 });
    // The seventh word of a dispatch packet is the size of the private segment.
    expect((await out.read())[6]).to.equal(4000);
  });

  it('takes its work-group and its grid from the occupancy, where it gives none', async () => {
    const { fixed_shape } = await kernelsOf(host, 'arguments');
    const args = [host.allocate('u32', 4 * 40 * 64), 0];
    host.launch(kernels.iota, { args });
    host.launch(kernels.iota, { args, grid: 1000 });
    host.launch(kernels.iota, { args, workgroup: 64, dynamicLdsBytes: 32768 });
    host.launch(fixed_shape, { grid: [16, 8] });
    await host.synchronize();
    const shapes = simulation.report().kernels.map(({ grid, workgroup }) => `${grid.join()} in ${workgroup.join()}`);
    expect(shapes.slice(-4)).to.deep.equal([
      '10240,1,1 in 256,1,1',
      '1000,1,1 in 256,1,1',
      '512,1,1 in 64,1,1',
      '16,8,1 in 8,8,1',
    ]);
  });
});

describe('modules', () => {
  it('give each load its own variables, which the host reads and writes by name', async () => {
    const { host } = await start({ mode: 'functional' });
    const [first, second] = [await host.loadModule(kernelFile('queues')), await host.loadModule(kernelFile('queues'))];
    await second.symbol('counter', 'u32').write(Uint32Array.of(100));
    host.launch(first.kernel('count'), { ...oneItem, args: [3] });
    host.launch(second.kernel('count'), { ...oneItem, args: [4] });
    expect([...(await first.symbol('counter', 'u32').read())]).to.deep.equal([10]);
    expect([...(await second.symbol('counter', 'u32').read())]).to.deep.equal([104]);
  });

  it('suggest the largest work-group that fills the GPU', async () => {
    const { kernels } = await start({ mode: 'functional' });
    // 40 wave slots on each of 4 compute units; with 16 KiB of LDS each, only 4 work-groups fit on one.
    expect(kernels.saxpy.suggestLaunch()).to.deep.equal({ workGroupSize: 256, workGroups: 40 });
    expect(kernels.saxpy.suggestLaunch(16384)).to.deep.equal({ workGroupSize: 256, workGroups: 16 });
    expect(kernels.saxpy.suggestLaunch(0, 200)).to.deep.equal({ workGroupSize: 64, workGroups: 160 });
    expect(kernels.saxpy.occupancy(64, 16384)).to.deep.equal({
      workGroupsPerCu: 4,
      wavesPerCu: 4,
      fraction: 0.1,
      limiter: 'lds',
    });
  });
});
