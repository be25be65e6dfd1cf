import { oldestOf, type SimdState, type Wavefront, type WaveScheduler } from 'gcnsim/component';
import { Slot } from './instruction-costs.ts';
import type { MatrixPipeline } from './matrix-pipeline.ts';
import type { ResidentWave } from './resident-wave.ts';

const SLOTS = Slot.matrix + 1;
/** In place of a cycle. Infinity would make V8 box every cycle that is stored beside it. */
export const NO_CYCLE = -1;

/** Takes the wave after the `older` ones out of a mask. */
function closeGap(mask: number, older: number): number {
  return (mask & older) | ((mask >>> 1) & ~older);
}

/**
 * The waves of one SIMD, and which of them can issue. Bit `i` of a mask is the wave that is `i`th in age. A wave is
 * in `ready`, in `timed`, or in neither while it waits for something whose time is not yet known.
 */
export class Simd {
  /** Per issue slot from `firstMask` on, the waves that can issue to it on the next turn. */
  private readonly ready: Int32Array;
  private readonly firstMask: number;
  readonly residents: ResidentWave[] = [];
  /** The slots that have a ready wave. */
  wantedSlots: number = 0;
  /** From when the vector ALU and the vector memory pipeline take another instruction. The other units always do. */
  vectorFreeCycle: number = 0;
  /** `NO_CYCLE` while the L1 has no room. */
  memoryFreeCycle: number = 0;
  /** Its next turn in which it may issue, or `NO_CYCLE`. It has turns in the cycles `index`, modulo the period. */
  turnCycle: number = NO_CYCLE;
  /** Some wave has raised its priority. */
  prioritized: boolean = false;
  /** Waves that become ready at their `readyCycle`. */
  private timed: number = 0;
  private firstTimedCycle: number = 0;
  /** The SIMD whose turn follows, and how many cycles later. */
  next: Simd = this;
  gapCycles: number = 0;
  readonly scheduler: WaveScheduler;
  private readonly waves: Wavefront[] = [];

  constructor(
    readonly index: number,
    /** A power of two. */
    private readonly periodCycles: number,
    masks: Int32Array,
    readonly matrix: MatrixPipeline,
    createScheduler: (simd: SimdState) => WaveScheduler,
  ) {
    this.ready = masks;
    this.firstMask = index * SLOTS;
    this.scheduler = createScheduler({ index, waves: this.waves });
  }

  /** The SIMDs of a compute unit keep their masks in one array, which costs the host fewer cache misses. */
  static masksFor(simds: number): Int32Array {
    return new Int32Array(simds * SLOTS);
  }

  /** Joins them in a ring, in the order of their turns. */
  static link(simds: readonly Simd[], periodCycles: number): void {
    const phaseOf = ({ index }: Simd): number => index % periodCycles;
    const ring = simds.toSorted((a, b) => phaseOf(a) - phaseOf(b));
    ring.forEach((simd, place) => {
      const isLast = place === ring.length - 1;
      simd.next = ring[isLast ? 0 : place + 1];
      simd.gapCycles = phaseOf(simd.next) - phaseOf(simd) + (isLast ? periodCycles : 0);
    });
  }

  readyFor(slot: Slot): number {
    return this.ready[this.firstMask + slot];
  }

  add(wave: ResidentWave): void {
    wave.bit = 1 << this.residents.length;
    this.residents.push(wave);
    this.waves.push(wave.wavefront);
  }

  remove(wave: ResidentWave): void {
    const age = oldestOf(wave.bit);
    const older = wave.bit - 1;
    for (let slots = this.wantedSlots; slots !== 0; slots &= slots - 1) {
      const place = this.firstMask + oldestOf(slots);
      this.ready[place] = closeGap(this.ready[place], older);
    }
    this.timed = closeGap(this.timed, older);
    const { residents, waves } = this;
    for (let younger = age + 1; younger < residents.length; younger++) {
      residents[younger].bit >>>= 1;
      residents[younger - 1] = residents[younger];
      waves[younger - 1] = waves[younger];
    }
    residents.pop();
    waves.pop();
    if (this.prioritized) this.notePriorities();
  }

  /** Takes out a wave that has not ended, whatever it waits for. */
  withdraw(wave: ResidentWave): void {
    this.unmarkReady(wave, wave.cost.slot);
    this.timed &= ~wave.bit;
    this.remove(wave);
  }

