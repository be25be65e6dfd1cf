import { expect } from 'chai';
import { modes, start } from '../../support/simulate.ts';

const range = (length: number) => Array.from({ length }, (_, index) => index);

/** Where each work-group found itself: its XCC_ID, and that with HW_ID's SE_ID and CU_ID. */
async function whereabouts(mode, workGroups: number, { set = {}, mask, gpus }: any = {}) {
  const options = { mode, config: 'mi300a', set: { 'cu.count': 36, ...set } };
  const { simulation, host, kernels } = await start(options, 'whereabouts');
  const out = host.allocate('u32', 2 * workGroups);
  const stream = host.createStream({ computeUnits: mask });
  stream.launch(kernels.whereabouts, { grid: 64 * workGroups, workgroup: 64, args: [out], gpus });
  await stream.synchronize();
  const words = await out.read();
  simulation.close();
  return {
    dies: range(workGroups).map((index) => words[2 * index]),
    units: range(workGroups).map(
      (at) => `${words[2 * at]}.${(words[2 * at + 1] >> 13) & 7}.${(words[2 * at + 1] >> 8) & 15}`,
    ),
  };
}

for (const mode of modes) {
  describe(`a GPU of several dies in ${mode} mode`, () => {
    it('runs work-group i on die i mod 6, and gives each compute unit ids of its own', async () => {
      const { dies, units } = await whereabouts(mode, 228, { set: { 'cu.count': 228 } });
      expect(dies).to.deep.equal(range(228).map((index) => index % 6));
      expect(new Set(units).size).to.equal(228);
    });

    it('reads the bits of a mask as dies first, then shader engines, then compute units', async () => {
      const { units } = await whereabouts(mode, 60, { mask: range(30) });
      const unitOfBit = (bit) => `${bit % 6}.${Math.floor(bit / 6) % 4}.${Math.floor(bit / 24)}`;
      expect(units).to.deep.equal(range(60).map((index) => unitOfBit(index % 30)));
    });

    it('passes over the dies that a mask leaves without a compute unit', async () => {
      const { units } = await whereabouts(mode, 6, { mask: [1, 4, 7] });
      expect(units).to.deep.equal(['1.0.0', '4.0.0', '1.1.0', '4.0.0', '1.0.0', '4.0.0']);
    });

    it('counts from die 0 on each GPU of a spread launch', async () => {
      const { dies } = await whereabouts(mode, 16, { set: { gpus: 2, 'cu.count': 6 }, gpus: 'all' });
      expect(dies).to.deep.equal([0, 1, 2, 3, 4, 5, 0, 1, 0, 1, 2, 3, 4, 5, 0, 1]);
    });

    it('reads XCC_ID 0 on a single die, however large', async () => {
      const { dies } = await whereabouts(mode, 70, { set: { 'cu.count': 70, 'die.count': 1 } });
      expect(new Set(dies)).to.deep.equal(new Set([0]));
    });
  });
}
