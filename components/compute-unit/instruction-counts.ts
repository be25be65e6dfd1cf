import type { ExecutionUnit, Instruction, Operand, ProgramInstruction } from 'gcnsim/component';
import { instructionKinds, kindOf } from './instruction-kinds.ts';
import { type Counts, Tally } from './tally.ts';

/** In the order in which a tally counts them. */
const units: readonly ExecutionUnit[] = [
  'vector',
  'scalar',
  'branch',
  'vector-memory',
  'lds',
  'internal',
  'scalar-memory',
];

export function countsOf(instructions: readonly ProgramInstruction[]): Counts {
  const amounts = new Map<number, number>();
  const add = (place: number, amount: number): void => {
    if (amount > 0) amounts.set(place, (amounts.get(place) ?? 0) + amount);
  };
  for (const instruction of instructions) {
    const kind = kindOf(instruction);
    const { sgprReads, sgprWrites } = sgprsOf(instruction);
    add(kind ? Tally.firstKind + instructionKinds.indexOf(kind) : Tally.firstUnit + units.indexOf(instruction.unit), 1);
    add(Tally.vgprReads, instruction.vgprsRead.length);
    add(Tally.vgprWrites, instruction.vgprsWritten.length);
    add(Tally.sgprReads, sgprReads);
    add(Tally.sgprWrites, sgprWrites);
  }
  return [...amounts].flat();
}

export function sgprsOf({ decoded, memory }: ProgramInstruction): { sgprReads: number; sgprWrites: number } {
  const [read, written] = scalarOperands(decoded, memory === 'store');
  return { sgprReads: countSgprs(read), sgprWrites: countSgprs(written) };
}

type Operands = readonly (Operand | undefined)[];

function scalarOperands(instruction: Instruction, stores: boolean): [read: Operands, written: Operands] {
  if ('maskDestination' in instruction) {
    return [instruction.sources, [instruction.destination, instruction.maskDestination]];
  }
  if ('sources' in instruction) {
    const { sources, destination, mnemonic } = instruction;
    return /^s_(cmpk|setreg)/.test(mnemonic) ? [[...sources, destination], []] : [sources, [destination]];
  }
  switch (instruction.encoding) {
    case 'SMEM': {
      const { base, offsetRegister, data } = instruction;
      return stores ? [[base, offsetRegister, data], []] : [[base, offsetRegister], [data]];
    }
    case 'MUBUF':
    case 'MTBUF':
      return [[instruction.resource, instruction.scalarOffset], []];
    case 'GLOBAL':
    case 'SCRATCH':
      return [[instruction.scalarAddress], []];
    default:
      return [[], []];
  }
}

function countSgprs(operands: Operands): number {
  return operands.reduce((sum, operand) => sum + (operand?.kind === 'sgpr' ? operand.dwords : 0), 0);
}
