import { add, constant, u32, u64 } from '../../isa/builder/index.ts';
import type { FlatInstruction } from '../../isa/instruction.ts';
import { FloatMode } from '../../isa/mode.ts';
import { type LaneAccess, type Transfer, accessInLds, laneAccessOf } from '../../isa/semantics/memory.ts';
import { globalRoutine, regularGlobalRoutine } from '../routines/global.ts';
import { flatScratchBias, privateRoutine } from '../routines/private.ts';
import { VECTOR_BYTES } from '../wasm/lane-loop.ts';
import type { BlockWriter } from './block-writer.ts';
import type { AccessRoutines } from './vector-addresses.ts';
import {
  type Perform,
  vectorAddress,
  writeAddressedTransfer,
  writeLdsTransfer,
  writeTransfer,
} from './vector-transfer.ts';

/** FLAT, GLOBAL and SCRATCH. */
export function writeFlat(block: BlockWriter, instruction: FlatInstruction): void {
  const { encoding, mnemonic, address, lds, offset } = instruction;
  const access = laneAccessOf(mnemonic)!;
  let perform: Perform;
  if (encoding === 'SCRATCH') {
    perform = inScratch(block, instruction, access);
  } else {
    const routines = globalRoutines(block, instruction, access);
    if (access.kind !== 'atomic' && !lds) return writeAddressedTransfer(block, access, address!, instruction, routines);
    perform = (vectors) => routines.any(vectorAddress(block, address), ...vectors);
  }
  if (lds) writeLdsTransfer(block, access as Transfer, offset, perform);
  else writeTransfer(block, access, instruction, perform);
}

function globalRoutines(block: BlockWriter, instruction: FlatInstruction, access: LaneAccess): AccessRoutines {
  const { registers, wave, window, target } = block;
  const { encoding, scalarAddress, offset } = instruction;
  const routine = globalRoutine(
    access,
    encoding === 'FLAT' ? target : undefined,
    accessInLds(access, new FloatMode(block.mode)),
  );
  const base = scalarAddress ? add(registers.scalar(scalarAddress.index, 2), offset) : constant(u64, offset);
  const { exec } = registers;
  return {
    regular: (first, step, data) =>
      block.call(regularGlobalRoutine(access, routine), [wave, window, base, first, step, data]),
    any(lows, ...vectors) {
      const highs = scalarAddress ? vectorAddress(block, undefined) : add(lows, VECTOR_BYTES);
      block.call(routine, [wave, exec, window, base, lows, highs, ...vectors]);
    },
  };
}

function inScratch(
  block: BlockWriter,
  { address, scalarAddress, offset }: FlatInstruction,
  access: LaneAccess,
): Perform {
  const { registers, wave, target } = block;
  return (vectors) => {
    const base = scalarAddress ? add(registers.scalar(scalarAddress.index), offset) : constant(u32, offset);
    const bias = add(base, flatScratchBias(target, wave));
    block.call(privateRoutine(access), [wave, registers.exec, vectorAddress(block, address), bias, ...vectors]);
  };
}
