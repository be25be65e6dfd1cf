import { PS_PER_NS } from '../../engine/clock.ts';
import type { MeasurementReport } from '../../observe/report/report.ts';

/** What waiting calls reject with once `measureInstructions` have run. The run is a success, but has no results. */
export class MeasurementComplete extends Error {
  override readonly name: string = 'MeasurementComplete';
}

interface Mark {
  readonly timePs: number;
  readonly timedPs: number;
  readonly instructions: number;
}

export interface WindowSources {
  readonly clockHz: number;
  nowPs(): number;
  /** The time so far, without that of the functional clock. */
  timedPs(): number;
  /** Of timed kernels. */
  instructions(): number;
  resetStatistics(): void;
}

/** Resets the statistics after a warm-up, and ends the run after a measurement. Both count timed instructions. */
export class MeasurementWindow {
  private start: Mark | undefined;

  constructor(
    private readonly warmupInstructions: number,
    private readonly measureInstructions: number,
    private readonly sources: WindowSources,
  ) {
    if (warmupInstructions === 0) this.start = { timePs: 0, timedPs: 0, instructions: 0 };
  }

  /** How many more instructions can run before `check` has something to do. */
  get remaining(): number {
    const { start } = this;
    const boundary = start ? start.instructions + this.measureInstructions : this.warmupInstructions;
    return boundary - this.sources.instructions();
  }

  check(): void {
    if (this.remaining > 0) return;
    if (this.start) throw new MeasurementComplete(`Stopped after measuring ${this.measureInstructions} instructions.`);
    this.sources.resetStatistics();
    this.start = this.mark();
  }

  report(): MeasurementReport {
    const now = this.mark();
    const start = this.start ?? now;
    const instructions = now.instructions - start.instructions;
    const timedPs = now.timedPs - start.timedPs;
    const cycles = (timedPs * this.sources.clockHz) / 1e12;
    return {
      status: !this.start ? 'warming-up' : this.remaining > 0 ? 'measuring' : 'complete',
      warmupInstructions: start.instructions,
      startNs: start.timePs / PS_PER_NS,
      endNs: now.timePs / PS_PER_NS,
      timedNs: timedPs / PS_PER_NS,
      instructions,
      ipc: cycles > 0 ? instructions / cycles : 0,
    };
  }

  private mark(): Mark {
    const { sources } = this;
    return { timePs: sources.nowPs(), timedPs: sources.timedPs(), instructions: sources.instructions() };
  }
}
