import { expect } from 'chai';
import { SimulationError } from '../../../src/index.ts';
import { oneItem, rejection, start } from '../../support/simulate.ts';

for (const [config, mode] of [
  ['r9nano', 'timing'],
  ['mi300a', 'functional'],
]) {
  describe(`hostcalls on the ${config} in ${mode} mode`, () => {
    let host, kernels, printed;
    const onPrint = (text, { channel }) => (printed[channel] += text);
    before(async () => ({ host, kernels } = await start({ config, mode, onPrint }, 'hostcall')));
    beforeEach(() => (printed = { stdout: '', stderr: '' }));

    it('print a line for every work-item', async () => {
      host.launch(kernels.count_off, { grid: 300, workgroup: 100 });
      await host.synchronize();
      expect(printed.stdout.split('\n')).to.have.members([
        ...Array.from({ length: 300 }, (_, item) => `item ${item}`),
        '',
      ]);
    });

    it('format as C does, and return the length', async () => {
      const length = host.allocate('i32', 1);
      host.launch(kernels.conversions, { ...oneItem, args: [length, { i32: -2 }, { f64: 3.14159 }] });
      const expected =
        '-2 4294967294 fe -2199023255552|   42|3.14    |a string that needs more than one packet of seven words to ' +
        'get across|abc|x%|-3.141590e+00\n';
      expect([...(await length.read())]).to.deep.equal([expected.length]);
      expect(printed.stdout).to.equal(expected);
    });

    it('report a failed assertion on standard error, before the trap', async () => {
      for (const i32 of [1, 0]) host.launch(kernels.require_positive, { ...oneItem, args: [{ i32 }] });
      expect(await rejection(host.synchronize())).to.be.instanceOf(SimulationError);
      expect(printed.stderr).to.match(/^\S*hostcall.hip:\d+: .*require_positive.*assertion `value > 0' failed.\n$/);
    });
  });
}
