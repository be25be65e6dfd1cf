import { type Value, add, bool, constant, convert, select, u32, u64 } from '../../isa/builder/index.ts';
import type { RegisterFile } from '../../isa/instruction-traits.ts';
import { MODE_GPR_INDEXING, MODE_VSKIP } from '../../isa/mode.ts';
import type { Target } from '../../isa/target.ts';
import type { ProgramInstruction } from '../../protocol/kernel/program-instruction.ts';
import { Fault } from '../memory/fault.ts';
import { COUNT_BITS, Fixed, STOP_BITS, Stop, WaveField, windowOf } from '../memory/layout.ts';
import type { LoadedInstruction } from '../program/instruction-cache.ts';
import type { Routine, Routines } from '../routines/routines.ts';
import type { FunctionWriter } from '../wasm/function-writer.ts';
import { type Place, fixedPlace, placeAt } from '../wasm/inputs.ts';
import type { Outliner } from '../wasm/outliner.ts';
import { Laps } from './laps.ts';
import { Registers } from './registers.ts';
import { ALL_REGISTERS, type RegisterSet, registerSetOf } from './vector-liveness.ts';

/** What all blocks of one translation share. */
export interface BlockContext {
  readonly target: Target;
  readonly file: RegisterFile;
  /** How many numbered scalar registers a wave has. */
  readonly sgprs: number;
  readonly windowCache: number;
  /** Whether a timing model may want the addresses of accesses, which only routines record. */
  readonly isRecorded: boolean;
  readonly routines: Routines;
  readonly outliner: Outliner;
  /** The count of `s_memtime` at an instruction of the running block, and that of `s_memrealtime`. */
  readonly readCycles: (position: number) => number;
  readonly readRealTime: (position: number) => number;
  /** For the running wave's GWS barriers. The second returns 1 once the wave may go on. */
  readonly initWaveBarrier: (resource: number, count: number) => void;
  readonly passWaveBarrier: (resource: number, nextCount: number) => number;
  /** Whether an instruction, or one after it, may read what a pair of scalar registers holds. */
  mayRead(from: ProgramInstruction, index: number): boolean;
  /** The vector registers whose active lanes may be read by the instruction at an address, or after it. */
  neededAt(address: number): RegisterSet;
  /** The index of the block that starts at an address, under a MODE. */
  blockIndexAt(address: number, mode: number): number;
}

/** The state in which the instructions of one block are written, one after another, as a function. */
export class BlockWriter {
  readonly target: Target;
  /** A u64: where the wave's registers lie. */
  readonly wave: Value;
  readonly registers: Registers;
  /** The last is the one being written. */
  readonly instructions: LoadedInstruction[] = [];
  ended: boolean = false;
  /** This block has set `WaveField.mayHaveRaised`. */
  private notedRaising: boolean = false;
  /** What the function returns, once the block has ended. */
  private outcome: Value | undefined;
  private laps: Laps | undefined;
  private readonly firstMode: number;

  constructor(
    readonly code: FunctionWriter,
    readonly context: BlockContext,
    /** The bits of MODE that translation depends on, as they stand at the instruction being written. */
    public mode: number,
  ) {
    this.target = context.target;
    this.firstMode = mode;
    this.wave = code.keep(convert(u64, code.parameters[0]));
    this.registers = new Registers(code, context.outliner, this.wave, context.file, {
      mask: (index) => context.mayRead(this.instruction, index),
      vectors: () => this.neededAt(this.instruction.address) | registerSetOf(this.instruction.vgprsWritten),
    });
  }

  get instruction(): LoadedInstruction {
    return this.instructions.at(-1)!;
  }

  get nextAddress(): number {
    return this.instruction.address + this.instruction.sizeBytes;
  }

  /** A u64: the entry in which this instruction remembers the allocation that it last reached. */
  get window(): Value {
    return constant(u64, windowOf(this.context.windowCache, this.instruction.id));
  }

  /** Writes the whole function. `body` adds instructions until the block has ended. */
  write(mayRepeat: boolean, body: () => void): void {
    const laps = (this.laps = mayRepeat ? new Laps(this.code) : undefined);
    if (laps) laps.write(body);
    else body();
    this.code.finish(laps ? add(this.outcome!, laps.earlierInstructions) : this.outcome);
  }

  field(name: keyof typeof WaveField): Place {
    return placeAt(this.wave, WaveField[name]);
  }

  /** For an instruction that is no branch, and leaves EXEC as it is. */
  neededAfterInstruction(): RegisterSet {
    return this.neededAt(this.nextAddress);
  }

  /** Call it before anything that can fault. */
  announce(): void {
    this.code.store(fixedPlace(Fixed.instruction), constant(u32, this.instruction.id));
  }

  /** Says whether an exception may have been raised since TRAPSTS was last set. */
  setMayHaveRaised(may: boolean): void {
    if (!may || !this.notedRaising) this.code.store(this.field('mayHaveRaised'), constant(u32, Number(may)), 1);
    this.notedRaising = may;
  }

  call(routine: Routine, operands: readonly Value[]): Value {
    return this.context.routines.call(this.code, routine, operands);
  }

  callLazily(routine: Routine, operands: readonly Value[]): Value {
    return this.context.routines.callLazily(this.code, routine, operands);
  }

  continueAt(address: number, stop: Stop = Stop.none): void {
    this.end(this.resumeAt(address, stop));
  }

  branch(taken: Value, address: number, stopIfTaken: Stop = Stop.none): void {
    if (this.laps && address === this.instructions[0].address && this.mode === this.firstMode && !stopIfTaken) {
      this.registers.spill();
      this.laps.repeatIf(taken, this.instructions.length);
    }
    this.end(select(taken, this.resumeAt(address, stopIfTaken), this.resumeAt(this.nextAddress, Stop.none)));
  }

  /** Goes on at a u64 address, under whatever MODE then holds. */
  jump(address: Value): void {
    this.code.store(this.field('jumpTarget'), address);
    this.stop(Stop.jump);
  }

  stop(reason: typeof Stop.end | typeof Stop.jump): void {
    this.end(constant(u32, reason << COUNT_BITS));
  }

  /** The instruction faults if it is ever reached. */
  fault(kind: string, detail: string): void {
    this.faultWhen(constant(bool, 1), kind, detail);
    this.stop(Stop.end);
  }

  faultWhen(condition: Value, kind: string, detail: string): void {
    const raise = (): never => {
      throw new Fault(kind, detail);
    };
    this.announce();
    this.code.seldom(condition, () => this.code.call(raise, []));
  }

  private neededAt(address: number): RegisterSet {
    return this.mode & (MODE_GPR_INDEXING | MODE_VSKIP) ? ALL_REGISTERS : this.context.neededAt(address);
  }

  private resumeAt(address: number, stop: Stop): Value {
    return constant(u32, ((this.context.blockIndexAt(address, this.mode) << STOP_BITS) | stop) << COUNT_BITS);
  }

  private end(resume: Value): void {
    this.registers.spill();
    this.outcome = add(resume, this.instructions.length);
    this.ended = true;
  }
}
