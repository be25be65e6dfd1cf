import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, realpathSync } from 'node:fs';
import { ExitCode } from '../cli/exit-code.ts';
import type { Report } from '../observe/report/report.ts';
import { timingWarningOf } from '../observe/report/timing-warning.ts';
import type { Result, SweepFolder } from './sweep-folder.ts';

/** How long a run that is told to stop gets to write its report. */
const GRACE_MS = 3000;
const MAX_CAUSE_LENGTH = 400;

export interface RunLimits {
  readonly timeoutSeconds?: number;
  /** Stands for all limits, Slurm's too. A run that hit one is tried again when this changes. */
  readonly description: string;
}

/** The words that start this gcnsim. */
export function ownCommand(): string[] {
  return [process.execPath, ...process.execArgv, realpathSync(process.argv[1])];
}

export function briefly(text: string): string {
  const line = text.trim().replace(/\s+/g, ' ');
  return line.length > MAX_CAUSE_LENGTH ? `${line.slice(0, MAX_CAUSE_LENGTH)}...` : line;
}

/** A run leads a process group, with the programs that it starts. */
function killGroup(leader: number): void {
  try {
    process.kill(-leader, 'SIGKILL');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

/** What the run said after its summary, or without one. */
function lastWords(log: string): string {
  return log.split(/^(?:Check .*|\d[\d,]* s: .* simulated, .*)\n/m).at(-1)!;
}

function judge(
  code: number | null,
  signal: string | null,
  report: Report | undefined,
  log: string,
): Pick<Result, 'status' | 'cause'> {
  if (signal)
    return { status: 'crashed', cause: `Ended by ${signal}${signal === 'SIGKILL' ? ', as for want of memory' : ''}.` };
  if (code === ExitCode.success) {
    const warning = report && timingWarningOf(report);
    return { status: 'ok', cause: warning && `WARNING: ${warning}.` };
  }
  if (report?.processes.some(({ check }) => check === 'failed') && code === ExitCode.wrongResult) {
    return { status: 'wrong-result', cause: briefly(/FAILED: (.*)/.exec(log)![1]) };
  }
  const words = briefly(lastWords(log));
  if (report && !report.partial && !words) return { status: 'failed', cause: `The program exited with ${code}.` };
  if (code === ExitCode.badInput) return { status: 'bad-input', cause: words };
  return { status: code === ExitCode.simulationFailed ? 'fault' : 'crashed', cause: words || `Exit code ${code}.` };
}

/** Simulates one run in a process of its own, so that no failure reaches another. Undefined if `stop` ended it. */
export async function superviseRun(
  folder: SweepFolder,
  key: string,
  limits: RunLimits,
  stop: AbortSignal,
): Promise<Result | undefined> {
  const [program, ...args] = ownCommand();
  const [output, log] = ['output.txt', 'log.txt'].map((name) => openSync(folder.runPath(key, name), 'w'));
  const startMs = performance.now();
  const child = spawn(program, [...args, 'sweep-run', folder.root, key], {
    stdio: ['ignore', output, log, 'ipc'],
    detached: true,
  });
  for (const descriptor of [output, log]) closeSync(descriptor);

  const timers: NodeJS.Timeout[] = [];
  const end = (): void => {
    child.kill('SIGTERM');
    timers.push(setTimeout(() => killGroup(child.pid!), GRACE_MS));
  };
  const { timeoutSeconds } = limits;
  const timeout = timeoutSeconds === undefined ? undefined : AbortSignal.timeout(Math.ceil(1000 * timeoutSeconds));
  for (const cause of [stop, timeout]) cause?.addEventListener('abort', end);
  const [code, signal] = (await once(child, 'exit')) as [number | null, string | null];
  for (const cause of [stop, timeout]) cause?.removeEventListener('abort', end);
  timers.forEach(clearTimeout);
  killGroup(child.pid!);

  if (stop.aborted && code !== ExitCode.success) return undefined;
  const common = { limits: limits.description, wallSeconds: (performance.now() - startMs) / 1000 };
  if (timeout?.aborted && code !== ExitCode.success) {
    return { status: 'timeout', cause: `It took more than ${timeoutSeconds} s.`, ...common };
  }
  const report = folder.readReport(key);
  const verdict = judge(code, signal, report, readFileSync(folder.runPath(key, 'log.txt'), 'utf8'));
  return {
    ...verdict,
    ...common,
    peakMemoryBytes: report?.host.peakMemoryBytes,
    ...(report && !report.partial && figuresOf(report)),
  };
}

function figuresOf(report: Report): Partial<Result> {
  const { mode, estimated, simulatedNs, instructions, stats, sharing, measurement, fastForward } = report;
  const extras = {
    ...(sharing && Object.fromEntries(Object.entries(sharing).map(([name, value]) => [`sharing.${name}`, value]))),
    ...(measurement && {
      'measurement.ns': measurement.timedNs,
      'measurement.ipc': measurement.ipc,
    }),
    ...(fastForward && { 'fastForward.timedNs': fastForward.timedNs }),
  };
  return {
    simulatedNs,
    instructions,
    stats: { ...extras, ...stats },
    ...(mode === 'functional' && { isFunctional: true }),
    ...(estimated && { isEstimated: true }),
  };
}
