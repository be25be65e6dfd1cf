import {
  type Clock,
  defineComponent,
  describeUnknownMnemonic,
  InputError,
  type MemoryAccess,
  oldestOf,
  type ProgramInstruction,
  SimulationError,
  type Timer,
} from 'gcnsim/component';
import { type ComputeUnitContext, declaration } from './declaration.ts';
import { FetchUnit } from './fetch-unit.ts';
import { Effect, gcnCyclesOf, InstructionCosts, Slot, slotUnits } from './instruction-costs.ts';
import { type InterlockParameters, passInterlocks } from './interlocks.ts';
import { MatrixPipeline } from './matrix-pipeline.ts';
import { MatrixResults } from './matrix-results.ts';
import { PlainTurns } from './plain-turns.ts';
import type { ResidentWave } from './resident-wave.ts';
import { OLDEST_FIRST } from './schedulers.ts';
import { NO_CYCLE, Simd } from './simd.ts';
import { Stall, Tally } from './tally.ts';
import { WaveIssuer } from './wave-issuer.ts';

/** A scheduler that issues nothing for this many turns in a row, with waves ready, would keep the run going for ever. */
const MOST_REFUSED_TURNS = 2 ** 20;

/** The earliest turn that is planned in a ring of SIMDs, or `NO_CYCLE`. */
function firstTurnOf(ring: Simd): number {
  let first = ring.turnCycle;
  for (let simd = ring.next; simd !== ring; simd = simd.next) {
    if (simd.turnCycle !== NO_CYCLE && (first === NO_CYCLE || simd.turnCycle < first)) first = simd.turnCycle;
  }
  return first;
}

/**
 * The issue logic. It wakes only for a turn in which a SIMD may issue, and then plays all the turns of the next
 * `responseCycles` at once. That is exact, since no reply that arrives meanwhile could reach a wave any sooner.
 */
class ComputeUnit extends WaveIssuer<ComputeUnitContext> {
  private readonly simds: readonly Simd[];
  private readonly turnCycles: number;
  private readonly takenBranchCycles: number;
  private readonly hasDualIssue: boolean;
  private readonly interlocks: InterlockParameters;
  private readonly responseCycles: number;
  private readonly clock: Clock;
  private readonly timer: Timer;
  private readonly fetchUnit: FetchUnit;
  /** Only under the default scheduler, which need not be asked. */
  private readonly plainTurns: PlainTurns | undefined;
  /** The bits of waves that leave their SIMD after the turn, since that moves the bits of the others. */
  private endedWaves: number = 0;
  private isPlaying: boolean = false;
  private refusedTurns: number = 0;

  constructor(context: ComputeUnitContext) {
    const { parameters, policies } = context;
    const { dualIssue, scalarResultCycles, straddleCycles, turnCycles, matrix } = parameters;
    const cyclesOf = (instruction: ProgramInstruction): number => gcnCyclesOf(instruction, parameters);
    super(
      context,
      InstructionCosts.for(context, { cyclesOf, dualIssue, scalarResultCycles, straddleCycles, turnCycles }),
    );
    this.hasDualIssue = dualIssue.length > 0;
    this.interlocks = { scalarResultCycles, straddleCycles };
    const masks = Simd.masksFor(parameters.simds);
    this.simds = Array.from(
      { length: parameters.simds },
      (_, index) =>
        new Simd(index, turnCycles, masks, new MatrixPipeline(matrix.units, turnCycles), policies.scheduler),
    );
    Simd.link(this.simds, turnCycles);
    this.turnCycles = turnCycles;
    this.takenBranchCycles = parameters.takenBranchCycles;
    this.responseCycles = parameters.responseCycles;
    this.clock = context.clock;
    this.timer = context.timer(() => this.playTurns());
    this.fetchUnit = new FetchUnit(context, this);
    this.plainTurns = this.simds[0].scheduler === OLDEST_FIRST ? new PlainTurns(turnCycles) : undefined;
  }

  vectorPipelineReopened(cycle: number): void {
    for (const simd of this.simds) {
      if (simd.memoryFreeCycle !== NO_CYCLE) continue;
      simd.memoryFreeCycle = cycle;
      this.requestTurn(simd, cycle);
    }
  }

  protected admit(wave: ResidentWave): void {
    this.simds[wave.simd].add(wave);
    this.fetchUnit.redirect(wave);
  }

  protected withdraw(wave: ResidentWave): void {
    this.simds[wave.simd].withdraw(wave);
  }

  protected wake(wave: ResidentWave): void {
    const simd = this.simds[wave.simd];
    simd.markTimed(wave);
    this.requestTurn(simd, wave.readyCycle);
  }

