import { formatCount, formatCounted, formatDuration } from '../observe/format.ts';
import type { Progress } from '../runtime/api.ts';

const TERMINAL_DELAY_MS = 1000;
const TERMINAL_INTERVAL_MS = 250;
const LOG_INTERVAL_MS = 10_000;
const ERASE_LINE = '\r\x1b[K';

export interface ProgressOutput {
  readonly isTTY?: boolean;
  readonly columns?: number;
  write(text: string): unknown;
}

function describe(progress: Progress, elapsedMs: number): string {
  const { simulatedNs, instructions, kernelsEnded, kernelsLaunched, runningKernels } = progress;
  return [
    `${formatCount(elapsedMs / 1000)} s: ${formatDuration(simulatedNs)} simulated`,
    formatCounted(instructions, 'instruction'),
    `${formatCount(kernelsEnded)} of ${formatCounted(kernelsLaunched, 'kernel')} done`,
    ...(runningKernels.length > 0 ? [`running ${[...new Set(runningKernels)].join(' ')}`] : []),
  ].join(', ');
}

/** Shows that a long run is alive: one line that is redrawn on a terminal, and now and then a new one in a log. */
export class ProgressLine {
  private dueMs: number;
  private isShown: boolean = false;

  constructor(private readonly output: ProgressOutput) {
    this.dueMs = output.isTTY ? TERMINAL_DELAY_MS : LOG_INTERVAL_MS;
  }

  update(progress: Progress, elapsedMs: number): void {
    if (elapsedMs < this.dueMs) return;
    const { isTTY = false, columns } = this.output;
    const text = describe(progress, elapsedMs);
    // A line that wraps cannot be erased.
    this.output.write(isTTY ? ERASE_LINE + text.slice(0, columns ? columns - 1 : undefined) : `${text}\n`);
    this.isShown = isTTY;
    this.dueMs = elapsedMs + (isTTY ? TERMINAL_INTERVAL_MS : LOG_INTERVAL_MS);
  }

  erase(): void {
    if (this.isShown) this.output.write(ERASE_LINE);
    this.isShown = false;
  }
}
