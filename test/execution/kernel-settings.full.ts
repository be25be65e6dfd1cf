// The rules that depend on how a kernel was built, which the harness of the opcode tables cannot vary.

import { expect } from 'chai';
import { configFor, createSimulation } from '../../src/index.ts';
import { rejection } from '../support/simulate.ts';
import { requireTool } from '../support/tools.ts';
import { assembleKernels } from './assembly-kernel.ts';

async function run(body: string, options: Parameters<typeof assembleKernels>[1], config?: string) {
  const path = await assembleKernels({ k: body }, options);
  const simulation = await createSimulation({ config: config ?? (await configFor(path)), mode: 'functional' });
  try {
    const host = simulation.createProcess();
    const data = host.upload(Uint32Array.of(0x1234, 0));
    host.launch((await host.loadModule(path)).kernel('k'), { grid: 1, workgroup: 1, args: [data] });
    return [...(await data.read())];
  } finally {
    simulation.close();
  }
}

describe("a kernel's settings", () => {
  before(function () {
    requireTool(this, 'clang-19');
  });

  const loadHalves = `v_mov_b32 v2, -1
    v_mov_b32 v3, -1
    global_load_short_d16 v2, v0, s[2:3]
    global_load_short_d16_hi v3, v0, s[2:3]
    s_waitcnt 0
    global_store_dwordx2 v0, v[2:3], s[2:3]`;
  // CDNA3 manual, section 9.1.6. XNACK only lets an access be replayed, which changes no value.
  const [kept, zeroed] = [
    [0xffff_1234, 0x1234_ffff],
    [0x1234, 0x1234_0000],
  ];
  for (const [target, expected] of Object.entries({
    'gfx900:xnack+': kept,
    'gfx906:sramecc-': kept,
    'gfx906:sramecc+': zeroed,
    gfx906: zeroed,
    'gfx942:sramecc-:xnack-': kept,
    'gfx942:sramecc+:xnack+': zeroed,
  })) {
    it(`decide that D16 loads ${expected === kept ? 'keep' : 'zero'} the other half on ${target}`, async () => {
      expect(await run(loadHalves, { target })).to.deep.equal(expected);
    });
  }

  it('leave ECC off for gfx9-generic, as the compiler takes it to be', async () => {
    expect(await run(loadHalves, { target: 'gfx9-generic', codeObjectVersion: 6 }, 'mi50')).to.deep.equal(kept);
  });

  // Section 3.6.2 of each manual: scalar registers come in sixteens.
  const fewScalars = { target: 'gfx906', sgprs: 4 };

  it('refuse a scalar register past the allocation', async () => {
    const error = await rejection(run('s_mov_b32 s15, 0\ns_mov_b32 s16, 0', fewScalars));
    expect(error.message).to.match(/s_mov_b32 s16, 0[^]*scalar register past the 16/);
  });

  it('make an index past the scalar registers read s0, and write nothing', async () => {
    const body = `s_mov_b32 s0, 7
      s_mov_b32 m0, 12
      s_movreld_b32 s4, 9
      s_movrels_b32 s5, s4
      s_mov_b32 m0, 11
      s_movreld_b32 s4, 8
      s_movrels_b32 s6, s4
      v_mov_b32 v2, s5
      v_mov_b32 v3, s6
      global_store_dwordx2 v0, v[2:3], s[2:3]`;
    expect(await run(body, fewScalars)).to.deep.equal([7, 8]);
  });

  it('refuse floating-point traps that the descriptor enables', async () => {
    const error = await rejection(
      run('v_rcp_f32 v1, 0', { target: 'gfx906', directives: ['exception_fp_ieee_div_zero 1'] }),
    );
    expect(error.message).to.match(/v_rcp_f32[^]*EXCP_EN/);
  });
});
