import { type Value, add, and, constant, u32, u64 } from '../../isa/builder/index.ts';
import type { FlatInstruction } from '../../isa/instruction.ts';
import { FloatMode } from '../../isa/mode.ts';
import {
  type LaneAccess,
  type Transfer,
  accessInLds,
  accessInMemory,
  laneAccessOf,
} from '../../isa/semantics/memory.ts';
import { globalRoutine, locateInWindow, regularGlobalRoutine } from '../routines/global.ts';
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
  if (block.target.generation === 8 && offset !== 0)
    return block.fault('Illegal instruction', `FLAT instructions have no offset on ${block.target.name}`);
  const access = laneAccessOf(mnemonic)!;
  let perform: Perform;
  if (encoding === 'SCRATCH') {
    perform = inScratch(block, instruction, access);
  } else {
    if (access.kind !== 'atomic' && !lds)
      return writeAddressedTransfer(block, access, address!, instruction, globalRoutines(block, instruction, access));
    perform = (vectors, lanes) =>
      globalRoutines(block, instruction, access, lanes).any(vectorAddress(block, address), ...vectors);
  }
  if (!lds) return writeTransfer(block, access, instruction, perform);
  // CDNA3 takes M0[17:2] as a count of dwords (section 10.3), and older targets M0[15:0] as one of bytes.
  const m0Bits = block.target.cdna >= 3 ? 0x3_fffc : 0xffff;
  writeLdsTransfer(block, access as Transfer, add(and(block.registers.m0, m0Bits), offset), perform);
}

function globalRoutines(
  block: BlockWriter,
  instruction: FlatInstruction,
  access: LaneAccess,
  lanes: Value = block.registers.exec,
): AccessRoutines {
  const { registers, wave, window, target } = block;
  const { encoding, scalarAddress } = instruction;
  // FLAT ignores the top bit of the field, which is the sign for GLOBAL (CDNA3 manual, table 53).
  const offset = encoding === 'FLAT' ? instruction.offset & 0xfff : instruction.offset;
  const routine = globalRoutine(
    accessInMemory(access, target),
    encoding === 'FLAT' ? target : undefined,
    accessInLds(access, new FloatMode(block.mode)),
  );
  const base = scalarAddress ? add(registers.scalar(scalarAddress.index, 2), offset) : constant(u64, offset);
  const operandsOf = (lows: Value): Value[] => {
    const highs = scalarAddress ? vectorAddress(block, undefined) : add(lows, VECTOR_BYTES);
    return [wave, lanes, window, base, lows, highs];
  };
  return {
    regular: (first, step, data) =>
      block.call(regularGlobalRoutine(access, routine), [wave, window, base, first, step, data]),
    any: (lows, ...vectors) => block.call(routine, [...operandsOf(lows), ...vectors]),
    anyRarely: (lows, data) => block.callLazily(routine, [...operandsOf(lows), data]),
    locate: (first) => locateInWindow(window, add(base, first)),
    mayBePrivate: encoding === 'FLAT',
  };
}

function inScratch(
  block: BlockWriter,
  { address, scalarAddress, offset }: FlatInstruction,
  access: LaneAccess,
): Perform {
  const { registers, wave, target } = block;
  return (vectors, lanes = registers.exec) => {
    const base = scalarAddress ? add(registers.scalar(scalarAddress.index), offset) : constant(u32, offset);
    const bias = add(base, flatScratchBias(target, wave));
    block.call(privateRoutine(access), [wave, lanes, vectorAddress(block, address), bias, ...vectors]);
  };
}
