import { type Value, bitcast, equal, u32 } from '../../isa/builder/index.ts';
import { type RegisterFile, fileIndexOf } from '../../isa/instruction-traits.ts';
import { type RegisterOperand, ScalarRegister } from '../../isa/instruction.ts';
import { Fixed, LOADED_VECTORS, WaveField } from '../memory/layout.ts';
import type { FunctionWriter } from '../wasm/function-writer.ts';
import { type Place, fixedPlace, placeAt } from '../wasm/inputs.ts';
import { LaneLoop, VECTOR_BYTES, type VectorWrite } from '../wasm/lane-loop.ts';
import type { Outliner } from '../wasm/outliner.ts';
import { ScalarRegisters } from './scalar-registers.ts';
import { SpacedRegisters } from './spaced-registers.ts';
import { type RegisterSet, hasRegister } from './vector-liveness.ts';

/** Progressions and guards are followed recursively, so longer chains of dependent instructions could overflow the stack. */
const LONGEST_CHAIN = 32;
/** An instruction's exact form takes up to 200 locals. A function may have 50,000, and its frame must fit the stack. */
const MOST_PENDING_INSTRUCTIONS = 96;

/** What may still be read, from the instruction being written on. */
export interface Liveness {
  /** Whether a pair of scalar registers may. */
  mask(index: number): boolean;
  vectors(): RegisterSet;
}

/**
 * A wave's registers as the instructions of one block see them. Vector results are not computed at once: those under
 * one EXEC wait as expressions, feed each other directly, and share one loop over the lanes when `flush` is called.
 */
export class Registers {
  readonly loop: LaneLoop;
  readonly spaced: SpacedRegisters;
  private readonly scalars: ScalarRegisters;
  /** By index in the register file, what each lane holds now, where some instruction has read or written it. */
  private readonly vectors: Map<number, Value> = new Map();
  private readonly writtenVectors: Set<number> = new Set();
  /** The index of the register that each value reads in memory. */
  private readonly reads: Map<Value, number> = new Map();
  private readonly otherWrites: VectorWrite[] = [];
  /** By the first of the two scalar registers that they go to, bools. */
  private readonly masks: Map<number, Value> = new Map();
  /** How many of `Fixed.loaded` the pending values may read. */
  private loadedVectors: number = 0;
  /** For each pending value, the most instructions in a row that lead to it. */
  private readonly chains: Map<Value, number> = new Map();
  /** The same for the results of the instruction being written. */
  private chain: number = 1;
  private pendingInstructions: number = 0;

  constructor(
    code: FunctionWriter,
    outliner: Outliner,
    private readonly wave: Value,
    readonly file: RegisterFile,
    private readonly live: Liveness,
  ) {
    this.loop = new LaneLoop(code, outliner);
    this.scalars = new ScalarRegisters(code, wave);
    this.spaced = new SpacedRegisters(code, wave);
  }

  get exec(): Value {
    return this.scalar(ScalarRegister.exec, 2);
  }

  get execIsZero(): Value {
    return equal(this.exec, 0);
  }

  get vccIsZero(): Value {
    return equal(this.scalar(ScalarRegister.vcc, 2), 0);
  }

  get m0(): Value {
    return this.scalar(ScalarRegister.m0);
  }

  get scc(): Value {
    return this.scalars.scc;
  }

  set scc(value: Value) {
    this.scalars.scc = value;
  }

  /** A u32, or a u64 for two dwords. */
  scalar(index: number, dwords: number = 1): Value {
    this.settleScalar(index);
    return this.scalars.read(index, dwords);
  }

  /** Flushes if the register is a part of a pending mask. That outdates every vector value obtained before. */
  settleScalar(index: number): void {
    if (this.masks.has(index & ~1)) this.flush();
  }

  setScalar(index: number, value: Value): void {
    if (value.type.bits === 64) this.masks.delete(index);
    if (this.masks.has(index & ~1) || index >= ScalarRegister.exec) this.flush();
    this.scalars.write(index, value);
  }

  /** Each lane's bit of a pair of scalar registers. */
  mask(index: number): Value {
    return this.dependOn(this.masks.get(index) ?? this.loop.bitOf(this.scalar(index, 2)));
  }

  /** Lanes that are not active get 0. */
  setMask(index: number, condition: Value): void {
    this.masks.set(index, condition);
    this.chains.set(condition, this.chain);
  }

  /** A u32. */
  vector(operand: RegisterOperand, dword: number = 0): Value {
    const index = fileIndexOf(this.file, operand) + dword;
    let value = this.vectors.get(index);
    if (value) return this.dependOn(value);
    const place = this.placeAtIndex(index);
    this.vectors.set(index, (value = this.loop.read(place)));
    this.reads.set(value, index);
    this.spaced.noteRead(index, place, value);
    return value;
  }

  setVector(operand: RegisterOperand, dword: number, value: Value): void {
    const index = fileIndexOf(this.file, operand) + dword;
    const bits = bitcast(u32, value);
    this.vectors.set(index, bits);
    this.chains.set(bits, this.chain);
    this.writtenVectors.add(index);
  }