  protected override prepare(wave: ResidentWave, cycle: number): boolean {
    const { cost } = wave;
    if (cost.end > wave.fetchMark) this.fetchUnit.topUp(wave, cycle);
    else if (!cost.waits && wave.registers === undefined) return true;
    return super.prepare(wave, cycle);
  }

  private requestTurn(simd: Simd, cycle: number): void {
    const planned = simd.turnCycle;
    simd.wantTurn(cycle);
    if (!this.isPlaying && simd.turnCycle !== planned) this.timer.noLaterThan(simd.turnCycle);
  }

  private playTurns(): void {
    const { simds, turnCycles } = this;
    const plainTurns = this.readiness.isObserved ? undefined : this.plainTurns;
    this.isPlaying = true;
    let { cycle } = this.clock;
    const horizon = cycle + this.responseCycles;
    // The timer is set only for a turn, so some SIMD has this cycle.
    let simd = simds[cycle & (turnCycles - 1)];
    for (; cycle < horizon; cycle += simd.gapCycles, simd = simd.next) {
      if (simd.turnCycle !== cycle) continue;
      simd.promote(cycle);
      if (plainTurns === undefined || !plainTurns.play(simd, cycle)) this.playTurn(simd, cycle);
    }
    this.isPlaying = false;
    cycle = simd.turnCycle === cycle ? cycle : firstTurnOf(simd);
    if (cycle !== NO_CYCLE) this.timer.at(cycle);
  }

  /** At most one instruction for each wave, and one for each unit apart from dual issue. */
  private playTurn(simd: Simd, cycle: number): void {
    let issuedWaves = 0;
    let slots = simd.openSlots(cycle);
    if (slots & (1 << Slot.matrix)) {
      issuedWaves = this.playMatrixOrVector(simd, slots, cycle);
      slots &= ~((1 << Slot.matrix) | (1 << Slot.vector));
    }
    for (; slots !== 0; slots &= slots - 1) {
      const slot = oldestOf(slots);
      let candidates = simd.readyFor(slot) & ~issuedWaves;
      if (candidates === 0) continue;
      if (slot !== Slot.internal) {
        const takesOldest = this.plainTurns !== undefined && !simd.prioritized;
        candidates = takesOldest ? candidates & -candidates : this.choose(simd, slot, candidates, cycle);
      }
      issuedWaves |= candidates;
      for (; candidates !== 0; candidates &= candidates - 1) {
        this.issue(simd, simd.residents[oldestOf(candidates)], cycle);
      }
      if (this.hasDualIssue && slot === Slot.vector) issuedWaves |= this.issueSecondVector(simd, issuedWaves, cycle);
    }
    if (this.endedWaves !== 0) this.removeEnded(simd);
    simd.endTurn();
  }

  private removeEnded(simd: Simd): void {
    while (this.endedWaves !== 0) {
      const youngest = simd.residents[31 - Math.clz32(this.endedWaves)];
      this.endedWaves ^= youngest.bit;
      simd.remove(youngest);
    }
  }

  /** Gives the second half of the vector ALU's turn to another wave, if it is free. Returns that wave's bit, or 0. */
  private issueSecondVector(simd: Simd, issuedWaves: number, cycle: number): number {
    const candidates = simd.readyFor(Slot.vector) & ~issuedWaves;
    if (candidates === 0 || 2 * (simd.vectorFreeCycle - cycle) > this.turnCycles) return 0;
    const chosen = simd.matrix.freeCycle > cycle ? 0 : this.choose(simd, Slot.vector, candidates, cycle);
    if (chosen === 0) return 0;
    const wave = simd.residents[oldestOf(chosen)];
    wave.tally[Tally.dualIssues]++;
    this.issue(simd, wave, cycle);
    return chosen;
  }

  /** The two kinds compete for one place in a turn. Returns the bit of the wave that issued, or 0. */
  private playMatrixOrVector(simd: Simd, openSlots: number, cycle: number): number {
    const vectorWaves = openSlots & (1 << Slot.vector) ? simd.readyFor(Slot.vector) : 0;
    const chosen = this.choose(simd, Slot.vector, simd.readyFor(Slot.matrix) | vectorWaves, cycle);
    if (chosen !== 0) this.issue(simd, simd.residents[oldestOf(chosen)], cycle);
    return chosen;
  }

  /** The bit of the wave that issues, or 0. */
  private choose(simd: Simd, slot: number, ready: number, cycle: number): number {
    const candidates = simd.prioritized ? simd.mostUrgent(ready) : ready;
    const chosen = simd.scheduler.pick(candidates, slotUnits[slot], cycle);
    if (chosen >= 0 && chosen < 32 && (candidates & (1 << chosen)) !== 0) {
      this.refusedTurns = 0;
      return 1 << chosen;
    }
    if (chosen !== -1) throw new Error(`its scheduler picked ${chosen}, which is not a ready wave`);
    if (++this.refusedTurns < MOST_REFUSED_TURNS) return 0;
    throw new SimulationError(
      `Deadlock: the scheduler of ${this.context.location.path} has passed over ready waves ${MOST_REFUSED_TURNS} ` +
        'times in a row.',
    );
  }

