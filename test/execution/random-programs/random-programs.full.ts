import { expect } from 'chai';
import { configFor, createSimulation } from '../../../src/index.ts';
import { targets, type Target } from '../../../src/isa/target.ts';
import { Sampler } from '../../conformance/numbers/samples.ts';
import { compileText } from '../../support/compile.ts';
import { modes } from '../../support/simulate.ts';
import { exhaustive, requireTool } from '../../support/tools.ts';
import { DATA_ADDRESS, DATA_BYTES, INPUTS, StepMaker, VGPRS, type Wave } from './steps.ts';

const PROGRAMS = exhaustive ? 600 : 25;
const STEPS = 24;
const RUNS = 6;
/** The buffer holds the data, then a row for each register, then the inputs. */
const INPUTS_OFFSET = DATA_BYTES + VGPRS * 256;

/** Only some registers are stored at the end, so that the others die. */
function makeProgram(target: Target, index: number) {
  const sampler = new Sampler(`program ${target.name} ${index}`);
  const steps = new StepMaker(target, sampler).steps(STEPS);
  const stored = Array.from({ length: VGPRS }, (_, register) => register).filter(() => sampler.oneIn(2));
  const store = (register: number) => `v_or_b32 v10, ${(DATA_ADDRESS + DATA_BYTES + register * 256) % 2 ** 32}, v8
    flat_store_dword v[10:11], v${register}`;
  const source = `.text
    .globl program${index}
    .p2align 8
    .type program${index},@function
    program${index}:
      s_mov_b32 s0, ${DATA_ADDRESS % 2 ** 32}
      s_mov_b32 s1, ${Math.floor(DATA_ADDRESS / 2 ** 32)}
      s_mov_b32 m0, -1
      s_load_dwordx8 s[8:15], s[0:1], ${INPUTS_OFFSET}
      s_waitcnt 0
      ${steps.code}
      s_mov_b64 exec, -1
      v_mbcnt_lo_u32_b32 v8, -1, 0
      v_mbcnt_hi_u32_b32 v8, -1, v8
      v_lshlrev_b32 v8, 2, v8
      v_mov_b32 v11, ${Math.ceil(DATA_ADDRESS / 2 ** 32)}
      ${stored.map(store).join('\n')}
      s_endpgm
    .rodata
    .p2align 6
    .amdhsa_kernel program${index}
      .amdhsa_group_segment_fixed_size ${DATA_BYTES}
      .amdhsa_next_free_sgpr 20
      .amdhsa_next_free_vgpr 12
      ${target.accumulationRegisters ? '.amdhsa_accum_offset 12' : ''}
    .end_amdhsa_kernel`;
  return { sampler, steps, stored, source };
}

/** Near the values at which a row of evenly spaced numbers wraps, carries or changes sign. */
const drawInput = ({ pick, below }: Sampler) =>
  pick([0, 0, 2 ** 31, 2 ** 24, 2 ** below(32)]) + pick([0, -1, below(8), below(256) - 128]);

function makeRun({ sampler, steps, stored }: ReturnType<typeof makeProgram>) {
  const lanes = sampler.oneIn(5) ? 1 + sampler.below(63) : 64;
  const inputs = Uint32Array.from({ length: INPUTS }, () => drawInput(sampler));
  const before = Uint32Array.from({ length: INPUTS_OFFSET / 4 + INPUTS }, (_, index) => Math.imul(index, 0x9e37_79b1));
  before.set(inputs, INPUTS_OFFSET / 4);
  const after = before.slice();
  const exec = Array.from({ length: 64 }, (_, lane) => lane < lanes);
  const v = Array.from({ length: VGPRS }, () => new Uint32Array(64));
  v[0].set(exec.map((on, lane) => (on ? lane : 0)));
  const [global, lds] = [Buffer.from(after.buffer), Buffer.alloc(DATA_BYTES)];
  steps.apply({ v, inputs, global, lds, exec, vcc: exec.map(() => false) } satisfies Wave);
  for (const register of stored) after.set(v[register], DATA_BYTES / 4 + 64 * register);
  return { lanes, before, after };
}

// The translator follows evenly spaced values in scalars, drops results that nothing reads, leaves loaded data where it
// lies, and zeroes only the registers that are read unwritten. Each wave here gets those that the one before has left.
describe('random programs that form addresses', function () {
  this.timeout(600_000);

  for (const target of [targets.gfx803, targets.gfx942]) {
    for (const mode of modes) {
      it(`give what a model of each lane gives, on ${target.name} in ${mode} mode`, async function () {
        requireTool(this, 'clang-19');
        const programs = Array.from({ length: PROGRAMS }, (_, index) => makeProgram(target, index));
        const path = await compileText(programs.map(({ source }) => source).join('\n'), '.s', { target: target.name });
        const simulation = await createSimulation({ config: await configFor(path), mode, set: { 'cu.count': 8 } });
        const host = simulation.createProcess();
        const module = await host.loadModule(path);
        const buffer = host.allocate('u32', INPUTS_OFFSET / 4 + INPUTS, { address: DATA_ADDRESS });
        for (const [index, program] of programs.entries()) {
          for (let run = 0; run < RUNS; run++) {
            const { lanes, before, after } = makeRun(program);
            await buffer.write(before);
            host.launch(module.kernel(`program${index}`), { grid: lanes, workgroup: lanes });
            const wrong = (await buffer.read()).findIndex((dword, at) => dword !== after[at]);
            expect(wrong, `the first wrong dword in run ${run} of\n${program.steps.code}\n`).to.equal(-1);
          }
        }
        simulation.close();
      });
    }
  }
});
