// Node runs a signal's listeners only between tasks, so never while a plugin loops. A second thread listens too, and
// ends the process when the main thread does not.
import { once } from 'node:events';

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
export type StopSignal = (typeof STOP_SIGNALS)[number];

const FORCED_STOP = 'gcnsim:forcedStop';

const TIMES = {
  /** Under npx, one Ctrl-C arrives twice within this time. */
  echoMs: 100,
  /** Lets a run that is ending in good order finish, should the second Ctrl-C be a late echo. */
  afterSecondInterruptMs: 1000,
  hintMs: 2000,
  /** After SIGTERM or SIGHUP a run gets a tenth of its age, within these: a long one may be checking its results. */
  leastGraceMs: 4000,
  mostGraceMs: 25_000,
  /** For a main thread that is in a system call or in WebAssembly, where it cannot be interrupted. */
  killMs: 2000,
};

/** What the main thread tells the watchdog. */
const Flag = { hasPlugins: 0, isWriting: 1, isReadyToDie: 2 } as const;
const flags = new Int32Array(new SharedArrayBuffer(Object.keys(Flag).length * Int32Array.BYTES_PER_ELEMENT));

/** As text, since the command line is bundled as one script. Only Node's inner binding gives a worker signals. */
const PROGRAM = `
const { writeSync } = require('node:fs');
const { signals } = require('node:os').constants;
const { parentPort, workerData } = require('node:worker_threads');
const { Signal } = require('internal/test/binding').internalBinding('signal_wrap');
const { flags, Flag, TIMES, FORCED_STOP, STOP_SIGNALS } = workerData;
let { interruptedAtMs } = workerData;
const isSet = (flag) => Atomics.load(flags, flag) === 1;
const mayBeStuck = () => isSet(Flag.hasPlugins) && !isSet(Flag.isWriting);

function end(name) {
  for (const handle of handles) handle.stop();
  // The inspector can run code on the main thread in the middle of a loop.
  const session = new (require('node:inspector').Session)();
  session.connectToMainThread();
  session.post('Runtime.evaluate', { expression: 'process.emit("' + FORCED_STOP + '", "' + name + '")' });
  Atomics.wait(flags, Flag.isReadyToDie, 0, TIMES.killMs);
  process.kill(process.pid, isSet(Flag.isReadyToDie) ? name : 'SIGKILL');
}

function hint() {
  if (!isSet(Flag.isWriting)) writeSync(2, '\\nThe run has not stopped yet. A second Ctrl-C ends it, with no reports.\\n');
}

function onSignal(name) {
  if (name !== 'SIGINT') {
    const graceMs = Math.min(Math.max(100 * process.uptime(), TIMES.leastGraceMs), TIMES.mostGraceMs);
    setInterval(() => mayBeStuck() && end(name), graceMs);
  } else if (interruptedAtMs === undefined) {
    interruptedAtMs = Date.now();
    setTimeout(hint, TIMES.hintMs);
  } else if (Date.now() - interruptedAtMs > TIMES.echoMs) setTimeout(end, TIMES.afterSecondInterruptMs, name);
}

const handles = STOP_SIGNALS.map((name) => {
  const handle = Object.assign(new Signal(), { onsignal: () => onSignal(name) });
  handle.start(signals[name]);
  return handle;
});
// The terminal may be gone, and the watch must go on.
process.on('uncaughtException', () => {});
parentPort.postMessage('listening');
`;

let listening: Promise<unknown> | undefined;

/** A thread costs more than a short run can spare, so call this once it is needed. It lasts as long as the process. */
export function startWatchdog(interruptedAtMs?: number): void {
  if (listening) return;
  const worker = new (process.getBuiltinModule('node:worker_threads').Worker)(PROGRAM, {
    eval: true,
    env: {},
    execArgv: ['--expose-internals', '--no-warnings'],
    workerData: { flags, Flag, TIMES, FORCED_STOP, STOP_SIGNALS, interruptedAtMs },
  });
  listening = once(worker, 'message')
    .catch((error: Error) => console.error(`A stuck run will ignore Ctrl-C under this Node: ${error.message}`))
    .finally(() => worker.unref());
}

/** `tidyUp` runs in the middle of whatever the main thread is stuck in. The process then dies of the signal. */
export function onForcedStop(tidyUp: (signal: StopSignal) => void): void {
  process.on(FORCED_STOP, (signal: StopSignal) => {
    tidyUp(signal);
    process.removeAllListeners(signal);
    Atomics.store(flags, Flag.isReadyToDie, 1);
    Atomics.notify(flags, Flag.isReadyToDie);
    Atomics.wait(flags, Flag.isReadyToDie, 1, TIMES.killMs);
    process.kill(process.pid, 'SIGKILL');
  });
}

/** About a second's worth of elements to make or to check. */
const MANY_ELEMENTS = 2 ** 27;
/** A run that has taken this long may take as long to check, however few its elements. */
const LONG_RUN_SECONDS = 2;

/** Call it before work on this many elements that never yields. */
export function watchIfLarge(elements: number): void {
  const isLarge = elements >= MANY_ELEMENTS || process.uptime() > LONG_RUN_SECONDS;
  // Without listeners, a signal ends the process at once.
  if (isLarge && process.listenerCount('SIGINT') > 0) startWatchdog();
}

/** Until it resolves, a second Ctrl-C would go unheard. */
export async function watchFromNow(): Promise<void> {
  startWatchdog();
  await listening;
}

/** Await it before a user's code runs, which unlike gcnsim's may never return. */
export async function watchPlugins(): Promise<void> {
  Atomics.store(flags, Flag.hasPlugins, 1);
  await watchFromNow();
}

/** Meanwhile, only a second Ctrl-C forces the process to end. */
export async function whileWriting(write: () => Promise<void>): Promise<void> {
  Atomics.store(flags, Flag.isWriting, 1);
  try {
    await write();
  } finally {
    Atomics.store(flags, Flag.isWriting, 0);
  }
}
