import {
  type Value,
  add,
  and,
  constant,
  convert,
  field,
  less,
  lessOrEqual,
  not,
  or,
  select,
  shiftLeft,
  shiftRight,
  u32,
  u64,
} from '../../isa/builder/index.ts';
import { branchDistanceBytes } from '../../isa/disassemble.ts';
import { type RegisterOperand, type ScalarAluInstruction, ScalarRegister } from '../../isa/instruction.ts';
import { MODE_GPR_INDEXING, MODE_VSKIP } from '../../isa/mode.ts';
import { Fixed, Stop } from '../memory/layout.ts';
import { type Place, addressOf, fixedPlace, load, placeAt } from '../wasm/inputs.ts';
import type { BlockWriter } from './block-writer.ts';
import { fork, join } from './fork-join.ts';
import { setModeBits, writeHardwareRegister } from './hardware-registers.ts';
import { uniformBits } from './operands.ts';

type Writer = (block: BlockWriter, instruction: ScalarAluInstruction) => void;

const MESSAGE_INTERRUPT = 1;
const trapMeanings: Readonly<Record<number, string | undefined>> = {
  2: ', as it does on a failed assert, abort() or __builtin_trap()',
  3: ', as it does on __builtin_debugtrap()',
};

const branchTarget = (block: BlockWriter, instruction: ScalarAluInstruction): number =>
  block.instruction.address + branchDistanceBytes(instruction)!;
const wideSource = (block: BlockWriter, { sources }: ScalarAluInstruction, position: number = 0): Value =>
  uniformBits(block, sources[position], u64);

const branchIf =
  (condition: (block: BlockWriter) => Value): Writer =>
  (block, instruction) =>
    block.branch(condition(block), branchTarget(block, instruction));

const savePc: Writer = (block, { destination }) =>
  block.registers.setScalar(destination!.index, constant(u64, block.nextAddress));
const setPc: Writer = (block, instruction) => block.jump(wideSource(block, instruction));
const end: Writer = (block) => block.stop(Stop.end);
const halt: Writer = (block) => block.fault('Halt', 'The wave halted, and there is no debugger to resume it');
const nothing: Writer = () => {};

/** Past the wave's numbered registers, a source reads s0 and a result is dropped. */
function relativePlace(block: BlockWriter, { index, dwords }: RegisterOperand, otherwise: Value): Place {
  const moved = add(block.registers.m0, index);
  const count = Math.min(block.context.sgprs, ScalarRegister.flatScratch);
  const inRange = and(less(moved, count), lessOrEqual(add(moved, dwords), count));
  block.registers.spill();
  return placeAt(select(inRange, add(block.wave, convert(u64, shiftLeft(moved, 2))), otherwise));
}

const moveFromRelative: Writer = (block, { destination, sources: [source] }) => {
  if (source.kind !== 'sgpr') return block.fault('Illegal instruction', 'Its source is not a register');
  block.registers.setScalar(destination!.index, load(relativePlace(block, source, block.wave), 4 * source.dwords));
};

const moveToRelative: Writer = (block, { destination, sources }) => {
  const value = uniformBits(block, sources[0], destination!.dwords === 2 ? u64 : u32);
  block.code.store(relativePlace(block, destination!, addressOf(fixedPlace(Fixed.discarded))), value);
};

/** M0 holds the index in its low byte, and in bits 15:12 the operands that it applies to. */
const setIndex: Writer = (block, { sources }) => {
  const index = field(uniformBits(block, sources[0], u32), 0, 8);
  block.registers.setScalar(ScalarRegister.m0, or(and(block.registers.m0, ~0xff), index));
};
const setIndexMode: Writer = ({ registers }, { immediate }) =>
  registers.setScalar(ScalarRegister.m0, or(and(registers.m0, ~0xf000), (immediate & 0xf) << 12));

