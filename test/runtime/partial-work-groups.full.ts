import { expect } from 'chai';
import { createSimulation } from '../../src/index.ts';
import { compileText } from '../support/compile.ts';
import { requireCompiler } from '../support/tools.ts';

const SOURCE = `
kernel void size(global uint *out, uint n) { out[get_global_id(0)] = get_global_size(0); }
kernel void stride(global uint *out, uint n) { for (uint i = get_global_id(0); i < n; i += get_global_size(0)) out[i]++; }
kernel void height(global uint *out, uint n) { out[get_global_id(0)] = get_global_size(1); }
kernel void ids(global uint *out, uint n) { if (get_global_id(0) < n) out[get_global_id(0)] = get_local_id(0); }`;

describe('a partial work-group', () => {
  before(function () {
    return requireCompiler(this);
  });

  async function warnedOf(config, target, flags, grid) {
    const warned = [];
    const simulation = await createSimulation({
      config,
      mode: 'functional',
      onPrint: (text) => warned.push(text.split(':')[0]),
    });
    const host = simulation.createProcess();
    const { kernels } = await host.loadModule(await compileText(SOURCE, '.cl', { target, flags }));
    for (const kernel of [...kernels, ...kernels]) {
      host.launch(kernel, { grid, workgroup: 64, args: [host.allocate('u32', 128), grid] });
    }
    return warned;
  }

  it('gets one warning for each kernel that will not count it', async () => {
    expect(await warnedOf('r9nano', 'gfx803', [], 100)).to.deep.equal(['size', 'stride']);
    expect(await warnedOf('mi300a', 'gfx942', [], 100)).to.deep.equal(['size', 'stride']);
    expect(await warnedOf('r9nano', 'gfx803', [], 128)).to.deep.equal([]);
    expect(await warnedOf('r9nano', 'gfx803', ['-cl-std=CL2.0'], 100)).to.deep.equal([]);
  });
});
