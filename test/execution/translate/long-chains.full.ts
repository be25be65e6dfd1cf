import { expect } from 'chai';
import { createSimulation } from '../../../src/index.ts';
import { compileText } from '../../support/compile.ts';
import { modes } from '../../support/simulate.ts';
import { requireTool } from '../../support/tools.ts';

/** More than fit in a block. */
const LENGTH = 300;

/** Each takes its own result. Between them they have the deepest expressions, and every way to pass a value on. */
const steps = [
  'v_pk_fma_f16 %0, %0, %0, %0',
  'v_fma_f16 %0, %0, %0, %0 mul:2',
  'v_fma_mix_f32 %0, %0, %0, %0 op_sel_hi:[1,0,1]',
  'v_dot2_f32_f16 %0, %0, %0, %0',
  'v_dot8_i32_i4 %0, %0, %0, %0 clamp',
  'v_fma_f32 %0, %0, %0, %0',
  'v_div_fixup_f32 %0, %0, %0, %0',
  'v_div_scale_f32 %0, vcc, %0, %0, %0\\n v_div_fmas_f32 %0, %0, %0, %0',
  'v_sin_f32 %0, %0',
  'v_med3_f32 %0, %0, 1.0, %0',
  'v_cvt_pkrtz_f16_f32 %0, %0, %0',
  'v_perm_b32 %0, %0, %0, %0',
  'v_msad_u8 %0, %0, 33, %0',
  'v_add_u32 %0, 3, %0',
  'v_addc_co_u32 %0, vcc, 1, 2, vcc',
  'v_fma_f64 %1, %1, %1, %1',
  'v_div_fixup_f64 %1, %1, %1, %1',
  'v_ldexp_f64 %1, %1, 1',
  'v_mad_u64_u32 %1, vcc, %0, 5, %1',
];

// The first lanes hold denormals, infinities and NaNs, which take the exact forms.
const inputs = Uint32Array.from({ length: 64 }, (_, lane) =>
  lane < 4 ? [1, 0x7f80_0000, 0x7ff8_7e00, 0x8000_8001][lane] : Math.imul(lane, 0x9e37_79b1),
);

const kernel = (name: string, code: string) => `
  kernel void ${name}(global uint *data) {
    uint lane = __builtin_amdgcn_workitem_id_x(), narrow = data[lane];
    ulong wide = narrow * 0x100000001ul;
    __asm volatile("s_mov_b64 vcc, 5\\n ${code}" : "+v"(narrow), "+v"(wide) : : "vcc");
    data[lane] = narrow ^ (uint)wide ^ (uint)(wide >> 31);
  }`;

const source = steps
  .flatMap((step, index) => [
    kernel(`chained${index}`, `.rept ${LENGTH}\\n ${step}\\n .endr`),
    kernel(`apart${index}`, `.rept ${LENGTH}\\n ${step}\\n s_branch 0\\n .endr`),
  ])
  .join('');

// The opcode suites check each instruction alone against a reference.
describe('a long chain of dependent instructions', function () {
  this.timeout(300_000);

  for (const mode of modes) {
    it(`gives what it gives with a branch after each, in ${mode} mode`, async function () {
      requireTool(this, 'clang-19');
      const path = await compileText(source, '.cl', { target: 'gfx906' });
      const simulation = await createSimulation({ config: 'mi50', mode, set: { 'cu.count': 1 } });
      const host = simulation.createProcess();
      const module = await host.loadModule(path);
      const data = host.allocate('u32', inputs.length);
      const resultOf = async (name: string) => {
        await data.write(inputs);
        host.launch(module.kernel(name), { grid: 64, workgroup: 64, args: [data] });
        return data.read();
      };
      for (const [index, step] of steps.entries()) {
        expect(await resultOf(`chained${index}`), step).to.deep.equal(await resultOf(`apart${index}`));
      }
      simulation.close();
    });
  }
});
