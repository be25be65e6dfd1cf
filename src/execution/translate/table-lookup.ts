import {
  type Value,
  add,
  and,
  bool,
  constant,
  constantNumber,
  convert,
  equal,
  lessOrEqual,
  low,
  notEqual,
  or,
  rarely,
  select,
  shiftLeft,
  sub,
  u32,
  u64,
} from '../../isa/builder/index.ts';
import type { Transfer } from '../../isa/semantics/memory.ts';
import { Fixed } from '../memory/layout.ts';
import { endOfLds, ldsRoutine, startOfLds } from '../routines/lds.ts';
import { addressOf, fixedPlace, loadIndexed } from '../wasm/inputs.ts';
import type { BlockWriter } from './block-writer.ts';
import { type Progression, isFlat } from './progressions.ts';

const ALL_BITS = 0xffff_ffff;
const MOST_OPERATIONS_FOLLOWED = 6;

/** A u32 has no bit set outside these, so it is no larger than they are. */
function possibleBits(value: Value, depth: number = MOST_OPERATIONS_FOLLOWED): number {
  const known = constantNumber(value);
  if (value.type.carrier !== 'i32' || depth === 0) return ALL_BITS;
  if (known !== undefined) return known >>> 0;
  const bitsOf = (position: number): number => possibleBits(value.operands[position], depth - 1);
  const count = value.operands.length === 2 ? constantNumber(value.operands[1]) : undefined;
  switch (value.operator) {
    case 'bitcast':
      return bitsOf(0);
    case 'and':
      return (bitsOf(0) & bitsOf(1)) >>> 0;
    case 'or':
    case 'xor':
      return (bitsOf(0) | bitsOf(1)) >>> 0;
    case 'shl':
      return count === undefined ? ALL_BITS : (bitsOf(0) << count) >>> 0;
    case 'shr':
      if (count === undefined) return ALL_BITS;
      return value.type.kind === 'signed' ? (bitsOf(0) >> count) >>> 0 : bitsOf(0) >>> count;
    default:
      return ALL_BITS;
  }
}

/**
 * A load from LDS at a masked index, as into a table. One check then covers every address that a lane could have, and
 * the load becomes a part of the loop over the lanes.
 */
export class TableLookup {
  private readonly indexBits: number;
  /** By how much the index is shifted. A compiler keeps even a constant for that in a register. */
  private readonly scale: Progression | undefined;

  /** Takes the address of each lane, what the instruction adds to it, and the u32 limit of `ldsRoutine`. */
  constructor(
    private readonly block: BlockWriter,
    private readonly access: Transfer,
    private readonly address: Value,
    private readonly offset: number,
    private readonly limit: Value,
  ) {
    const [index, scale] = address.operator === 'shl' ? address.operands : [address, constant(u32, 0)];
    this.indexBits = possibleBits(index);
    this.scale = block.registers.spaced.progressions.of(scale);
  }

  /** `load` is right for any address, but quick only where the check passes. This guesses whether it will. */
  get isWorthwhile(): boolean {
    const { isRecorded, routines } = this.block.context;
    const { sizeBytes } = this.access;
    if (isRecorded || sizeBytes > 4 || !this.address.varying || !this.scale) return false;
    const lastAddress = this.indexBits * 2 ** (constantNumber(this.scale.first) ?? Math.log2(sizeBytes));
    const isAligned = ((lastAddress | this.offset) & (sizeBytes - 1)) === 0;
    return isAligned && lastAddress + this.offset + sizeBytes <= routines.services.runningLdsBytes;
  }

  load(): Value {
    const { block, access, address, offset, limit } = this;
    const { code, registers, wave } = block;
    // A register that is first read inside a branch would have no value after it.
    const { exec } = registers;
    const { sizeBytes } = access;
    const [start, end] = code.keepAll([add(low(startOfLds(wave)), offset), endOfLds(wave, limit)], true);
    const overruns = code.keep(constant(bool, 0));
    code.block((done) => {
      code.block((doubtful) => {
        code.keepOrJump(doubtful, this.conditionsToFit(end), []);
        code.jump(done);
      });
      code.assign(overruns, notEqual(this.findOverruns(exec), 0));
    });
    // Whatever a lane holds, a u32 lies within the store.
    const dword = loadIndexed(add(address, start));
    const loaded = sizeBytes === 4 ? dword : and(dword, 256 ** sizeBytes - 1);
    const fits = and(lessOrEqual(sizeBytes, end), lessOrEqual(add(address, offset), sub(end, sizeBytes)));
    return rarely(overruns, select(fits, loaded, 0), loaded);
  }

  private conditionsToFit(end: Value): Value[] {
    const { offset, access } = this;
    const scale = this.scale!;
    const addressBits = shiftLeft(constant(u32, this.indexBits), scale.first);
    return [
      ...scale.conditions,
      ...isFlat(scale),
      equal(and(or(addressBits, offset), access.sizeBytes - 1), 0),
      lessOrEqual(add(convert(u64, addressBits), offset + access.sizeBytes), convert(u64, end)),
    ];
  }

  /** The routine notes the lanes that overrun, and faults for one that is not aligned. Its data is not used. */
  private findOverruns(exec: Value): Value {
    const { block, access, address, offset, limit } = this;
    const { registers, wave } = block;
    const [addresses, discarded] = [Fixed.addresses, Fixed.discarded].map(fixedPlace);
    registers.loop.runRarely(exec, [{ place: addresses, value: address }]);
    block.announce();
    const operands = [wave, exec, addressOf(addresses), constant(u32, offset), limit, addressOf(discarded)];
    return block.callLazily(ldsRoutine(access), operands);
  }
}
