import { expect } from 'chai';
import { createSimulation } from '../../../src/index.ts';
import { compile } from '../../../src/toolchain/compile.ts';
import { sourceFile } from '../../support/compile.ts';
import { rejection } from '../../support/simulate.ts';
import { requireCompiler } from '../../support/tools.ts';

// The private pointer is OpenCL C 1.2, and an error in 2.0.
const OPENCL = `
void store(global uint *out, uint *sizes) {
  private uint *own = sizes;
  vstore4(vload4(0, own), get_global_id(0), out);
}
kernel void sizes(global uint *out) {
  uint sizes[] = {get_global_id(0), get_global_size(0), get_num_groups(0), get_local_size(0)};
  store(out, sizes);
}`;
const HIP = `#include <hip/hip_runtime.h>
extern "C" __global__ void sizes(uint4 *out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = make_uint4(i, gridDim.x * blockDim.x, gridDim.x, blockDim.x);
}`;
const [GRID, GROUP] = [100, 64];

async function run(text, extension, options) {
  const simulation = await createSimulation({ config: 'vega64', mode: 'functional' });
  const host = simulation.createProcess();
  const { bytes } = await compile({ source: await sourceFile(text, extension), target: 'gfx900', ...options });
  const out = host.allocate('u32', 4 * GRID);
  host.launch((await host.loadModule(bytes)).kernel('sizes'), { grid: GRID, workgroup: GROUP, args: [out] });
  return [...(await out.read())];
}

const rows = (row) => Array.from({ length: GRID }, (_, id) => row(id)).flat();

async function expectRefusal(promise) {
  expect(await rejection(promise))
    .to.have.property('message')
    .that.contains('the grid is not a multiple');
}

describe('a partial work-group', () => {
  for (const [compiler, versions] of [
    ['clang-15', [2, 3, 5]],
    ['clang-19', [4, 5]],
  ] as const) {
    describe(`from ${compiler}`, () => {
      before(function () {
        return requireCompiler(this, compiler, 'gfx900');
      });

      for (const codeObjectVersion of versions) {
        it(`is counted by OpenCL in version ${codeObjectVersion}, and refused under 1.2`, async () => {
          const expected = rows((id) => [id, GRID, 2, id < GROUP ? GROUP : GRID - GROUP]);
          expect(await run(OPENCL, '.cl', { compiler, codeObjectVersion })).to.deep.equal(expected);
          await expectRefusal(run(OPENCL, '.cl', { compiler, codeObjectVersion, flags: ['-cl-std=CL1.2'] }));
        });
      }

      it('is counted by HIP, whose blockDim stays that of the launch', async () => {
        expect(await run(HIP, '.hip', { compiler })).to.deep.equal(rows((id) => [id, GRID, 2, GROUP]));
      });
    });
  }

  it('is refused for HIP as clang builds it by default', async function () {
    await requireCompiler(this);
    await expectRefusal(run(HIP, '.hip', { compiler: 'clang-19', flags: ['-foffload-uniform-block'] }));
  });
});
