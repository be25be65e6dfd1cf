import { expect } from 'chai';
import { start } from '../../support/simulate.ts';
import { requireTool } from '../../support/tools.ts';
import { assembleKernels } from '../assembly-kernel.ts';

/** Entry n of the table is 1000 + n. The buffer gives each lane its scale, and lane n looks up index 4n + 1. */
const lookUp = `v_lshlrev_b32 v1, 2, v0
  global_load_dword v2, v1, s[2:3]
  v_lshlrev_b32 v3, 4, v0
  v_add_u32 v4, 1000, v1
  v_add_u32 v5, 1001, v1
  v_add_u32 v6, 1002, v1
  v_add_u32 v7, 1003, v1
  ds_write_b128 v3, v[4:7]
  s_waitcnt 0
  SET_SCALE
  v_add_u32 v8, 0x4501, v1
  s_branch 1f
  1:
  v_lshlrev_b32_sdwa v9, v2, v8 src1_sel:BYTE_0
  ds_read_b32 v10, v9
  ds_write_b128 v3, v[0:3]
  s_waitcnt 0
  global_store_dword v1, v10, s[2:3]`;

const kernels = {
  shared_scale: lookUp.replace('SET_SCALE', 'v_readfirstlane_b32 s4, v2\n v_mov_b32 v2, s4'),
  own_scales: lookUp.replace('SET_SCALE', ''),
};
const lanes = [...Array(64).keys()];

describe('a load from LDS at a masked index', () => {
  let path: string;
  before(async function () {
    requireTool(this, 'clang-19');
    path = await assembleKernels(kernels, { target: 'gfx942' });
  });

  const cases: [string, keyof typeof kernels, (lane: number) => number, number][] = [
    ['whose every value fits', 'shared_scale', () => 2, 1024],
    ['in a launch with less LDS than the first had', 'shared_scale', () => 2, 512],
    ['that is scaled past the table', 'shared_scale', () => 3, 1024],
    ['that each lane scales in its own way', 'own_scales', (lane) => (lane < 16 ? 3 : 2), 1024],
    ['that one lane scales past the table', 'own_scales', (lane) => (lane === 40 ? 30 : 2), 1024],
  ];
  for (const [name, kernel, scaleOf, dynamicLdsBytes] of cases) {
    it(`reads before a later store, and notes each overrun, for an index ${name}`, async () => {
      const { host, simulation } = await start({ config: 'mi300a', mode: 'functional' });
      const module = await host.loadModule(path);
      const launch = async (scales: number[], ldsBytes: number) => {
        const data = host.upload(Uint32Array.from(scales));
        host.launch(module.kernel(kernel), { grid: 64, workgroup: 64, dynamicLdsBytes: ldsBytes, args: [data] });
        return [...(await data.read())];
      };
      await launch(Array(64).fill(2), 1024);
      const addresses = lanes.map((lane) => ((4 * lane + 1) << scaleOf(lane)) >>> 0);
      const expected = addresses.map((address) => (address < dynamicLdsBytes ? 1000 + address / 4 : 0));
      expect(await launch(lanes.map(scaleOf), dynamicLdsBytes)).to.deep.equal(expected);
      const overrun = simulation.report().ldsOverruns?.find(({ instruction }) => instruction.startsWith('ds_read'));
      expect(overrun?.accesses ?? 0).to.equal(expected.filter((value) => value === 0).length);
    });
  }
});