  notePriorities(): void {
    this.prioritized = this.waves.some((wave) => wave.priority > 0);
  }

  /** Those of `candidates` that have the highest `s_setprio` priority. */
  mostUrgent(candidates: number): number {
    let best = 0;
    let highest = -1;
    for (let rest = candidates; rest !== 0; rest &= rest - 1) {
      const { priority } = this.waves[oldestOf(rest)];
      if (priority > highest) best = 0;
      if (priority < highest) continue;
      highest = priority;
      best |= rest & -rest;
    }
    return best;
  }

  markReady(wave: ResidentWave): void {
    const { slot } = wave.cost;
    this.ready[this.firstMask + slot] |= wave.bit;
    this.wantedSlots |= 1 << slot;
  }

  unmarkReady(wave: ResidentWave, slot: number): void {
    if ((this.ready[this.firstMask + slot] &= ~wave.bit) === 0) this.wantedSlots &= ~(1 << slot);
  }

  /** Ends a turn in which one wave issued to a slot, and is ready for another. */
  endTurnWith(wave: ResidentWave, slot: number): void {
    this.unmarkReady(wave, slot);
    this.markReady(wave);
    this.endTurn();
  }

  markTimed(wave: ResidentWave): void {
    if (this.timed === 0 || wave.readyCycle < this.firstTimedCycle) this.firstTimedCycle = wave.readyCycle;
    this.timed |= wave.bit;
  }

  /** Makes ready the timed waves whose time has come. */
  promote(cycle: number): void {
    if (this.timed !== 0 && this.firstTimedCycle <= cycle) this.promoteDue(cycle);
  }

  private promoteDue(cycle: number): void {
    let rest = this.timed;
    for (this.timed = 0; rest !== 0; rest &= rest - 1) {
      const wave = this.residents[oldestOf(rest)];
      if (wave.readyCycle <= cycle) this.markReady(wave);
      else this.markTimed(wave);
    }
  }

  /** The slots that have a ready wave, and can take it. */
  openSlots(cycle: number): number {
    const vector = this.vectorFreeCycle > cycle ? 1 << Slot.vector : 0;
    const memory = this.memoryFreeCycle === NO_CYCLE || this.memoryFreeCycle > cycle ? 1 << Slot.vectorMemory : 0;
    const slots = this.wantedSlots & ~(vector | memory);
    return slots & (1 << Slot.matrix) && this.matrixFreeCycle() > cycle ? slots & ~(1 << Slot.matrix) : slots;
  }

  /** Makes sure of the first turn at or after `cycle`, unless there is an earlier one. */
  wantTurn(cycle: number): void {
    if (this.turnCycle !== NO_CYCLE && this.turnCycle <= cycle) return;
    this.turnCycle = cycle + ((this.index - cycle) & (this.periodCycles - 1));
  }

  /** After a turn, plans the next in which a wave may be able to issue. */
  endTurn(): void {
    const next = (this.turnCycle += this.periodCycles);
    if ((this.wantedSlots & ~((1 << Slot.vector) | (1 << Slot.vectorMemory) | (1 << Slot.matrix))) !== 0) return;
    if (this.openSlots(next) === 0 && (this.timed === 0 || this.firstTimedCycle > next)) this.skipIdleTurns();
  }

  private skipIdleTurns(): void {
    const { wantedSlots } = this;
    this.turnCycle = NO_CYCLE;
    if (this.timed !== 0) this.wantTurn(this.firstTimedCycle);
    if (wantedSlots & (1 << Slot.vector)) this.wantTurn(this.vectorFreeCycle);
    if (wantedSlots & (1 << Slot.vectorMemory) && this.memoryFreeCycle !== NO_CYCLE)
      this.wantTurn(this.memoryFreeCycle);
    if (wantedSlots & (1 << Slot.matrix)) this.wantTurn(this.matrixFreeCycle());
  }

  /** A matrix instruction needs a unit, and waits for the vector ALU unless another of its kind is what holds that. */
  private matrixFreeCycle(): number {
    const { matrix, vectorFreeCycle } = this;
    return Math.max(matrix.freeCycle, vectorFreeCycle === matrix.holdsVectorUntil ? 0 : vectorFreeCycle);
  }
}
