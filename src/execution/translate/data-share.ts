import {
  type Value,
  add,
  and,
  bitcast,
  constant,
  countOnes,
  countTrailingZeros,
  field,
  i32,
  low,
  neg,
  notEqual,
  shiftLeft,
  shiftRight,
  u32,
} from '../../isa/builder/index.ts';
import type { DataShareInstruction } from '../../isa/instruction.ts';
import { FloatMode } from '../../isa/mode.ts';
import { type LaneAccess, type Transfer, accessInLds, laneAccessOf } from '../../isa/semantics/memory.ts';
import { Fixed } from '../memory/layout.ts';
import { NO_LDS_LIMIT, ldsRoutine, locateInLds, regularLdsRoutine } from '../routines/lds.ts';
import { transposeRoutine } from '../routines/transpose.ts';
import { type Place, addressOf, fixedPlace, load, placeAfter } from '../wasm/inputs.ts';
import { VECTOR_BYTES, laneIn } from '../wasm/lane-loop.ts';
import type { BlockWriter } from './block-writer.ts';
import { writeLanePermute } from './cross-lane.ts';
import { TableLookup } from './table-lookup.ts';
import { type AccessRoutines, VectorAddresses } from './vector-addresses.ts';
import {
  type Perform,
  finishLoad,
  ldsByLane,
  performAt,
  prepareStore,
  staged,
  writeAddressedTransfer,
  writeTransfer,
} from './vector-transfer.ts';

export function writeDataShare(block: BlockWriter, instruction: DataShareInstruction): void {
  const { mnemonic, opcode, address, destination, data, offset0, offset1 } = instruction;
  const { registers } = block;
  if (mnemonic === 'ds_nop') return;
  const named = laneAccessOf(mnemonic);
  if (!named) return writeLanePermute(block, instruction);
  const access = accessInLds(named, new FloatMode(block.mode));
  const offset = (offset1 << 8) | offset0;
  if (opcode.flags.has('two-offsets')) return writeTwoAccesses(block, instruction, access);
  if (mnemonic.includes('_src2')) return writeBetweenAddresses(block, instruction, access);
  if (mnemonic.includes('_addtid')) {
    const start = add(field(registers.m0, 0, 16), offset);
    return ldsByLane(block, access as Transfer, start, registers.placeOf(destination ?? data[0]));
  }
  if (!address) return writeCounter(block, instruction, access, offset);
  if (access.kind !== 'atomic') {
    if (access.transposedBits) return writeTransposingRead(block, instruction, access, offset);
    if (access.kind === 'load') {
      const lookup = new TableLookup(
        block,
        asOnTarget(block, access),
        registers.vector(address),
        offset,
        limitOf(block),
      );
      if (lookup.isWorthwhile) return finishLoad(block, access, destination!, [lookup.load()]);
    }
    return writeAddressedTransfer(
      block,
      access,
      address,
      { destination, data: data.at(0) },
      ldsRoutines(block, access, offset),
    );
  }
  const perform = performer(block, access, registers.placeOf(address), offset);
  writeTransfer(block, access, { destination, data: data.at(0), second: data.at(1) }, perform);
}

const asOnTarget = <Access extends LaneAccess>({ target }: BlockWriter, access: Access): Access =>
  access.kind !== 'atomic' && target.generation === 8 ? { ...access, aligned: true } : access;

/** GCN3 manual, section 3.7. */
const limitOf = ({ registers, target }: BlockWriter): Value =>
  target.ldsLimitInM0 ? field(registers.m0, 0, 17) : NO_LDS_LIMIT;

function ldsRoutines(block: BlockWriter, named: LaneAccess, offset: number): AccessRoutines {
  const { registers, wave } = block;
  const [access, limit] = [asOnTarget(block, named), limitOf(block)];
  const { exec } = registers;
  const bias = constant(u32, offset);
  return {
    regular: (first, step, data) => block.call(regularLdsRoutine(access), [wave, low(first), step, bias, limit, data]),
    any: (addresses, ...vectors) => block.call(ldsRoutine(access), [wave, exec, addresses, bias, limit, ...vectors]),
    locate: (first, sizeBytes) => locateInLds(access, wave, add(low(first), bias), sizeBytes, limit),
    mayBePrivate: false,
  };
}

function performer(block: BlockWriter, access: LaneAccess, addresses: Place, offset: number): Perform {
  return (vectors) => ldsRoutines(block, access, offset).any(addressOf(addresses), ...vectors);
}

