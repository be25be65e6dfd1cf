import { oldestOf } from 'gcnsim/component';
import type { Simd } from './simd.ts';
import { Tally } from './tally.ts';

/**
 * A short cut through the commonest turn. Only one unit is wanted, and the oldest wave that wants it goes from one
 * plain instruction to another that it has fetched. It does what `issue` would.
 */
export class PlainTurns {
  constructor(private readonly turnCycles: number) {}

  /** Returns whether the turn was of that kind. If so, it has been played, and the SIMD has planned its next. */
  play(simd: Simd, cycle: number): boolean {
    const slots = simd.wantedSlots;
    if (slots === 0 || (slots & (slots - 1)) !== 0 || simd.prioritized) return false;
    const slot = oldestOf(slots);
    const ready = simd.readyFor(slot);
    const wave = simd.residents[oldestOf(ready)];
    const { cost, tally } = wave;
    const next = cost.plainSuccessor;
    if (next === undefined || next.end > wave.fetchMark) return false;
    if (wave.registers !== undefined || wave.matrixResults !== undefined) return false;
    const { turnCycles } = this;
    const { aluCycles } = cost;
    if (ready !== wave.bit && cost.sharesTurn) return false;
    const idleCycles = cycle - simd.vectorFreeCycle;
    if (aluCycles > 0) {
      if (idleCycles < turnCycles && idleCycles !== 0) return false;
      simd.vectorFreeCycle = cycle + aluCycles;
      tally[Tally.vectorBusy] += aluCycles;
    }
    tally[Tally.firstSlotStall + slot] += cycle - wave.readyCycle;
    tally[Tally.execute] += turnCycles;
    wave.issued++;
    wave.cost = next;
    wave.readyCycle = cycle + turnCycles;
    if (next.slot === slot) simd.turnCycle = wave.readyCycle;
    else simd.endTurnWith(wave, slot);
    return true;
  }
}