  private issue(simd: Simd, wave: ResidentWave, cycle: number): void {
    const { cost, tally } = wave;
    simd.unmarkReady(wave, cost.slot);
    const access = this.execute(wave, cycle);
    if (wave.ended) return this.retire(wave, cycle);

    let readyCycle = cycle + (cost.effect === Effect.matrix ? this.startMatrix(simd, wave, cycle) : cost.cycles);
    const aluCycles = cost.effect === Effect.memory ? this.startMemory(simd, wave, access, cycle) : cost.aluCycles;
    if (aluCycles > 0) {
      // Work that ended since the last turn is followed without a gap, so rates need not be multiples of a turn.
      const free = simd.vectorFreeCycle;
      const doneCycle = (free > cycle - this.turnCycles ? free : cycle) + aluCycles;
      // Dual issue frees the ALU early, but never the wave.
      readyCycle = Math.max(doneCycle, this.hasDualIssue ? readyCycle : cycle + 1);
      simd.vectorFreeCycle = this.hasDualIssue ? doneCycle : readyCycle;
      tally[Tally.vectorBusy] += aluCycles;
    }
    const next = wave.advance();
    if (cost.following === undefined && next.start !== cost.end) {
      readyCycle = Math.max(readyCycle, cycle + this.takenBranchCycles);
      tally[Tally.takenBranches]++;
      this.fetchUnit.redirect(wave);
    }
    if ((cost.locks | next.heldBy) !== 0) {
      readyCycle = Math.max(readyCycle, passInterlocks(wave, cost, next, cycle, this.interlocks));
    }
    wave.readyCycle = readyCycle;
    tally[Tally.execute] += readyCycle - cycle;
    if (cost.slot === Slot.lds) this.readiness.stall(wave, Stall.lgkmcnt, this.memory.lds.entryCycle);
    if (wave.matrixResults !== undefined) {
      this.readiness.stall(wave, Stall.matrix, wave.matrixResults.readyCycleOf(next.instruction, readyCycle));
    }

    if (cost.effect === Effect.priority) simd.notePriorities();
    if (cost.effect === Effect.barrier) {
      wave.group.atBarrier.push(wave);
      this.tryBarrier(wave.group, cycle, cycle + this.turnCycles);
    } else if (this.prepare(wave, cycle)) {
      if (wave.readyCycle <= cycle + this.turnCycles) simd.markReady(wave);
      else simd.markTimed(wave);
    }
  }

  private retire(wave: ResidentWave, cycle: number): void {
    this.endedWaves |= wave.bit;
    this.end(wave, cycle);
    this.tryBarrier(wave.group, cycle, cycle + this.turnCycles);
  }

  /** Returns the cycles for which it needs the vector ALU. */
  private startMemory(simd: Simd, wave: ResidentWave, access: MemoryAccess | undefined, cycle: number): number {
    const aluCycles = this.memory.start(wave, access, cycle);
    if (wave.cost.slot === Slot.vectorMemory) {
      const { isFull, entryCycle } = this.memory.vector;
      simd.memoryFreeCycle = isFull ? NO_CYCLE : entryCycle;
    }
    return aluCycles;
  }

  /** Returns how long it holds its wave, which goes on at its next turn while the pipeline works. */
  private startMatrix(simd: Simd, wave: ResidentWave, cycle: number): number {
    const { cycles, instruction } = wave.cost;
    const matrix = instruction.matrix!;
    simd.matrix.start(matrix, cycles, cycle);
    simd.vectorFreeCycle = Math.max(simd.vectorFreeCycle, simd.matrix.holdsVectorUntil);
    (wave.matrixResults ??= new MatrixResults()).add(matrix, cycles, cycle);
    this.countMatrix(wave, matrix);
    this.context.statistics.matrixBusyCycles.addFor(wave.tenant.launch, cycles);
    return this.turnCycles;
  }
}

function checkMnemonics({ parameters, config, location }: ComputeUnitContext): void {
  const named = { opcodeCycles: Object.keys(parameters.opcodeCycles), dualIssue: parameters.dualIssue };
  for (const [key, mnemonics] of Object.entries(named)) {
    for (const mnemonic of mnemonics) {
      const problem = describeUnknownMnemonic(mnemonic, config);
      if (problem) throw new InputError(`${location.name}.${key}: ${problem}`);
    }
  }
}

export const computeUnit = defineComponent({
  ...declaration,
  create: (context) => {
    if (context.location.index === 0) checkMnemonics(context);
    return new ComputeUnit(context);
  },
});
