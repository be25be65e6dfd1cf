import { expect } from 'chai';
import { configFor, createSimulation, type Mode } from '../../../src/index.ts';
import { formatSummary } from '../../../src/jobs/summary/summary.ts';
import { modes } from '../../support/simulate.ts';
import { requireTool } from '../../support/tools.ts';
import { assembleKernels } from '../assembly-kernel.ts';

/** Lane n is at byte 16n, so the upper 32 lanes are past one granule of 512 bytes. */
const everyForm = `v_lshlrev_b32 v2, 4, v0
  v_lshlrev_b32 v0, 2, v0
  s_mov_b64 s[4:5], src_shared_base
  v_mov_b32 v3, s5
  v_mov_b32 v1, 3
  ds_write_b32 v2, v1
  ds_add_u32 v2, v1
  flat_atomic_add v[2:3], v1
  flat_load_dword v4, v[2:3]
  s_mov_b32 m0, 384
  s_waitcnt 0
  global_load_lds_dword v0, s[2:3]
  s_waitcnt 0
  global_store_dword v0, v4, s[2:3]`;

async function run(path: string, mode: Mode, dynamicLdsBytes: number) {
  const simulation = await createSimulation({ config: await configFor(path), mode });
  const host = simulation.createProcess();
  const kernel = (await host.loadModule(path)).kernel('stray');
  const data = host.allocate('u32', 64);
  for (const _ of [1, 2]) host.launch(kernel, { grid: 64, workgroup: 64, dynamicLdsBytes, args: [data] });
  const values = [...(await data.read())];
  const report = simulation.report();
  simulation.close();
  return { values, overruns: report.ldsOverruns, summary: formatSummary(report, []) };
}

describe("an access past the work-group's LDS", () => {
  let path: string;
  before(async function () {
    requireTool(this, 'clang-19');
    path = await assembleKernels({ stray: everyForm }, { target: 'gfx942' });
  });

  for (const mode of modes) {
    it(`reads 0 beyond the last granule, and is named with its kernel and instruction, in ${mode} mode`, async () => {
      const { values, overruns, summary } = await run(path, mode, 4);
      expect(values).to.deep.equal(Array.from({ length: 64 }, (_, lane) => (lane < 32 ? 9 : 0)));
      const mnemonics = overruns!.map(({ instruction }) => instruction.split(' ')[0]);
      expect(mnemonics).to.deep.equal([
        'ds_write_b32',
        'ds_add_u32',
        'flat_atomic_add',
        'flat_load_dword',
        'global_load_lds_dword',
      ]);
      for (const overrun of overruns!)
        expect(overrun).to.include({ kernel: 'stray', accesses: 64, lane: 32, address: 512, allocatedBytes: 512 });
      expect(summary).to.match(
        /LDS access out of range[^]*stray at 0x\w+ \(ds_write_b32 v2, v1\): 64 accesses beyond the 512 bytes/,
      );
    });
  }

  it('is named when the launch gave no LDS at all', async () => {
    const { values, overruns, summary } = await run(path, 'functional', 0);
    expect(new Set(values)).to.deep.equal(new Set([0]));
    expect(overruns![0]).to.include({ accesses: 128, lane: 0, address: 0, allocatedBytes: 0 });
    expect(summary).to.contain('dynamicLds');
  });

  it('is not spoken of when every lane is in range', async () => {
    const { values, overruns, summary } = await run(path, 'functional', 1024);
    expect(new Set(values)).to.deep.equal(new Set([9]));
    expect(overruns).to.equal(undefined);
    expect(summary).not.to.contain('WARNING');
  });

  it('is put down to M0 where that is the limit, on gfx803', async () => {
    const limited = await assembleKernels(
      { stray: 's_mov_b32 m0, 8\nv_lshlrev_b32 v0, 2, v0\nds_read_b32 v1, v0' },
      { target: 'gfx803' },
    );
    const { summary } = await run(limited, 'functional', 512);
    expect(summary).to.contain('124 accesses beyond the 8 bytes that M0 allows, the first at 0x8');
  });
});
