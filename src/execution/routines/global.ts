import {
  type Value,
  add,
  and,
  constant,
  convert,
  countTrailingZeros,
  equal,
  f64,
  high,
  join,
  less,
  lessOrEqual,
  low,
  min,
  mul,
  not,
  notEqual,
  or,
  sub,
  u32,
  u64,
  xor,
} from '../../isa/builder/index.ts';
import type { LaneAccess } from '../../isa/semantics/memory.ts';
import type { Target } from '../../isa/target.ts';
import { PRIVATE_APERTURE_ADDRESS, SHARED_APERTURE_ADDRESS } from '../../protocol/kernel/memory-access.ts';
import { WindowField } from '../memory/layout.ts';
import type { MemoryServices } from '../memory/memory-services.ts';
import type { FunctionWriter } from '../wasm/function-writer.ts';
import { load, placeAt } from '../wasm/inputs.ts';
import { LaneLoop, laneIn } from '../wasm/lane-loop.ts';
import { LaneAccessWriter, keyOf, misalignmentOf } from './lane-access.ts';
import { NO_LDS_LIMIT, ldsRoutine } from './lds.ts';
import { flatScratchBias, privateRoutine } from './private.ts';
import { recordPart, recordRegularPart } from './recording.ts';
import { LAST_LANE, areRegular, firstStep, writeRegularAddresses } from './regular-lanes.ts';
import type { Location, Routine } from './routines.ts';

const SHARED_HIGH = SHARED_APERTURE_ADDRESS / 2 ** 32;
const PRIVATE_HIGH = PRIVATE_APERTURE_ADDRESS / 2 ** 32;

const windowField = (window: Value, field: number): Value => load(placeAt(window, field), 8);

const inStore = (window: Value, address: Value): Value =>
  add(windowField(window, WindowField.storeOffset), sub(address, windowField(window, WindowField.address)));

function holds(window: Value, address: Value, sizeBytes: Value): Value {
  const offset = sub(address, windowField(window, WindowField.address));
  const end = windowField(window, WindowField.sizeBytes);
  return and(less(offset, end), lessOrEqual(add(offset, convert(u64, sizeBytes)), end));
}

/** For at most a vector's bytes from a u64 address. It fails that close to the window's end. */
export function locateInWindow(window: Value, address: Value): Location {
  const offset = sub(address, windowField(window, WindowField.address));
  return {
    conditions: [less(offset, windowField(window, WindowField.vectorStarts))],
    place: add(windowField(window, WindowField.storeOffset), offset),
  };
}

/** An atomic whose u64 address is not a multiple of its size is a memory violation (section 3.11 of each manual). */
export function requireAligned(
  code: FunctionWriter,
  services: MemoryServices,
  address: Value,
  sizeBytes: number,
  lane?: Value,
): void {
  const operands = [low(address), high(address), constant(u32, sizeBytes), ...(lane ? [lane] : [])];
  code.seldom(notEqual(and(low(address), sizeBytes - 1), 0), () =>
    code.call(services.refuseMisalignedAtomic, operands),
  );
}

/**
 * Takes the wave, the lanes, the instruction's window, a u64 base, the vectors of the low and high dwords to add to it,
 * and the access's vectors. With `flatOn`, addresses in the apertures reach the private segment, and LDS, where
 * a float atomic may follow other rules.
 */
