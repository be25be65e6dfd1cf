import type { Instruction } from '../../isa/instruction.ts';
import type { InstructionTraits } from '../../isa/traits.ts';

/** One instruction of a loaded program. All waves share it, so it can key what a component precomputes. */
export interface ProgramInstruction extends InstructionTraits {
  /** Small, dense and unique in the simulation: an index for a component's own tables. */
  readonly id: number;
  /** The virtual address. */
  readonly address: number;
  /** The address less the code object's base, as `gcnsim disasm` shows it. */
  readonly offset: number;
  /** With its literal, if it has one. */
  readonly sizeBytes: number;
  /** Its mnemonic, operands and modifiers. */
  readonly decoded: Instruction;
}
