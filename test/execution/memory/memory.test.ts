import fc from 'fast-check';
import { spawnSync } from 'node:child_process';
import { expect } from 'chai';
import { cliPath } from '../../support/cli.ts';
import { oneItem, rejection, start } from '../../support/simulate.ts';

const GIB = 2 ** 30;
const oneWave = { grid: 64, workgroup: 64 };

describe('device memory', () => {
  for (const config of ['r9nano', 'vega64']) {
    it(`serves lanes that reach several allocations, and all of one of 5 GiB, on ${config}`, async () => {
      const { host, kernels } = await start({ config, mode: 'functional', set: { memory: '8GiB' } }, 'reach');
      const large = host.allocate('u32', (5 * GIB) / 4);
      const small = [0, 1, 2].map(() => host.allocate('u32', 16));
      const edges = [0, 2, 4, 5]
        .flatMap((gibibytes) => [(gibibytes * GIB) / 4 - 1, (gibibytes * GIB) / 4])
        .slice(1, -1);
      const cells = [
        ...edges.map((index) => large.subarray(index, index + 1)),
        ...small.map((buffer) => buffer.subarray(15)),
      ];
      cells.forEach((cell, index) => (cell.view()[0] = 100 + index));
      const chosen = Array.from({ length: 64 }, (_, lane) => (lane * 5) % cells.length);
      const out = host.allocate('u32', 64);
      const addresses = BigUint64Array.from(chosen, (index) => BigInt(cells[index].address));
      host.launch(kernels.gather, { ...oneWave, args: [host.upload(addresses), out] });
      expect([...(await out.read())]).to.deep.equal(chosen.map((index) => 100 + index));

      // Adjacent lanes, across a change of the address's high dword and across each 2 GiB of the allocation.
      for (const offset of [2 ** 32 - (large.address % 2 ** 32), 2 * GIB, 4 * GIB]) {
        const run = large.subarray(offset / 4 - 30, offset / 4 + 34);
        run.view().set(chosen);
        host.launch(kernels.copy, { ...oneWave, args: [run, out] });
        expect([...(await out.read())]).to.deep.equal(chosen);
      }
    });
  }

  it('forgets an allocation that an instruction has reached, once it is freed', async () => {
    const { host, kernels } = await start({ mode: 'functional' }, 'reach');
    const [input, out] = [host.allocate('u32', 64), host.allocate('u32', 64)];
    const args = [BigInt(input.address), out];
    host.launch(kernels.copy, { ...oneWave, args });
    await input.free();
    host.launch(kernels.copy, { ...oneWave, args });
    expect((await rejection(host.synchronize())).message).to.contain(`0x${input.address.toString(16)} is not mapped`);
  });

  it('names the first lane that passes the padding', async () => {
    const { host, kernels } = await start({ mode: 'functional' }, 'reach');
    const input = host.allocate('u32', 1024, { name: 'input' });
    host.launch(kernels.copy, { ...oneWave, args: [input.subarray(1024 - 40), host.allocate('u32', 64)] });
    expect((await rejection(host.synchronize())).message).to.match(/lane 40:\n.*just past the end of buffer "input"/);
  });

  it('faults on a jump to data', async () => {
    const { host, kernels } = await start({}, 'reach');
    host.launch(kernels.jump, { ...oneItem, args: [host.allocate('u32', 64)] });
    expect((await rejection(host.synchronize())).message).to.match(/^Bad jump in jump/);
  });

  it('explains a limit on virtual memory', () => {
    const script = 'ulimit -v 8000000 && exec "$@"';
    const { status, stderr } = spawnSync('sh', ['-c', script, 'sh', process.execPath, cliPath(), 'run', 'fir'], {
      encoding: 'utf8',
    });
    expect([status, stderr.includes('ulimit -v unlimited')]).to.deep.equal([2, true]);
  });
});

describe('a multiply-add that flushes denormals', () => {
  it('is exact where terms and sums are tiny, cancel or are zero', async () => {
    const flush = (value: number) => (Math.abs(value) < 2 ** -126 ? Math.trunc(value) : value);
    const near = (exponent: fc.Arbitrary<number>) =>
      fc
        .tuple(fc.constantFrom(0, 1, -1, 1.5, -1.25, 2 - 2 ** -23), exponent)
        .map(([digits, power]) => Math.fround(digits * 2 ** power));
    const tiny = near(fc.integer({ min: -135, max: -95 }));
    // A quad of lanes that trips a check takes the rest of its wave with it, so each case has a wave to itself.
    const cases = fc.sample(fc.tuple(tiny, near(fc.integer({ min: -20, max: 20 })), tiny), { seed: 7, numRuns: 4000 });
    const { host, kernels } = await start({ mode: 'functional' }, 'reach');
    const args = [0, 1, 2].map((operand) => host.upload(Float32Array.from(cases, (each) => each[operand])));
    host.launch(kernels.multiply_add, { grid: cases.length, workgroup: 1, args });
    const expected = cases.map(([a, b, c]) => flush(Math.fround(flush(Math.fround(flush(a) * b)) + flush(c))));
    expect([...(await args[2].read())]).to.deep.equal(expected);
  });
});
