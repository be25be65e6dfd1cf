import {
  type Value,
  and,
  constant,
  convert,
  less,
  low,
  notEqual,
  or,
  select,
  shiftLeft,
  shiftRight,
  u32,
  u64,
} from '../../isa/builder/index.ts';
import { WAVEFRONT_LANES } from '../../isa/target.ts';
import { Fixed } from '../memory/layout.ts';
import { fixedPlace, load, placeAt } from '../wasm/inputs.ts';
import { VECTOR_BYTES, forEachBit, laneIn } from '../wasm/lane-loop.ts';
import type { Routine } from './routines.ts';

// Both take the active lanes and the addresses of a source and a destination vector, and follow `Fixed.otherLanes`.

const otherLaneOf = (lane: Value): Value => load(laneIn(fixedPlace(Fixed.otherLanes), lane));

/** A lane whose source does not exist or is not active gets 0. Returns the others. */
export const pullRoutine: Routine = {
  key: 'pull',
  write(code, [lanes, source, destination]) {
    const supplied = code.keep(constant(u64, 0));
    forEachBit(code, lanes, (lane) => {
      const other = code.keep(otherLaneOf(lane));
      const valid = code.keep(and(less(other, WAVEFRONT_LANES), notEqual(and(low(shiftRight(lanes, other)), 1), 0)));
      const value = load(laneIn(placeAt(source), and(other, WAVEFRONT_LANES - 1)));
      code.store(laneIn(placeAt(destination), lane), select(valid, value, 0));
      code.assign(supplied, or(supplied, shiftLeft(convert(u64, valid), lane)));
    });
    return supplied;
  },
};

/** Where several lanes write to one, the highest wins. A lane that none writes to gets 0. */
export const pushRoutine: Routine = {
  key: 'push',
  write(code, [lanes, source, destination]) {
    code.fillBytes(destination, constant(u32, 0), constant(u64, VECTOR_BYTES));
    forEachBit(code, lanes, (lane) => {
      code.store(laneIn(placeAt(destination), otherLaneOf(lane)), load(laneIn(placeAt(source), lane)));
    });
  },
};
