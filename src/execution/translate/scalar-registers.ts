import { type Value, bitcast, convert, high, join, low, notEqual, u32, u64 } from '../../isa/builder/index.ts';
import { ScalarRegister } from '../../isa/instruction.ts';
import { WaveField } from '../memory/layout.ts';
import type { FunctionWriter } from '../wasm/function-writer.ts';
import { type Place, load, placeAt } from '../wasm/inputs.ts';

/** The scalar registers within one block. Each value gets a local that never changes, and goes to memory at the end. */
export class ScalarRegisters {
  private readonly values: Map<number, Value> = new Map();
  private readonly dirty: Set<number> = new Set();
  private knownScc: Value | undefined;
  private sccIsDirty: boolean = false;

  constructor(
    private readonly code: FunctionWriter,
    private readonly wave: Value,
  ) {}

  /** A bool. */
  get scc(): Value {
    return (this.knownScc ??= this.code.keep(notEqual(load(placeAt(this.wave, WaveField.scc)), 0)));
  }

  set scc(value: Value) {
    this.knownScc = this.code.pin(value);
    this.sccIsDirty = true;
  }

  /** A u32, or a u64 for two dwords. */
  read(index: number, dwords: number): Value {
    const { values } = this;
    if (!values.has(index) && (dwords === 1 || !values.has(index + 1))) {
      this.remember(index, this.code.keep(load(this.placeOf(index), 4 * dwords)));
    }
    return dwords === 1 ? values.get(index)! : join(this.read(index, 1), this.read(index + 1, 1));
  }

  /** A 64-bit value fills two registers. */
  write(index: number, value: Value): void {
    const wide = value.type.bits === 64;
    this.remember(index, this.code.pin(bitcast(wide ? u64 : u32, value)));
    this.dirty.add(index);
    if (wide) this.dirty.add(index + 1);
    // Routines read FLAT_SCRATCH from memory.
    if ((index & ~1) === ScalarRegister.flatScratch) this.writeBack();
  }

  writeBack(): void {
    const { code, dirty } = this;
    for (const index of dirty) {
      // A pair is stored as one, since a host cannot forward two stores to one load.
      const paired = dirty.has(index ^ 1);
      if (!paired || index % 2 === 0) code.store(this.placeOf(index), this.read(index, paired ? 2 : 1));
    }
    dirty.clear();
    if (this.sccIsDirty) code.store(placeAt(this.wave, WaveField.scc), convert(u32, this.scc));
    this.sccIsDirty = false;
  }

  /** For code that reaches the registers in memory, by an index that it computes. */
  spill(): void {
    this.writeBack();
    this.values.clear();
  }

  private remember(index: number, pinned: Value): void {
    this.values.set(index, pinned.type.bits === 64 ? low(pinned) : pinned);
    if (pinned.type.bits === 64) this.values.set(index + 1, high(pinned));
  }

  private placeOf(index: number): Place {
    return placeAt(this.wave, 4 * index);
  }
}
