import { expect } from 'chai';
import { InputError, OutOfMemoryError } from '../../../src/index.ts';
import { kernelFile, oneItem, rejection, start } from '../../support/simulate.ts';

const GiB = 2 ** 30;

describe('buffers', () => {
  let host, kernels;
  before(async () => ({ host, kernels } = await start({ mode: 'functional', set: { gpus: 2, memory: '1MiB' } })));

  it('lie at a given address, where kernels and bufferAt find them', async () => {
    const address = 0x7f12_3456_7000;
    const pinned = host.allocate('u32', 2, { address, kind: 'pinned', name: 'pinned' });
    host.launch(kernels.iota, { ...oneItem, args: [{ u64: address + 4 }, 9] });
    await host.synchronize();
    expect([...pinned.view()]).to.deep.equal([0, 9]);
    expect(host.bufferAt(address + 7)).to.include({ name: 'pinned', address, sizeBytes: 8, kind: 'pinned' });
    expect(() => host.allocate('u8', 1, { address })).to.throw(InputError, 'buffer "pinned" is there');
    expect(() => host.allocate('u8', 1, { address: address + 8200 })).to.throw(InputError, 'not a multiple of 4096');
    await pinned.free();
    expect(host.bufferAt(address)).to.equal(undefined);
  });

  it("include a module's variables, which cannot be freed", async () => {
    const counter = (await host.loadModule(kernelFile('queues'))).symbol('counter', 'u32');
    const image = host.bufferAt(counter.address);
    expect(image.view()[counter.address - image.address]).to.equal(7);
    for (const buffer of [counter, image])
      expect((await rejection(buffer.free())).message).to.contain('part of a module');
  });

  it('take memory from the GPUs that their kind says', async () => {
    const takenKiB = async (options) => {
      const buffer = host.allocate('u8', 64 * 1024, options);
      const taken = [0, 1].map((gpu) => 1024 - host.freeMemoryBytes(gpu) / 1024);
      await buffer.free();
      return taken;
    };
    expect(await takenKiB({ gpu: 1 })).to.deep.equal([0, 64]);
    expect(await takenKiB({ kind: 'interleaved' })).to.deep.equal([32, 32]);
    expect(await takenKiB({ kind: 'managed' })).to.deep.equal([0, 0]);
    expect(await takenKiB({ kind: 'pinned' })).to.deep.equal([0, 0]);
    host.selectGpu(1);
    expect(await takenKiB({})).to.deep.equal([0, 64]);
    expect([host.nullStream().gpu, host.createStream().gpu]).to.deep.equal([1, 1]);
  });

  it('keep the newest advice for each part of managed memory', () => {
    const managed = host.allocate('u8', 3 * 4096, { kind: 'managed' });
    managed.advise({ preferredLocation: 1, readMostly: true });
    managed.subarray(4096, 8192).advise({ preferredLocation: null, accessedBy: [0, 'host'] });
    expect(managed.subarray(4096).advice()).to.deep.equal({
      preferredLocation: null,
      readMostly: true,
      accessedBy: [0, 'host'],
    });
    expect(managed.subarray(8192).advice()).to.deep.equal({ preferredLocation: 1, readMostly: true });
    expect(() => managed.advise({ preferredLocation: 2 })).to.throw(InputError, 'There is no GPU 2');
    expect(() => host.allocate('u8', 1).advise({})).to.throw(InputError, 'needs managed memory');
    expect(() => host.nullStream().prefetch(host.allocate('u8', 1))).to.throw(InputError, 'needs managed memory');
  });
});

describe('capacity', () => {
  it('holds 12 GiB over four GPUs, and no more than freeMemoryBytes says', async () => {
    const { host, kernels } = await start({ mode: 'functional', set: { gpus: 4 } });
    const ends = [0, 1, 2, 3].map((gpu) => host.allocate('u32', (3 * GiB) / 4, { gpu }).subarray((3 * GiB) / 4 - 1));
    expect(host.freeMemoryBytes(0)).to.equal(GiB);
    expect(() => host.allocate('u8', GiB + 1)).to.throw(OutOfMemoryError, `GPU 0 has ${GiB} of ${4 * GiB} free`);
    ends.push(host.allocate('u32', GiB / 4).subarray(GiB / 4 - 1));
    expect(host.freeMemoryBytes(1)).to.equal(0);
    expect(() => host.allocate('u8', 1, { gpu: 1 })).to.throw(OutOfMemoryError, 'the 13 GiB that the simulator holds');
    ends.forEach((end, index) => host.nullStream(end.gpu).launch(kernels.iota, { ...oneItem, args: [end, index + 1] }));
    for (const [index, end] of ends.entries()) expect([...(await end.read())]).to.deep.equal([index + 1]);
  });
});
