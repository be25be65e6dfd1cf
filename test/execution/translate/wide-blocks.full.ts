import { expect } from 'chai';
import { createSimulation } from '../../../src/index.ts';
import { modes } from '../../support/simulate.ts';
import { requireTool } from '../../support/tools.ts';
import { assembleKernels } from '../assembly-kernel.ts';

/** More than fit in a block. */
const LENGTH = 288;
const SUMS = 16;

const repeat = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join('\n');

/** `step` works on one of several sums in turn, so no chain is long, and all of a block could share one loop. */
const interleaved = (mode: number, start: string, step: (sum: string, other: string) => string) => `
  v_lshlrev_b32 v0, 2, v0
  global_load_dword v1, v0, s[2:3]
  s_waitcnt 0
  ${repeat(64, (index) => `v_mov_b32 v${32 + index}, v1`)}
  ${repeat(SUMS, (index) => `v_mov_b32 v${2 + index}, ${start}`)}
  s_setreg_imm32_b32 hwreg(HW_REG_MODE), ${mode}
  s_branch 0
  ${repeat(LENGTH, (index) => step(`v${2 + (index % SUMS)}`, `v${32 + (index % 64)}`))}
  ${repeat(SUMS - 1, (index) => `v_max_u32 v2, v2, v${3 + index}`)}
  global_store_dword v0, v2, s[2:3]`;

const [FLUSHING, FLUSHING_UPWARDS] = [0x300, 0x305];
const HALVES_OF_TWO = 0x4000_4000;
const single = (value: number) => new Uint32Array(Float32Array.of(value).buffer)[0];
const fibonacci = Array.from({ length: 5000 }).reduce<number[]>(([a, b]) => [(a + b) >>> 0, (a + 2 * b) >>> 0], [1, 1]);

// Lane 0 is given denormals, which count as zeros and make the loop take its exact form. Each sum takes 18 steps.
const blocks = {
  dots: {
    body: interleaved(FLUSHING, '1.0', (sum, other) => `v_dot2c_f32_f16 ${sum}, ${other}, ${other}`),
    expected: [single(1), single(1 + 18 * 8)],
  },
  // The opcode that takes the most locals. 0x5480 is 72 in f16.
  halves: {
    body: interleaved(FLUSHING_UPWARDS, '0', (sum, other) => `v_pk_fma_f16 ${sum}, ${other}, ${other}, ${sum}`),
    expected: [0, 0x5480_5480],
  },
  scalars: {
    body: `s_mov_b32 s4, 1
      s_mov_b32 s5, 1
      ${repeat(5000, () => 's_add_u32 s4, s4, s5\ns_add_u32 s5, s4, s5')}
      v_lshlrev_b32 v0, 2, v0
      v_mov_b32 v1, s5
      global_store_dword v0, v1, s[2:3]`,
    expected: [fibonacci[1], fibonacci[1]],
  },
};

describe('a long block', function () {
  this.timeout(300_000);

  for (const mode of modes) {
    it(`runs, however much of it is independent, in ${mode} mode`, async function () {
      requireTool(this, 'clang-19');
      const bodies = Object.fromEntries(Object.entries(blocks).map(([name, { body }]) => [name, body]));
      const path = await assembleKernels(bodies, { target: 'gfx942' });
      const simulation = await createSimulation({ config: 'mi300a', mode });
      const host = simulation.createProcess();
      const module = await host.loadModule(path);
      for (const [name, { expected }] of Object.entries(blocks)) {
        const data = host.upload(Uint32Array.of(0x0001_0001, HALVES_OF_TWO));
        host.launch(module.kernel(name), { grid: 2, workgroup: 2, args: [data] });
        expect([...(await data.read())], name).to.deep.equal(expected);
      }
      simulation.close();
    });
  }
});
