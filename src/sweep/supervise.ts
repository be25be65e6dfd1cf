import { once } from 'node:events';
import { closeSync, realpathSync } from 'node:fs';
import { setImmediate as nextTurn, setTimeout as delay } from 'node:timers/promises';
import { InputError } from '../base/errors.ts';
import { ExitCode } from '../jobs/process/exit-code.ts';
import { endSession, killGroup, spawnGuarded } from './guarded-process.ts';
import { figuresOf, judge } from './results/verdict.ts';
import { openPipes, RunLog, type Pipe } from './run-log.ts';
import type { Result, SweepFolder, Task } from './sweep-folder.ts';

/** How long a run that is told to stop gets to write its report. */
const GRACE_MS = 3000;

export interface RunLimits {
  readonly timeoutSeconds?: number;
  /** Stands for all limits, Slurm's too. A run that hit one is tried again when this changes. */
  readonly description: string;
}

interface RunEnd {
  readonly code: number | null;
  readonly signal: string | null;
  readonly hasTimedOut: boolean;
  /** Its end. */
  readonly log: string;
  /** Why the log or the output is not whole. */
  readonly writeFailure: string | undefined;
}

/** The words that start this gcnsim. */
export function ownCommand(): string[] {
  return [process.execPath, ...process.execArgv, realpathSync(process.argv[1])];
}

async function runToEnd(folder: SweepFolder, key: string, limits: RunLimits, stop: AbortSignal): Promise<RunEnd> {
  const task = folder.readRecord<Task>(folder.runPath(key, 'task.json'));
  const hasPrograms = task?.applications.some(({ kind }) => kind === 'exec');
  const pipes: Pipe[] | undefined = hasPrograms ? openPipes(2) : undefined;
  const command = [...ownCommand(), 'sweep-run', folder.root, key];
  const child = spawnGuarded(command, pipes?.map(({ writer }) => writer) ?? ['pipe', 'pipe']);
  for (const { writer } of pipes ?? []) closeSync(writer);
  await once(child, 'spawn');
  const output = new RunLog(pipes?.[0].reader ?? child.stdout!, folder.runPath(key, 'output.txt'), "the run's output");
  const log = new RunLog(pipes?.[1].reader ?? child.stderr!, folder.runPath(key, 'log.txt'), "the run's log");

  const timers: NodeJS.Timeout[] = [];
  const end = (): void => {
    child.kill('SIGTERM');
    timers.push(setTimeout(() => child.kill('SIGKILL'), GRACE_MS));
  };
  const { timeoutSeconds } = limits;
  const timeout = timeoutSeconds === undefined ? undefined : AbortSignal.timeout(Math.ceil(1000 * timeoutSeconds));
  for (const cause of [stop, timeout]) cause?.addEventListener('abort', end);
  const [code, signal] = (await once(child, 'exit')) as [number | null, string | null];
  const hasTimedOut = timeout?.aborted ?? false;
  for (const cause of [stop, timeout]) cause?.removeEventListener('abort', end);
  timers.forEach(clearTimeout);
  if (hasPrograms) await endSession(child);
  else killGroup(child);

  // A daemon that a program has started may hold the pipes for ever. One more turn reads what is in them.
  await Promise.race([Promise.all([output.ended, log.ended]), delay(GRACE_MS, undefined, { ref: false })]);
  await nextTurn();
  for (const each of [output, log]) each.close();
  return { code, signal, hasTimedOut, log: log.tail, writeFailure: output.failure ?? log.failure };
}

/** Simulates one run in a process of its own, so that no failure reaches another. Undefined if `stop` ended it. */
export async function superviseRun(
  folder: SweepFolder,
  key: string,
  limits: RunLimits,
  stop: AbortSignal,
): Promise<Result | undefined> {
  const startMs = performance.now();
  const end = await runToEnd(folder, key, limits, stop).catch((error: unknown) => {
    if (error instanceof InputError) return error;
    throw error;
  });
  const common = { limits: limits.description, wallSeconds: (performance.now() - startMs) / 1000 };
  if (end instanceof InputError) return { status: 'bad-input', cause: end.message, ...common };
  const { code, signal, hasTimedOut, log, writeFailure } = end;
  if (signal) folder.removeDrafts(key);
  if (stop.aborted && code !== ExitCode.success) return undefined;
  if (writeFailure) return { status: 'write-failed', cause: writeFailure, ...common };
  if (hasTimedOut && code !== ExitCode.success) {
    return { status: 'timeout', cause: `It took more than ${limits.timeoutSeconds} s.`, ...common };
  }
  const report = folder.readReport(key);
  return {
    ...judge(code, signal, report, log),
    ...common,
    peakMemoryBytes: report?.host.peakMemoryBytes,
    reportBytes: report && folder.reportBytes(key),
    ...(report && !report.partial && figuresOf(report)),
  };
}
