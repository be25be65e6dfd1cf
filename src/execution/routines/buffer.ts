// Buffer addressing and range checks: GCN3 manual, sections 8.1.5 and 8.1.7, and the Vega manual's changes to them.
import {
  type Value,
  add,
  and,
  constant,
  convert,
  equal,
  field,
  high,
  isBitSet,
  less,
  lessOrEqual,
  low,
  mul,
  not,
  notEqual,
  or,
  select,
  shiftLeft,
  shiftRight,
  sub,
  u32,
  u64,
  xor,
} from '../../isa/builder/index.ts';
import type { LaneAccess } from '../../isa/semantics/memory.ts';
import type { Target } from '../../isa/target.ts';
import { SCRATCH_REGION_ADDRESS } from '../../protocol/kernel/memory-access.ts';
import { Fixed } from '../memory/layout.ts';
import { addressOf, fixedPlace, placeAt } from '../wasm/inputs.ts';
import { LaneLoop, VECTOR_BYTES } from '../wasm/lane-loop.ts';
import { globalRoutine } from './global.ts';
import { LaneAccessWriter, keyOf } from './lane-access.ts';
import { privateRoutine, scratchBias } from './private.ts';
import type { Routine } from './routines.ts';

/** The fields of a buffer resource, from its two halves. */
export class BufferResource {
  readonly base: Value;
  readonly stride: Value;
  readonly swizzled: Value;
  readonly records: Value;
  /** The fourth dword, with the formats and the swizzle's sizes. */
  readonly settings: Value;

  constructor(lower: Value, upper: Value) {
    this.base = field(lower, 0, 48);
    this.stride = field(high(lower), 16, 14);
    this.swizzled = isBitSet(high(lower), 31);
    this.records = low(upper);
    this.settings = high(upper);
  }
}

export const BufferFlag = { indexed: 1, formatted: 2 } as const;

/**
 * Takes the lanes, the resource's halves, the scalar offset, the instruction's offset, the vectors of indices and
 * offsets, `BufferFlag`s and a size. Leaves addresses in `Fixed.addresses`, and returns the lanes that are in range.
 */
export const bufferAddressRoutine = ({ generation }: Target): Routine => ({
  key: `buffer address ${generation}`,
  write(code, [lanes, lower, upper, scalarOffset, fixedOffset, indices, offsets, flags, sizeBytes]) {
    const loop = new LaneLoop(code);
    const resource = new BufferResource(lower, upper);
    const { swizzled, records, settings } = resource;
    const has = (flag: number): Value => notEqual(and(flags, flag), 0);
    const addsLane = isBitSet(settings, 23);
    // With ADD_TID_ENABLE, an untyped access reads DATA_FORMAT as the stride's high bits.
    const strideHigh = select(and(addsLane, not(has(BufferFlag.formatted))), field(settings, 15, 4), 0);
    const stride = code.keep(or(resource.stride, shiftLeft(strideHigh, 14)));
    const index = add(loop.read(placeAt(indices)), select(addsLane, loop.laneId, 0));
    const offset = add(loop.read(placeAt(offsets)), fixedOffset);

    const elementShift = generation === 8 ? add(field(settings, 19, 2), 1) : constant(u32, 2);
    const indexShift = add(field(settings, 21, 2), 3);
    const below = (value: Value, shift: Value): Value => and(value, sub(shiftLeft(constant(u32, 1), shift), 1));
    const group = add(mul(shiftRight(index, indexShift), stride), sub(offset, below(offset, elementShift)));
    const inGroup = add(shiftLeft(below(index, indexShift), elementShift), below(offset, elementShift));
    const distance = select(swizzled, add(shiftLeft(group, indexShift), inGroup), add(mul(index, stride), offset));
    const address = add(add(resource.base, convert(u64, scalarOffset)), convert(u64, distance));

    const fits = (start: Value, end: Value): Value => and(less(start, end), lessOrEqual(sizeBytes, sub(end, start)));
    const indexed = has(BufferFlag.indexed);
    let inRange: Value;
    if (generation === 8) {
      const inRecord = and(less(index, records), fits(offset, stride));
      const inBytes = and(lessOrEqual(scalarOffset, records), fits(distance, sub(records, scalarOffset)));
      const isHeapStart = and(isBitSet(settings, 26), equal(offset, 0));
      inRange = and(select(and(swizzled, notEqual(stride, 0)), inRecord, inBytes), not(isHeapStart));
    } else {
      const structured = and(indexed, notEqual(stride, 0));
      inRange = select(structured, less(index, records), or(and(addsLane, not(indexed)), fits(offset, records)));
    }
    const writes = [low(address), high(address)].map((value, at) => ({
      place: fixedPlace(Fixed.addresses + at * VECTOR_BYTES),
      value,
    }));
    // Otherwise a DATA_FORMAT of 0 marks a resource that is not bound. Formatted accesses see to that themselves.
    const isBound = or(addsLane, has(BufferFlag.formatted), notEqual(field(settings, 15, 4), 0));
    return loop.run(lanes, writes, [and(inRange, isBound)])[0];
  },
});