/** The scalar opcodes that steer the wave, or reach beyond the registers that they name. */
export const controlInstructions: Readonly<Record<string, Writer | undefined>> = {
  s_branch: (block, instruction) => block.continueAt(branchTarget(block, instruction)),
  s_cbranch_scc0: branchIf(({ registers }) => not(registers.scc)),
  s_cbranch_scc1: branchIf(({ registers }) => registers.scc),
  s_cbranch_vccz: branchIf(({ registers }) => registers.vccIsZero),
  s_cbranch_vccnz: branchIf(({ registers }) => not(registers.vccIsZero)),
  s_cbranch_execz: branchIf(({ registers }) => registers.execIsZero),
  s_cbranch_execnz: branchIf(({ registers }) => not(registers.execIsZero)),
  // No debugger is attached.
  s_cbranch_cdbgsys: nothing,
  s_cbranch_cdbguser: nothing,
  s_cbranch_cdbgsys_or_user: nothing,
  s_cbranch_cdbgsys_and_user: nothing,
  s_cbranch_i_fork: (block, instruction) =>
    fork(block, uniformBits(block, instruction.destination!, u64), constant(u64, branchTarget(block, instruction))),
  s_cbranch_g_fork: (block, instruction) =>
    fork(block, wideSource(block, instruction), wideSource(block, instruction, 1)),
  s_cbranch_join: (block, { sources }) => join(block, uniformBits(block, sources[0], u32)),

  s_getpc_b64: savePc,
  s_setpc_b64: setPc,
  s_rfe_b64: setPc,
  s_rfe_restore_b64: setPc,
  s_swappc_b64(block, instruction) {
    const target = wideSource(block, instruction);
    savePc(block, instruction);
    block.jump(target);
  },
  s_call_b64(block, instruction) {
    savePc(block, instruction);
    block.continueAt(branchTarget(block, instruction));
  },

  s_endpgm: end,
  s_endpgm_saved: end,
  s_endpgm_ordered_ps_done: end,
  s_setkill: (block, instruction) => (instruction.immediate & 1 ? end : nothing)(block, instruction),
  s_sethalt: (block, instruction) => (instruction.immediate & 1 ? halt : nothing)(block, instruction),
  s_sendmsghalt: halt,
  s_trap: (block, { immediate }) =>
    block.fault('Trap', `The kernel raised trap ${immediate & 0xff}${trapMeanings[immediate & 0xff] ?? ''}`),
  s_sendmsg(block, { immediate }) {
    const message = immediate & 0xf;
    if (message === MESSAGE_INTERRUPT) block.continueAt(block.nextAddress, Stop.interrupt);
    else block.fault('Unsupported instruction', `Message ${message} is not supported: only MSG_INTERRUPT is`);
  },
  s_barrier: (block) => block.continueAt(block.nextAddress, Stop.barrier),
  s_sleep: (block) => block.continueAt(block.nextAddress, Stop.sleep),
  s_setprio(block, { immediate }) {
    block.code.store(block.field('priority'), constant(u32, immediate & 3));
    block.continueAt(block.nextAddress, Stop.priority);
  },
  // These affect time or profiling, and no value.
  s_nop: nothing,
  s_waitcnt: nothing,
  s_wakeup: nothing,
  s_icache_inv: nothing,
  s_incperflevel: nothing,
  s_decperflevel: nothing,
  s_ttracedata: nothing,

  s_getreg_b32: writeHardwareRegister,
  s_setreg_b32: writeHardwareRegister,
  s_setreg_imm32_b32: writeHardwareRegister,
  s_setvskip(block, { sources }) {
    const [bits, position] = sources.map((source) => uniformBits(block, source, u32));
    setModeBits(block, MODE_VSKIP, shiftRight(bits, position), Math.log2(MODE_VSKIP));
  },

  s_movrels_b32: moveFromRelative,
  s_movrels_b64: moveFromRelative,
  s_movreld_b32: moveToRelative,
  s_movreld_b64: moveToRelative,
  s_set_gpr_idx_idx: setIndex,
  s_set_gpr_idx_mode: setIndexMode,
  s_set_gpr_idx_on(block, instruction) {
    setIndex(block, instruction);
    setIndexMode(block, instruction);
    setModeBits(block, MODE_GPR_INDEXING, constant(u32, -1));
  },
  s_set_gpr_idx_off: (block) => setModeBits(block, MODE_GPR_INDEXING, constant(u32, 0)),
};