  /** Writes a vector that is no register, or is one with a computed index. Nothing reads the value before `flush`. */
  setVectorAt(place: Place, value: Value): void {
    this.otherWrites.push({ place, value: bitcast(u32, value) });
  }

  /** Where a vector register lies. It is current only after `flush`. */
  placeOf(operand: RegisterOperand, dword: number = 0): Place {
    return this.placeAtIndex(fileIndexOf(this.file, operand) + dword);
  }

  isPending(operand: RegisterOperand): boolean {
    const first = fileIndexOf(this.file, operand);
    return [...this.writtenVectors].some((index) => index >= first && index < first + operand.dwords);
  }

  /** Call it before reading the operands of an instruction that calls `takeRoomToLoad`. */
  makeRoomToLoad(dwords: number): void {
    if (this.loadedVectors + dwords > LOADED_VECTORS) this.flush();
  }

  /** Vectors that stay as they are until the next `flush`. */
  takeRoomToLoad(dwords: number): Place {
    this.loadedVectors += dwords;
    return fixedPlace(Fixed.loaded + (this.loadedVectors - dwords) * VECTOR_BYTES);
  }

  /** Takes the indices of the vector registers that it has written, in whatever way. */
  endInstruction(written: readonly number[]): void {
    this.spaced.forget(written.filter((index) => !this.writtenVectors.has(index)));
    if (written.length > 0 || this.masks.size > 0) this.pendingInstructions++;
    const isFull = this.chain >= LONGEST_CHAIN || this.pendingInstructions >= MOST_PENDING_INSTRUCTIONS;
    if (isFull || this.masks.has(ScalarRegister.exec)) this.flush();
    this.chain = 1;
  }

  /** Computes what is pending, in the active lanes or in the u64 `lanes`. */
  flush(lanes?: Value): void {
    this.flushOnly(this.live.vectors(), lanes);
  }

  /**
   * Computes the registers that a store takes, and the `needed` ones that could read what it overwrites. Those that may
   * be evenly spaced stay pending, since most are the addresses of later accesses, and are then never computed.
   */
  flushForStore(stored: RegisterSet, needed: RegisterSet): void {
    const pending = this.pendingAmong(stored | needed);
    const staying = new Map(
      [...pending].filter(([index, value]) => !hasRegister(stored, index) && this.spaced.progressions.of(value)),
    );
    for (let count = -1; count !== staying.size;) {
      count = staying.size;
      const isOverwritten = (index: number): boolean => pending.has(index) && !staying.has(index);
      for (const [index, value] of staying) if (this.registersUnder(value).some(isOverwritten)) staying.delete(index);
    }
    if (staying.size === 0) return this.flushOnly(stored | needed);
    this.compute(new Map([...pending].filter(([index]) => !staying.has(index))));
    for (const [index, value] of staying) {
      this.vectors.set(index, value);
      this.writtenVectors.add(index);
    }
  }

  /** Of the pending vector registers, computes those that are `needed`, and drops the others. */
  private flushOnly(needed: RegisterSet, lanes?: Value): void {
    this.compute(this.pendingAmong(needed), lanes);
    this.reads.clear();
    this.chains.clear();
    this.spaced.progressions.clear();
    this.pendingInstructions = 0;
  }

  private pendingAmong(registers: RegisterSet): Map<number, Value> {
    return new Map(
      [...this.vectors].filter(([index]) => this.writtenVectors.has(index) && hasRegister(registers, index)),
    );
  }

  private registersUnder(root: Value): number[] {
    const reached = new Set([root]);
    for (const { operands } of reached) for (const operand of operands) if (operand.varying) reached.add(operand);
    return [...reached].flatMap((value) => this.reads.get(value) ?? []);
  }

  /** Writes these registers, the masks and the other vectors, and forgets what all registers hold. */
  private compute(results: ReadonlyMap<number, Value>, lanes?: Value): void {
    const { masks, scalars } = this;
    for (const index of masks.keys()) if (!this.live.mask(index)) masks.delete(index);
    const writes = [...results].map(([index, value]) => ({ place: this.placeAtIndex(index), value }));
    writes.push(...this.otherWrites);
    if (writes.length + masks.size > 0) {
      lanes ??= scalars.read(ScalarRegister.exec, 2);
      this.spaced.noteWrites(results, lanes);
      const ballots = this.loop.run(lanes, writes, [...masks.values()]);
      [...masks.keys()].forEach((index, position) => scalars.write(index, ballots[position]));
    }
    this.vectors.clear();
    masks.clear();
    this.writtenVectors.clear();
    this.otherWrites.length = this.loadedVectors = 0;
  }

  /** Puts every register in memory, and assumes nothing of them afterwards. */
  spill(): void {
    this.flush();
    this.scalars.spill();
  }

  private dependOn(value: Value): Value {
    this.chain = Math.max(this.chain, 1 + (this.chains.get(value) ?? 0));
    return value;
  }

  private placeAtIndex(index: number): Place {
    return placeAt(this.wave, WaveField.vgprs + index * VECTOR_BYTES);
  }
}