/** `ds_read2`, `ds_write2` and `ds_wrxchg2`. */
function writeTwoAccesses(block: BlockWriter, instruction: DataShareInstruction, access: LaneAccess): void {
  const { registers } = block;
  const { mnemonic, address, destination, data, offset0, offset1 } = instruction;
  const dwords = access.sizeBytes / 4;
  const unitBytes = access.sizeBytes * (mnemonic.includes('st64') ? 64 : 1);
  // Equal offsets name one address, which takes the first operand (Vega manual, section 10.3.3).
  const once = access.kind !== 'load' && offset0 === offset1;
  const offsets = (once ? [offset0] : [offset0, offset1]).map((offset) => offset * unitBytes);
  if (access.kind !== 'atomic') {
    const routines = offsets.map((offset) => ldsRoutines(block, access, offset));
    const addresses = new VectorAddresses(block, address!, destination?.dwords ?? 0);
    if (destination)
      return finishLoad(
        block,
        access,
        destination,
        routines.flatMap((each) => addresses.load(access, each)),
      );
    const places = prepareStore(block, access, data);
    return routines.forEach((each, which) => addresses.store(places[which], each));
  }
  for (const [which, offset] of offsets.entries()) {
    const source = registers.placeOf(data[which]);
    const places = [placeAfter(staged, which * dwords * VECTOR_BYTES), source, source];
    performAt(block, places, performer(block, access, registers.placeOf(address!), offset));
  }
  for (let dword = 0; dword < destination!.dwords; dword++) {
    const result = placeAfter(staged, (once ? dword % dwords : dword) * VECTOR_BYTES);
    registers.setVector(destination!, dword, registers.loop.read(result));
  }
}

/** Each lane reads at its own address, and the lanes then exchange elements (CDNA4 manual, section 11.4). */
function writeTransposingRead(
  block: BlockWriter,
  { mnemonic, address, destination }: DataShareInstruction,
  access: Transfer,
  offset: number,
): void {
  const { code, registers } = block;
  const isActive = notEqual(registers.exec, 0);
  block.faultWhen(
    and(isActive, notEqual(registers.exec, -1)),
    'Illegal instruction',
    `${mnemonic} needs all 64 lanes to be on in EXEC`,
  );
  performAt(block, [staged], performer(block, access, registers.placeOf(address!), offset));
  const vectors = [staged, registers.placeOf(destination!)].map(addressOf);
  code.when(isActive, () => block.call(transposeRoutine(access.sizeBytes, access.transposedBits!), vectors));
}

/** The `_src2` opcodes take their data from a second address, a signed count of dwords from the first. */
function writeBetweenAddresses(block: BlockWriter, instruction: DataShareInstruction, access: LaneAccess): void {
  const { registers } = block;
  const { address, offset0, offset1 } = instruction;
  const register = registers.vector(address!);
  const inRegister = offset1 >= 0x80;
  const first = inRegister ? field(register, 0, 17) : register;
  const distance: Value | number = inRegister
    ? shiftLeft(shiftRight(bitcast(i32, register), 17), 2)
    : (((offset1 << 8) | offset0) << 17) >> 15;
  const [firsts, seconds] = [0, VECTOR_BYTES].map((skip) => fixedPlace(Fixed.addresses + skip));
  registers.setVectorAt(firsts, first);
  registers.setVectorAt(seconds, add(first, distance));
  performAt(block, [staged], performer(block, { kind: 'load', sizeBytes: access.sizeBytes }, seconds, 0));
  const places = access.kind === 'atomic' ? [fixedPlace(Fixed.discarded), staged, staged] : [staged];
  performAt(block, places, performer(block, access, firsts, 0));
}

/** `ds_append` and `ds_consume` move one counter by the number of active lanes, and give all of them its old value. */
function writeCounter(
  block: BlockWriter,
  { destination }: DataShareInstruction,
  access: LaneAccess,
  offset: number,
): void {
  const { code, registers, wave } = block;
  const { exec, m0 } = registers;
  registers.setVectorAt(staged, low(countOnes(exec)));
  performAt(block, [fixedPlace(Fixed.zeros), staged], ([zeros, count]) => {
    const address = add(field(m0, 0, block.target.ldsAddressBits), offset);
    block.call(ldsRoutine(access), [wave, and(exec, neg(exec)), zeros, address, NO_LDS_LIMIT, count, count, count]);
  });
  registers.setVector(destination!, 0, code.keep(load(laneIn(staged, low(countTrailingZeros(exec))))));
}
