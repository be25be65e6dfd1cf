import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { readWorkload } from '../../src/workload/read-workload.ts';
import { runWorkload } from '../../src/workload/run-workload.ts';
import { kernelBytes } from '../code-object/fixtures.ts';
import { scratchFolder } from '../support/scratch-folder.ts';
import { modes, start } from '../support/simulate.ts';
import { npyFile } from './npy-files.ts';

describe('running a workload file', () => {
  const folder = scratchFolder();
  before(() => folder.write('k.hsaco', kernelBytes('workload.gfx803')));

  async function run(text: string, options: Parameters<typeof start>[0]) {
    const { simulation, host } = await start(options);
    const result = await runWorkload(readWorkload(folder.write('w.yaml', `codeObject: k.hsaco\n${text}`)), host);
    return { result, kernels: simulation.report().kernels };
  }

  for (const mode of modes) {
    it(`passes every form of argument in ${mode} mode`, async () => {
      await run(
        `buffers: { out: { type: u64, length: 5, fill: 9, save: out.npy } }
launches:
  - kernel: echo
    grid: 1
    workgroup: 1
    args: [out, 0xfedcba9876543211, { hex: 01000000 02000000 03000000 ffffffff }, null, { lds: 1KiB }, { lds: 4 }]`,
        { mode },
      );
      const stored = BigUint64Array.of(0xfedcba9876543211n, 0x2_00000001n, 0xffffffff_00000003n, 0n, 1024n);
      expect(readFileSync(folder.path('out.npy'))).to.deep.equal(npyFile('<u8', '5,', stored));
    });
  }

  it("confines a stream's kernels to its compute units", async () => {
    const durationOn = async (computeUnits: string) => {
      const { kernels } = await run(
        `buffers: { x: { type: f32, length: 32k } }
streams: { 1: { priority: high, computeUnits: ${computeUnits} } }
launches: [{ kernel: saxpy, grid: 32k, workgroup: auto, args: [x, x, 2], stream: 1 }]`,
        {},
      );
      return kernels[0].endNs - kernels[0].startNs;
    };
    expect(await durationOn('[2]')).to.be.above(2 * (await durationOn('[0, 1, 2, 3]')));
  });

  it('keeps order within a stream, and overlaps streams and GPUs', async () => {
    const { result, kernels } = await run(
      `buffers:
  one: &ones { type: f32, length: 16k, fill: 1 }
  a: { <<: *ones, expect: 3 }
  b: { <<: *ones, expect: 9 }
  c: { <<: *ones, expect: 6, gpu: 1 }
launches:
  - &saxpy { kernel: saxpy, grid: [16k], workgroup: [64], args: [one, a, 2] }
  - { <<: *saxpy, args: [one, b, 2], stream: 3 }
  - { <<: *saxpy, args: [one, c, 5], gpu: 1 }
  - { <<: *saxpy, args: [b, b, 2], stream: 3 }`,
      { set: { gpus: 2, 'cu.count': 1 } },
    );
    expect(result).to.deep.equal({ status: 'passed', mismatches: [] });
    const on = (gpu: number, stream: number) => kernels.filter((each) => each.gpu === gpu && each.stream === stream);
    const [[first], [second, last], [other]] = [on(0, 0), on(0, 3), on(1, 0)];
    expect(second.startNs).to.be.below(first.endNs);
    expect(other.startNs).to.be.below(second.endNs);
    expect(last.startNs).to.be.at.least(second.endNs);
  });
});
