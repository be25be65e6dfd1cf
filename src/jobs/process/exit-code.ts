import { sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { debuglog } from 'node:util';
import { ComponentError, InputError, OutputError, SimulationError } from '../../base/errors.ts';
import { packagePath } from '../../base/package-root.ts';
import { startWatchdog, STOP_SIGNALS, type StopSignal } from './watchdog.ts';

export const ExitCode = {
  success: 0,
  wrongResult: 1,
  badInput: 2,
  simulationFailed: 3,
  /** EX_SOFTWARE of sysexits.h. Node's own code for an uncaught error is 1, which here means a wrong result. */
  internalError: 70,
  /** EX_IOERR of sysexits.h. */
  outputFailed: 74,
  /** What a shell reports for SIGHUP. */
  hungUp: 129,
  /** What a shell reports for SIGINT. */
  interrupted: 130,
  /** What a shell reports for SIGTERM. */
  terminated: 143,
} as const;
export type ExitCode = (typeof ExitCode)[keyof typeof ExitCode];

/** A signal stopped the command. */
export class Interruption extends Error {
  constructor(
    readonly exitCode: ExitCode,
    message: string = 'Interrupted: the figures are partial.',
  ) {
    super(message);
  }
}

const SIGNAL_CODES = { SIGINT: ExitCode.interrupted, SIGTERM: ExitCode.terminated, SIGHUP: ExitCode.hungUp } as const;
/** The watchdog costs under 1% of a run this long, whose reports may take a while to make. */
const UNWATCHED_MS = 10_000;

/** Ctrl-C, SIGTERM and SIGHUP abort `stop`, so that the command can end in good order, until the result is called. */
export function abortOnSignals(stop: AbortController): () => void {
  const abort = (signal: StopSignal): void => {
    startWatchdog(signal === 'SIGINT' ? Date.now() : undefined);
    stop.abort(new Interruption(SIGNAL_CODES[signal]));
  };
  const timer = setTimeout(startWatchdog, UNWATCHED_MS).unref();
  // Not `once`: under npx, one Ctrl-C arrives twice.
  for (const signal of STOP_SIGNALS) process.on(signal, abort);
  return () => {
    clearTimeout(timer);
    for (const signal of STOP_SIGNALS) process.off(signal, abort);
  };
}

/** Says where the run is stuck, and has the listeners for the exit end child processes and remove drafts. */
export function reportForcedStop(signal: StopSignal): void {
  Error.stackTraceLimit = Infinity;
  const frame = framesOf(new Error(signal)).find(isInUsersFile);
  console.error(`Ended by force, so reports may be missing.${frame ? ` The run was in ${frame}.` : ''}`);
  process.emit('exit', SIGNAL_CODES[signal]);
}

function framesOf(error: unknown): string[] {
  return error instanceof Error ? Array.from(error.stack?.matchAll(/^\s+at (.+)$/gm) ?? [], ([, frame]) => frame) : [];
}

function isInUsersFile(frame: string): boolean {
  const own = ['dist', 'src', 'components', 'samples'].flatMap((folder) => {
    const path = packagePath(folder, sep);
    return [path, pathToFileURL(path).href];
  });
  // The bundled command line has a name in place of a path.
  const others = ['gcnsim/dist/cli-*.js', 'node_modules', 'node:'];
  return /\.[cm]?[jt]s:\d+/.test(frame) && ![...own, ...others].some((part) => frame.includes(part));
}

/** The innermost frame in a plugin is usually all that its author needs. */
function describeOrigin(error: unknown): string {
  const frames = framesOf(error);
  const frame = frames.find(isInUsersFile) ?? frames.at(0);
  return frame === undefined ? '' : `\nIt was thrown in ${frame}. Set NODE_DEBUG=gcnsim for the whole stack.`;
}

/** Prints why a command failed. Only a defect in gcnsim gets a stack trace. */
export function reportFailure(error: unknown): ExitCode {
  debuglog('gcnsim')('%O', error);
  const report = (exitCode: ExitCode, ...message: unknown[]): ExitCode => {
    console.error(...message);
    return exitCode;
  };
  if (error instanceof OutputError) return report(ExitCode.outputFailed, error.message);
  if (error instanceof InputError) return report(ExitCode.badInput, error.message);
  if (error instanceof SimulationError) return report(ExitCode.simulationFailed, error.message);
  if (error instanceof ComponentError)
    return report(ExitCode.simulationFailed, error.message + describeOrigin(error.cause));
  if (error instanceof Interruption) return report(error.exitCode, error.message);
  if (isInUsersFile(framesOf(error).at(0) ?? '')) {
    const headline = 'A plugin failed outside simulated time, as in an async function or a timer of Node';
    return report(ExitCode.simulationFailed, `${headline}: ${(error as Error).message}${describeOrigin(error)}`);
  }
  return report(ExitCode.internalError, 'Internal error:', error);
}