export const globalRoutine = (access: LaneAccess, flatOn?: Target, inLds: LaneAccess = access): Routine => ({
  key: `${flatOn?.flatScratch ?? 'global'} ${keyOf(access)} ${keyOf(inLds)}`,
  write(code, [wave, allLanes, window, base, lows, highs, ...vectors], routines) {
    const loop = new LaneLoop(code);
    const sizeBytes = constant(u32, access.sizeBytes);
    const highIn = (lane: Value): Value => load(laneIn(placeAt(highs), lane));
    const addressIn = (lane: Value): Value => add(base, join(load(laneIn(placeAt(lows), lane)), highIn(lane)));
    recordPart(code, 'global', sizeBytes, allLanes, (lane) => {
      const address = code.keep(addressIn(lane));
      return { address, counts: flatOn && less(address, SHARED_APERTURE_ADDRESS) };
    });

    const lanes = code.keep(allLanes);
    const writer = new LaneAccessWriter(code, loop, access, vectors);
    // Serves the part of the window in which the high dword is that of `lane`, whose `address` the window holds.
    const serveAnyLanes = (lane: Value, address: Value): void => {
      const [ownLow, ownOffset] = [
        load(laneIn(placeAt(lows), lane)),
        low(sub(address, windowField(window, WindowField.address))),
      ];
      const before = min(ownLow, ownOffset);
      const skipped = sub(ownOffset, before);
      const lastInWindow = sub(sub(low(windowField(window, WindowField.sizeBytes)), sizeBytes), skipped);
      const [start, last, highDword, inStoreAt] = code.keepAll(
        [
          sub(ownLow, before),
          min(lastInWindow, not(sub(ownLow, before))),
          highIn(lane),
          add(windowField(window, WindowField.storeOffset), convert(u64, skipped)),
        ],
        true,
      );
      const lowDwords = loop.read(placeAt(lows));
      const otherHigh = xor(loop.read(placeAt(highs)), highDword);
      const misalignment = misalignmentOf(access, add(lowDwords, low(base)));
      const flaws = misalignment ? or(otherHigh, misalignment) : otherHigh;
      const reach = { base: inStoreAt, offsets: sub(lowDwords, start), last, flaws, dwordStride: 4 };
      code.assign(lanes, writer.serve(lanes, reach));
    };
    const serveWindow = (lane: Value, first: Value): void => {
      const step = code.keep(firstStep(lows));
      const spanBytes = add(mul(step, LAST_LANE), sizeBytes);
      const carries = less(add(load(placeAt(lows)), spanBytes), spanBytes);
      const allowed = and(writer.suits(step), not(carries), holds(window, first, spanBytes));
      const serveAll = (): void => {
        writer.serveRegular(code.keep(inStore(window, first)), step);
        code.assign(lanes, 0);
      };
      code.when(areRegular(code, { lanes, lows, highs, step, allowed }), serveAll, () => serveAnyLanes(lane, first));
    };
    const serveAperture = (target: Target, aperture: Value): void => {
      const [inside] = loop.run(lanes, [], [equal(loop.read(placeAt(highs)), aperture)]);
      code.assign(lanes, xor(lanes, inside));
      const privateBias = add(low(base), flatScratchBias(target, wave));
      code.when(
        equal(aperture, SHARED_HIGH),
        () => routines.callRarely(code, ldsRoutine(inLds), [wave, inside, lows, low(base), NO_LDS_LIMIT, ...vectors]),
        () => routines.callRarely(code, privateRoutine(access), [wave, inside, lows, privateBias, ...vectors]),
      );
    };
    code.when(notEqual(lanes, 0), () =>
      code.repeat(() => {
        const lane = code.keep(low(countTrailingZeros(lanes)));
        const address = code.keep(addressIn(lane));
        if (access.kind === 'atomic') requireAligned(code, routines.services, address, access.sizeBytes, lane);
        const moveWindow = (): void =>
          code.call(routines.services.moveWindow, [low(address), high(address), sizeBytes, lane]);
        code.usually(
          holds(window, address, sizeBytes),
          () => serveWindow(lane, address),
          () => {
            if (!flatOn) return moveWindow();
            const top = code.keep(highIn(lane));
            code.when(
              or(equal(top, SHARED_HIGH), equal(top, PRIVATE_HIGH)),
              () => serveAperture(flatOn, top),
              moveWindow,
            );
          },
        );
        return notEqual(lanes, 0);
      }),
    );
  },
});

/**
 * For a load or a store by all lanes. Takes the wave, the window, a u64 base, a u64 to add to it, a u32 step from each
 * lane to the next, and the access's vectors. Returns where the data is. `general` serves what the window does not hold.
 */
export const regularGlobalRoutine = (access: LaneAccess, general: Routine): Routine => ({
  key: `regular ${general.key}`,
  write(code, [wave, window, base, first, step, vectors], routines) {
    const loop = new LaneLoop(code);
    const sizeBytes = constant(u32, access.sizeBytes);
    const address = code.keep(add(base, first));
    const data = code.keep(vectors);
    const isHeld = holds(window, address, add(mul(step, LAST_LANE), sizeBytes));
    // Most kernels then never need the general routine. Whatever faults is left to it.
    code.seldom(and(not(isHeld), less(address, Math.min(SHARED_APERTURE_ADDRESS, PRIVATE_APERTURE_ADDRESS))), () =>
      code.call(routines.services.tryWindow, [low(address), high(address), sizeBytes]),
    );
    code.usually(
      isHeld,
      () => {
        recordRegularPart(code, 'global', sizeBytes, address, step);
        new LaneAccessWriter(code, loop, access, [vectors]).serveInSteps(
          code.keep(inStore(window, address)),
          step,
          data,
        );
      },
      () => {
        const addresses = writeRegularAddresses(loop, first, step);
        routines.callRarely(code, general, [wave, constant(u64, -1), window, base, ...addresses, vectors]);
      },
    );
    return data;
  },
});

/** Takes the instruction's window, a u64 address and a u32 size. Returns where that lies in the store. */
export const scalarRoutine: Routine = {
  key: 'scalar',
  write(code, [window, address, sizeBytes], { services }) {
    recordPart(code, 'global', sizeBytes, constant(u64, 1), () => ({ address }));
    const found = code.keep(inStore(window, address));
    code.seldom(equal(holds(window, address, sizeBytes), 0), () => {
      code.assign(
        found,
        convert(u64, code.callFor(f64, services.locateScalar, [low(address), high(address), sizeBytes])),
      );
    });
    return found;
  },
};