/**
 * Takes the wave, the lanes, the instruction's window, then what `bufferAddressRoutine` takes from the resource to the
 * flags, and the access's vectors.
 */
export const bufferRoutine = (access: LaneAccess, target: Target): Routine => ({
  key: `buffer ${target.generation} ${keyOf(access)}`,
  write(code, parameters, routines) {
    const [wave, lanes, , lower, upper, scalarOffset, fixedOffset, , offsets, flags, ...vectors] = parameters;
    const { base, swizzled } = new BufferResource(lower, upper);
    const bias = add(scratchBias(wave, add(base, convert(u64, scalarOffset))), fixedOffset);
    const isScratch = and(swizzled, equal(flags, 0), equal(shiftRight(base, 44), SCRATCH_REGION_ADDRESS / 2 ** 44));
    code.when(
      isScratch,
      () => routines.callRarely(code, privateRoutine(access), [wave, lanes, offsets, bias, ...vectors]),
      () => routines.callRarely(code, checkedRoutine(access, target), parameters),
    );
  },
});

/** Loads and stores are checked a dword at a time, and atomics as a whole. */
const checkedRoutine = (access: LaneAccess, target: Target): Routine => ({
  key: `checked ${target.generation} ${keyOf(access)}`,
  write(code, parameters, routines) {
    const [wave, lanes, window, lower, upper, scalarOffset, fixedOffset, indices, offsets, flags, ...vectors] =
      parameters;
    const loop = new LaneLoop(code);
    const [lows, highs, savedIndices, savedOffsets] = [Fixed.addresses, Fixed.savedAddresses].flatMap((first) =>
      [first, first + VECTOR_BYTES].map((place) => addressOf(fixedPlace(place))),
    );
    const locate = (skipBytes: number, sizeBytes: number, registers: Value[]): Value =>
      routines.call(code, bufferAddressRoutine(target), [
        lanes,
        lower,
        upper,
        scalarOffset,
        add(fixedOffset, skipBytes),
        ...registers,
        flags,
        constant(u32, sizeBytes),
      ]);
    const serve = (part: LaneAccess, inRange: Value, data: Value[]): void => {
      routines.callRarely(code, globalRoutine(part), [wave, inRange, window, constant(u64, 0), lows, highs, ...data]);
      new LaneAccessWriter(code, loop, part, data).returnZeros(xor(lanes, inRange));
    };

    const inRange = locate(0, access.sizeBytes, [indices, offsets]);
    if (access.kind === 'atomic' || access.sizeBytes <= 4) return serve(access, inRange, vectors);
    const { swizzled } = new BufferResource(lower, upper);
    const dwordByDword = (): void => {
      code.copyBytes(savedIndices, indices, constant(u64, VECTOR_BYTES));
      code.copyBytes(savedOffsets, offsets, constant(u64, VECTOR_BYTES));
      for (let skipBytes = 0; skipBytes < access.sizeBytes; skipBytes += 4) {
        const data = add(vectors[0], (skipBytes / 4) * VECTOR_BYTES);
        serve({ kind: access.kind, sizeBytes: 4 }, locate(skipBytes, 4, [savedIndices, savedOffsets]), [data]);
      }
    };
    code.when(or(swizzled, notEqual(inRange, lanes)), dwordByDword, () => serve(access, inRange, vectors));
  },
});
