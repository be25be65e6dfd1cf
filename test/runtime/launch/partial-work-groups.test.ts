import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { InputError } from '../../../src/index.ts';
import { readWorkload } from '../../../src/workload/read-workload.ts';
import { runWorkload } from '../../../src/workload/run-workload.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { kernelFile, rejection, start } from '../../support/simulate.ts';

describe('a kernel that was compiled for whole work-groups', () => {
  const folder = scratchFolder();

  async function launch(name, options) {
    const { host, kernels } = await start({ mode: 'functional' }, 'whole-groups');
    const out = host.allocate('u32', 1024);
    host.launch(kernels[name], { ...options, args: [out] });
    return [...(await out.read())];
  }

  it('is refused a partial one, along any axis', async () => {
    for (const [name, shape, sizes] of [
      ['sizes', { grid: 100, workgroup: 64 }, '100 and 64 along x'],
      ['sizes', { grid: 10, workgroup: 64 }, '10 and 64 along x'],
      ['ids', { grid: [64, 3], workgroup: [8, 2] }, '3 and 2 along y'],
      ['fixed', { grid: 100 }, '100 and 64 along x'],
    ]) {
      expect(await rejection(launch(name, shape)))
        .to.be.instanceOf(InputError)
        .with.property('message')
        .that.contains(`the grid is not a multiple of the work-group size (${sizes as string})`)
        .and.contains('-cl-std=CL2.0');
    }
  });

  it('gets a work-group that divides the grid when the launch names none', async () => {
    // The kernel allows 256 work-items, and 257 is prime.
    for (const [grid, size] of [
      [1000, 250],
      [100, 100],
      [257, 1],
      [512, 256],
    ]) {
      expect((await launch('sizes', { grid })).slice(0, grid)).to.deep.equal(Array(grid).fill(1000 * grid + size));
    }
  });

  it('runs only the work-items of the grid with allowPartialWorkGroups', async () => {
    const out = await launch('ids', { grid: 100, workgroup: 64, allowPartialWorkGroups: true });
    expect(out).to.deep.equal(out.map((_, index) => (index < 100 ? index + 1 : 0)));
    expect(await rejection(launch('ids', { grid: 64, allowPartialWorkGroups: 'no' }))).to.be.instanceOf(InputError);
  });

  it('takes that key in a workload file', async () => {
    const run = async (key) => {
      const file = folder.write(
        'w.yaml',
        `codeObject: ${JSON.stringify(fileURLToPath(kernelFile('whole-groups')))}
buffers: { out: { type: u32, expect: [1, 2, 3, 0] } }
launches: [{ kernel: ids, grid: 3, workgroup: 2, args: [out], ${key} }]`,
      );
      return runWorkload(readWorkload(file), (await start({ mode: 'functional' })).host);
    };
    expect(await run('allowPartialWorkGroups: true')).to.have.property('status', 'passed');
    expect(await rejection(run('')))
      .to.have.property('message')
      .that.matches(/w\.yaml:3:.*not a multiple/);
  });
});
