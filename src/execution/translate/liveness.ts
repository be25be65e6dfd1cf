import { branchDistanceBytes } from '../../isa/disassemble.ts';
import { scalarOperandsOf } from '../../isa/instruction-traits.ts';
import { type Instruction, type Operand, ScalarRegister } from '../../isa/instruction.ts';
import type { ProgramInstruction } from '../../protocol/kernel/program-instruction.ts';
import type { InstructionCache } from '../program/instruction-cache.ts';

const MOST_INSTRUCTIONS_SEARCHED = 64;

/** These go where the search cannot follow, reach registers by a computed index, or can make later writes be skipped. */
const opaque = /^s_(setpc|swappc|call|rfe|cbranch_[gi]_fork|cbranch_join|movrel|[gs]etreg|setvskip)/;
const readsVcc = /^(s_cbranch_vcc|v_div_fmas)/;

function mentions(operand: Operand | undefined, index: number): boolean {
  if (operand?.kind === 'special') return operand.name === 'vccz' && index === ScalarRegister.vcc;
  return operand?.kind === 'sgpr' && operand.index < index + 2 && operand.index + operand.dwords > index;
}

/** Every operand but the results of the vector ALU counts as read. */
function reads(instruction: Instruction, index: number): boolean {
  if (opaque.test(instruction.mnemonic) || (index === ScalarRegister.vcc && readsVcc.test(instruction.mnemonic)))
    return true;
  const sources = 'sources' in instruction ? instruction.sources : [];
  const operands = 'opSel' in instruction ? sources : [...sources, ...scalarOperandsOf(instruction)];
  return operands.some((operand) => mentions(operand, index));
}

function overwrites(instruction: Instruction, index: number): boolean {
  if (!('opSel' in instruction)) return false;
  const { destination, maskDestination } = instruction;
  return [destination, maskDestination].some((result) => mentions(result, index) && result!.dwords === 2);
}

/**
 * Whether `from`, or an instruction after it, may read a lane mask before the vector ALU next writes it. On gfx8 every
 * addition writes a carry, and gathering one that nothing reads would cost more than the addition.
 */
export function mayRead(instructions: InstructionCache, from: ProgramInstruction, index: number): boolean {
  if (index >= ScalarRegister.flatScratch && index !== ScalarRegister.vcc) return true;
  const reached = new Set<ProgramInstruction>();
  const follow = ({ address, sizeBytes, decoded, control }: ProgramInstruction): void => {
    const distance = branchDistanceBytes(decoded);
    if (distance !== undefined) reached.add(instructions.at(address + distance));
    if (control !== 'end' && decoded.mnemonic !== 's_branch') reached.add(instructions.at(address + sizeBytes));
  };
  if (reads(from.decoded, index)) return true;
  follow(from);
  for (const instruction of reached) {
    if (reached.size > MOST_INSTRUCTIONS_SEARCHED || reads(instruction.decoded, index)) return true;
    if (!overwrites(instruction.decoded, index)) follow(instruction);
  }
  return false;
}
