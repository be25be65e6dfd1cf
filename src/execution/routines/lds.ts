import {
  type Value,
  add,
  and,
  mul,
  constant,
  convert,
  equal,
  lessOrEqual,
  low,
  min,
  notEqual,
  or,
  sub,
  u32,
  u64,
} from '../../isa/builder/index.ts';
import type { LaneAccess } from '../../isa/semantics/memory.ts';
import { WaveField } from '../memory/layout.ts';
import { load, placeAt } from '../wasm/inputs.ts';
import { LaneLoop, laneIn } from '../wasm/lane-loop.ts';
import { LaneAccessWriter, andAligned, keyOf, misalignmentOf } from './lane-access.ts';
import { recordPart, recordRegularPart } from './recording.ts';
import { LAST_LANE, areRegular, firstStep, writeRegularAddresses } from './regular-lanes.ts';
import type { Location, Routine } from './routines.ts';

export const NO_LDS_LIMIT = constant(u32, -1);

export const startOfLds = (wave: Value): Value => convert(u64, load(placeAt(wave, WaveField.ldsStore)));
export const endOfLds = (wave: Value, limit: Value): Value => min(limit, load(placeAt(wave, WaveField.ldsBytes)));

/** For some bytes in a row from a u32 address. */
export function locateInLds(
  access: LaneAccess,
  wave: Value,
  address: Value,
  sizeBytes: number,
  limit: Value,
): Location {
  const offset = convert(u64, address);
  const fits = lessOrEqual(add(offset, sizeBytes), convert(u64, endOfLds(wave, limit)));
  const misalignment = misalignmentOf(access, address);
  return { conditions: misalignment ? [fits, equal(misalignment, 0)] : [fits], place: add(startOfLds(wave), offset) };
}

/**
 * Takes the wave, the lanes, a vector of addresses, a u32 to add to each, a u32 limit, and the access's vectors.
 * Past the limit or the work-group's allocation, reads give 0 and writes are dropped, and the executor notes it.
 * Returns the lanes that went there.
 */
export const ldsRoutine = (access: LaneAccess): Routine => ({
  key: `lds ${keyOf(access)}`,
  write(code, [wave, lanes, addresses, bias, limit, ...vectors], { services }) {
    const loop = new LaneLoop(code);
    const writer = new LaneAccessWriter(code, loop, access, vectors);
    const sizeBytes = constant(u32, access.sizeBytes);
    const end = code.keep(endOfLds(wave, limit));
    const inRange = (offset: Value): Value => lessOrEqual(offset, sub(end, sizeBytes));
    const missed = code.keep(lanes);
    code.usually(lessOrEqual(sizeBytes, end), () => {
      recordPart(code, 'lds', sizeBytes, lanes, (lane) => {
        const offset = code.keep(add(load(laneIn(placeAt(addresses), lane)), bias));
        return { address: convert(u64, offset), counts: inRange(offset) };
      });
      const base = code.keep(startOfLds(wave));
      const [first, step] = code.keepAll([add(load(placeAt(addresses)), bias), firstStep(addresses)], true);
      const reaches = (offset: Value): Value => andAligned(inRange(offset), access, offset);
      const allowed = and(writer.suits(step), reaches(first), inRange(add(first, mul(step, LAST_LANE))));
      const offsets = add(loop.read(placeAt(addresses)), bias);
      const last = code.keep(sub(end, sizeBytes));
      const reach = { base, offsets, last, flaws: misalignmentOf(access, offsets), dwordStride: 4, isOnChip: true };
      code.when(
        areRegular(code, { lanes, lows: addresses, step, allowed }),
        () => {
          writer.serveRegular(code.keep(add(base, convert(u64, first))), step);
          code.assign(missed, 0);
        },
        () => code.assign(missed, writer.serve(lanes, reach)),
      );
    });
    code.seldom(notEqual(missed, 0), () => {
      code.call(services.missLds, [missed, low(addresses), bias, sizeBytes, end]);
      writer.returnZeros(missed);
    });
    return missed;
  },
});

/**
 * For a load or a store by all lanes. Takes the wave, the u32 address of lane 0, a step from each lane to the next, and
 * then what `ldsRoutine` takes from the u32 to add. Returns where the data is.
 */
export const regularLdsRoutine = (access: LaneAccess): Routine => ({
  key: `regular lds ${keyOf(access)}`,
  write(code, [wave, first, step, bias, limit, vectors], routines) {
    const loop = new LaneLoop(code);
    const sizeBytes = constant(u32, access.sizeBytes);
    const offset = code.keep(convert(u64, add(first, bias)));
    const data = code.keep(vectors);
    const spanEnd = add(offset, convert(u64, add(mul(step, LAST_LANE), sizeBytes)));
    code.usually(
      andAligned(lessOrEqual(spanEnd, convert(u64, endOfLds(wave, limit))), access, or(low(offset), step)),
      () => {
        recordRegularPart(code, 'lds', sizeBytes, offset, step);
        new LaneAccessWriter(code, loop, access, [vectors]).serveInSteps(
          code.keep(add(startOfLds(wave), offset)),
          step,
          data,
        );
      },
      () => {
        const [addresses] = writeRegularAddresses(loop, convert(u64, first), step);
        routines.callRarely(code, ldsRoutine(access), [wave, constant(u64, -1), addresses, bias, limit, vectors]);
      },
    );
    return data;
  },
});
