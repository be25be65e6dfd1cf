import { type Value, and, constant, equal, notEqual, or, select, sub, u64 } from '../../isa/builder/index.ts';
import { SPACED_REGISTERS, WaveField } from '../memory/layout.ts';
import type { FunctionWriter } from '../wasm/function-writer.ts';
import { type Place, load, placeAfter, placeAt } from '../wasm/inputs.ts';
import { Progressions } from './progressions.ts';
import { type RegisterSet, registerSetOf } from './vector-liveness.ts';

const isTracked = (index: number): boolean => index < SPACED_REGISTERS;

/** Keeps `WaveField.spacedRegisters`, through which a progression outlives the loop that stores it. */
export class SpacedRegisters {
  readonly progressions: Progressions = new Progressions();
  private readonly place: Place;
  private readonly bits: Value;

  constructor(
    private readonly code: FunctionWriter,
    wave: Value,
  ) {
    this.place = placeAt(wave, WaveField.spacedRegisters);
    this.bits = load(this.place, 8);
  }

  /** `value` reads the register at `place`. */
  noteRead(index: number, place: Place, value: Value): void {
    if (!isTracked(index)) return;
    const first = load(place);
    const conditions = [notEqual(and(this.bits, registerSetOf([index])), 0)];
    this.progressions.assume(value, { first, step: sub(load(placeAfter(place, 4)), first), conditions });
  }

  /** Takes values by register. Call it before they are stored in the u64 `lanes`. */
  noteWrites(values: ReadonlyMap<number, Value>, lanes: Value): void {
    const written = [...values.keys()].filter(isTracked);
    const spaced = written.flatMap((index) => {
      const progression = this.progressions.of(values.get(index)!);
      if (!progression) return [];
      const holds = progression.conditions.reduce((a, b) => and(a, b), equal(lanes, -1));
      return select(holds, constant(u64, registerSetOf([index])), 0);
    });
    this.replace(registerSetOf(written), spaced);
  }

  /** For registers that are written in any other way. */
  forget(indices: readonly number[]): void {
    this.replace(registerSetOf(indices.filter(isTracked)), []);
  }

  forgetAll(): void {
    this.code.store(this.place, constant(u64, 0));
  }

  private replace(registers: RegisterSet, bits: readonly Value[]): void {
    if (registers === 0n) return;
    this.code.store(
      this.place,
      bits.reduce((a, b) => or(a, b), and(this.bits, ~registers)),
    );
  }
}
