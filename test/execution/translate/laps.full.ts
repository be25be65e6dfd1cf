import { expect } from 'chai';
import { rejection, start } from '../../support/simulate.ts';
import { requireTool } from '../../support/tools.ts';
import { assembleKernels } from '../assembly-kernel.ts';

const LAPS = 5000;
/** What `assembleKernels` puts before each body. */
const FIRST_INSTRUCTIONS = 3;

const kernels = {
  // Stores how far the clock has gone from the first lap to the last.
  counts: `s_mov_b32 s4, ${LAPS}
    s_memtime s[6:7]
    1:
    s_memtime s[8:9]
    s_sub_u32 s4, s4, 1
    s_cmp_lg_u32 s4, 0
    s_cbranch_scc1 1b
    s_sub_u32 s4, s8, s6
    v_mov_b32 v1, s4
    v_mov_b32 v0, 0
    global_store_dword v0, v1, s[2:3]`,
  // The first wave spins until the second has stored.
  spins: `v_readfirstlane_b32 s4, v0
    v_mov_b32 v0, 0
    v_mov_b32 v1, 7
    s_cmp_eq_u32 s4, 0
    s_cbranch_scc1 1f
    global_store_dword v0, v1, s[2:3]
    1:
    s_load_dword s4, s[2:3], 0 glc
    s_cmp_eq_u32 s4, 0
    s_cbranch_scc1 1b`,
  strays: `s_mov_b32 s4, 0
    1:
    s_load_dword s5, s[2:3], s4
    s_add_u32 s4, s4, 128
    s_cbranch_scc0 1b`,
};

describe('a block that branches to its own start', () => {
  let path: string;
  before(async function () {
    requireTool(this, 'clang-19');
    path = await assembleKernels(kernels, { target: 'gfx942' });
  });

  async function run(name: keyof typeof kernels, items: number) {
    const { host, simulation } = await start({ config: 'mi300a', mode: 'functional', maxInstructions: 1e6 });
    const data = host.allocate('u32', 1024);
    host.launch((await host.loadModule(path)).kernel(name), { grid: items, workgroup: items, args: [data] });
    return { simulation, result: data.read() };
  }

  it('counts each lap, and moves the clock by a cycle for each instruction', async () => {
    const { simulation, result } = await run('counts', 64);
    expect((await result)[0]).to.equal(1 + 4 * (LAPS - 1));
    expect(simulation.report().instructions).to.equal(FIRST_INSTRUCTIONS + 2 + 4 * LAPS + 5);
  });

  it('lets other waves have their turn', async () => {
    expect((await (await run('spins', 128)).result)[0]).to.equal(7);
  });

  it('counts the laps before the one that faults', async () => {
    const { simulation, result } = await run('strays', 64);
    expect((await rejection(result)).message).to.include('Memory fault');
    expect(simulation.report().instructions).to.equal(FIRST_INSTRUCTIONS + 1 + (3 * 4096) / 128);
  });
});
