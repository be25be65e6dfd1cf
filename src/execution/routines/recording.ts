import {
  type Value,
  add,
  bitcast,
  bitsOf,
  constant,
  convert,
  f64,
  i32,
  i64,
  mul,
  notEqual,
  shiftLeft,
  u32,
  u64,
} from '../../isa/builder/index.ts';
import { WAVEFRONT_LANES } from '../../isa/target.ts';
import type { MemorySpace } from '../../protocol/kernel/memory-access.ts';
import { Fixed, PART_BYTES, PartField, UNKNOWN_STEP, memorySpaces } from '../memory/layout.ts';
import type { FunctionWriter } from '../wasm/function-writer.ts';
import { broadcast, fixedPlace, load, placeAt, quadConstant } from '../wasm/inputs.ts';
import { forEachBit } from '../wasm/lane-loop.ts';

export interface RecordedLane {
  /** A u64. */
  readonly address: Value;
  /** A bool. Without it, every lane counts. */
  readonly counts?: Value;
}

/** If a timing model is listening, adds a part to the running instruction's access. `fill` returns its u32 count. */
function record(
  code: FunctionWriter,
  space: MemorySpace,
  bytesPerLane: Value,
  step: Value,
  fill: (part: Value) => Value,
): void {
  code.seldom(notEqual(load(fixedPlace(Fixed.recording)), 0), () => {
    const partCount = code.keep(load(fixedPlace(Fixed.partCount)));
    const part = code.keep(convert(u64, add(mul(partCount, PART_BYTES), Fixed.parts)));
    const count = fill(part);
    code.store(placeAt(part, PartField.space), constant(u32, memorySpaces.indexOf(space)));
    code.store(placeAt(part, PartField.bytesPerLane), bytesPerLane);
    code.store(placeAt(part, PartField.count), count);
    code.store(placeAt(part, PartField.stepBytes), step);
    code.store(fixedPlace(Fixed.partCount), add(partCount, convert(u32, notEqual(count, 0))));
  });
}

const asDouble = (address: Value): Value => convert(f64, convert(i64, address));

/** Notes the address of each of `lanes`. */
export function recordPart(
  code: FunctionWriter,
  space: MemorySpace,
  bytesPerLane: Value,
  lanes: Value,
  describe: (lane: Value) => RecordedLane,
): void {
  record(code, space, bytesPerLane, constant(u32, UNKNOWN_STEP), (part) => {
    const count = code.keep(constant(u64, 0));
    forEachBit(code, lanes, (lane) => {
      const { address, counts } = describe(lane);
      code.store(placeAt(add(part, shiftLeft(count, 3)), PartField.addresses), bitsOf(asDouble(address)));
      code.store(placeAt(add(part, count), PartField.lanes), lane, 1);
      code.assign(count, add(count, counts ? convert(u64, counts) : 1));
    });
    return convert(u32, count);
  });
}

/** Notes all lanes, at addresses that rise by a u32 `step` from the u64 `first`. */
export function recordRegularPart(
  code: FunctionWriter,
  space: MemorySpace,
  bytesPerLane: Value,
  first: Value,
  step: Value,
): void {
  record(code, space, bytesPerLane, step, (part) => {
    // A quad of doubles is stored as its first two.
    const distance = convert(f64, step);
    const [pair, pairStep] = code.keepAll(
      [
        add(asDouble(first), mul(convert(f64, bitcast(i32, quadConstant([0, 1, 0, 0]))), distance)),
        broadcast(add(distance, distance)),
      ],
      true,
    );
    for (let lane = 0; lane < WAVEFRONT_LANES; lane += 2) {
      code.storeQuad(placeAt(part, PartField.addresses + 8 * lane), pair);
      code.assign(pair, add(pair, pairStep));
    }
    for (let lane = 0n; lane < WAVEFRONT_LANES; lane += 8n) {
      const eightLanes = constant(u64, 0x0706_0504_0302_0100n + lane * 0x0101_0101_0101_0101n);
      code.store(placeAt(part, PartField.lanes + Number(lane)), eightLanes);
    }
    return constant(u32, WAVEFRONT_LANES);
  });
}
