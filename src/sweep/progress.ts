import { formatCount } from '../observe/format.ts';
import type { Run } from './plan/plan.ts';
import type { Result } from './sweep-folder.ts';

function formatSeconds(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

interface Tally {
  waiting: number;
  done: number;
  seconds: number;
}

/** Prints a line for each run that ends, with an estimate of the time left. */
export class SweepProgress {
  private readonly byWorkload: Map<string, Tally> = new Map();
  private ended: number = 0;

  constructor(
    private readonly runs: readonly Run[],
    private readonly labels: ReadonlyMap<Run, string>,
  ) {
    for (const { workload } of runs) {
      if (!this.byWorkload.has(workload)) this.byWorkload.set(workload, { waiting: 0, done: 0, seconds: 0 });
      this.byWorkload.get(workload)!.waiting++;
    }
  }

  /** `atOnce` is how many runs are under way side by side. */
  runEnded(run: Run, { status, wallSeconds = 0 }: Result, atOnce: number): void {
    const tally = this.byWorkload.get(run.workload)!;
    tally.waiting--;
    tally.done++;
    tally.seconds += wallSeconds;
    const remaining = this.runs.length - ++this.ended;
    const left =
      remaining > 0 ? `, about ${formatSeconds(this.workLeftSeconds() / Math.min(atOnce, remaining))} left` : '';
    console.error(
      `[${formatCount(this.ended)}/${formatCount(this.runs.length)}${left}] ${this.labels.get(run)}: ${status}`,
    );
  }

  /** A workload's runs are taken to be alike. One that has had none is taken to be like the rest. */
  private workLeftSeconds(): number {
    const tallies = [...this.byWorkload.values()];
    const meanSeconds = tallies.reduce((sum, { seconds }) => sum + seconds, 0) / this.ended;
    return tallies.reduce(
      (sum, { waiting, done, seconds }) => sum + waiting * (done > 0 ? seconds / done : meanSeconds),
      0,
    );
  }
}
