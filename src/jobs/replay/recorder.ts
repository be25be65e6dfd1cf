import { fileURLToPath } from 'node:url';
import { crc32 } from 'node:zlib';
import { readCodeObjectFile } from '../../code-object/read.ts';
import type { DeviceBuffer, HostProcess, Module, Stream } from '../../runtime/api.ts';
import { RuntimeBuffer } from '../../runtime/memory/device-buffer.ts';
import { bytesOf, elementTypeOf, type TypedArray } from '../../runtime/memory/element-types.ts';
import { createPollPacer, type PollPacer } from '../../runtime/platform/poll-pacer.ts';
import { OutstandingWork, type Mark } from './outstanding-work.ts';
import type { Recording } from './recording.ts';
import { isIdle, mapObjects, PROCESS_ID, type BufferHandle, type CallStep, type Handle, type Step } from './steps.ts';
import { ViewWatcher } from './view-watcher.ts';

type Methods = Record<string, (...args: unknown[]) => unknown>;

/** These take no time and change nothing. */
const LOOK_UPS = ['bufferAt', 'subarray', 'as', 'advice', 'kernel', 'symbol'];
/** Simulated time passes in these. */
const WAITS = ['synchronize', 'sleep', 'query', 'elapsedNsSince', 'free', 'exit'];
const QUEUE_WORK = ['launch', 'copy', 'fill', 'prefetch', 'callback'];
/** These hide a stream or a transfer, which the recorder would have to see. */
const UNRECORDED = ['upload', 'read', 'write'];
/** A program that reads its clock this often in a row is waiting for it. */
const SPINNING_READINGS = 64;
const NS_PER_US = 1000;

/** Stands between a program and its simulated process, and writes down all that the program does to it. */
export class Recorder {
  /** The program uses these two in place of the real ones. */
  readonly host: HostProcess;
  readonly pacePoll: PollPacer;
  private readonly ids: WeakMap<object, number> = new WeakMap();
  private readonly proxies: WeakMap<object, object> = new WeakMap();
  private readonly originals: WeakMap<object, object> = new WeakMap();
  private readonly eventMarks: WeakMap<object, Mark> = new WeakMap();
  private readonly outstanding: OutstandingWork = new OutstandingWork();
  private readonly views: ViewWatcher;
  private nextId: number = PROCESS_ID + 1;
  /** The steps so far that are not idle. */
  private position: number = 0;
  private callbacksRun: number = 0;
  private callbackSteps: Step[] | undefined;
  private isWaiting: boolean = false;
  /** The last query has failed, and only time has passed since. */
  private isPolling: boolean = false;
  private hasJustSlept: boolean = false;
  /** The polls in a row that were not queries. */
  private clockReadings: number = 0;
  private hasJustReadClock: boolean = false;

  constructor(
    private readonly process: HostProcess,
    private readonly recording: Recording,
  ) {
    this.ids.set(process, PROCESS_ID);
    this.host = this.wrap(process);
    this.views = new ViewWatcher(recording, (step) => this.add(step));
    const pacePoll = createPollPacer(process);
    let wasPoll = false;
    this.pacePoll = (isPoll): void => {
      if (isPoll || wasPoll) this.addAction({ kind: 'pace', isPoll });
      this.hasJustReadClock = !isPoll && this.clockReadings > 0;
      this.clockReadings = isPoll ? this.clockReadings + 1 : 0;
      wasPoll = isPoll;
      pacePoll(isPoll);
      if (this.clockReadings === SPINNING_READINGS) this.noteDeadline();
    };
  }

  private wrap<Real extends object>(real: Real): Real {
    if (this.proxies.has(real)) return this.proxies.get(real) as Real;
    const proxy = new Proxy(real, {
      get: (_, name): unknown => {
        const value: unknown = Reflect.get(real, name);
        return typeof value === 'function'
          ? (...args: unknown[]): unknown => this.call(real, String(name), args)
          : value;
      },
    });
    this.proxies.set(real, proxy);
    this.originals.set(proxy, real);
    return proxy;
  }

  /** Undefined for plain data, which may hold proxies in turn. */
  private unwrap(object: object): object | undefined {
    const isPlain = Array.isArray(object) || Object.getPrototypeOf(object) === Object.prototype;
    return this.originals.get(object) ?? (isPlain ? undefined : object);
  }

  private call(target: object, method: string, given: readonly unknown[]): unknown {
    const args = mapObjects(given, (object) => this.unwrap(object)) as unknown[];
    const invoke = (): unknown => (target as Methods)[method](...args);
    if (method === 'view') return this.view(target as DeviceBuffer);
    if (LOOK_UPS.includes(method)) {
      const found = invoke();
      return found instanceof RuntimeBuffer ? this.wrap(found) : found;
    }
    // Only its first use makes the null stream.
    if (method === 'nullStream' && this.proxies.has(invoke() as Stream)) return this.proxies.get(invoke() as Stream);
    if (UNRECORDED.includes(method) || (method === 'launch' && target === this.process))
      this.recording.refuse(`it calls ${method}, which is not recorded`);
    if (method === 'callback') args[0] = this.watchCallback(args[0] as () => void | Promise<void>);
    const step = this.describe(target, method, args);
    this.addAction(step);
    const fail = (error: unknown): never => {
      step.failed = true;
      throw error;
    };
    let result: unknown;
    try {
      result = invoke();
    } catch (error) {
      fail(error);
    }
    if (!(result instanceof Promise)) return this.finish(step, target, args, result);
    const waits = WAITS.includes(method);
    if (waits) this.isWaiting = true;
    return result
      .finally(() => (this.isWaiting &&= !waits))
      .then((value: unknown) => this.finish(step, target, args, value), fail);
  }

  private describe(target: object, method: string, args: readonly unknown[]): CallStep {
    const stored = args.map((value, index) => {
      if (method === 'copy' && index === 0 && ArrayBuffer.isView(value)) {
        const array = value as TypedArray;
        return { is: 'destination', id: this.nextId++, type: elementTypeOf(array), length: array.length };
      }
      const namesCode = method === 'loadModule' && (typeof value === 'string' || value instanceof URL);
      const contents = namesCode ? contentsOfModule(value) : value;
      return mapObjects(contents, (object) => this.handleOf(object));
    });
    return { kind: 'call', target: this.handleOf(target)!, method, args: stored };
  }

  private handleOf(object: object): Handle | undefined {
    if (object instanceof RuntimeBuffer) return handleOfBuffer(object);
    if (this.ids.has(object))
      return { is: typeof object === 'function' ? 'callback' : 'object', id: this.ids.get(object)! };
    if (typeof object === 'function') {
      this.recording.refuse('it passes a function that is not recorded');
      return { is: 'callback', id: this.nextId++ };
    }
    if (!ArrayBuffer.isView(object)) return undefined;
    const array = object as TypedArray;
    return { is: 'bytes', type: elementTypeOf(array) ?? 'u8', extent: this.recording.store(bytesOf(array)) };
  }

  /** Notes what a call has given and what the program now knows, and returns the result for the program. */
  private finish(step: CallStep, target: object, args: readonly unknown[], result: unknown): unknown {
    const { method } = step;
    if (method === 'query' || method === 'freeMemoryBytes') step.answer = result as boolean | number;
    if (method === 'query') [this.isPolling, this.clockReadings] = [!result, 0];
    // A length that a programmer has chosen is round.
    if (method === 'sleep' && this.hasJustReadClock && (args[0] as number) % NS_PER_US !== 0) this.noteDeadline();
    if (QUEUE_WORK.includes(method)) this.noteQueued(step, target as Stream, args[0]);
    if (method === 'synchronize' || (method === 'query' && result)) this.noteDone(target, args[0]);
    if (method === 'sleep' && args[0] !== 0 && !this.isPolling && !this.outstanding.isEmpty) {
      this.add({ kind: 'woke', callbacks: this.callbacksRun });
      this.hasJustSlept = true;
    }
    if (typeof result !== 'object' || result === null) return result;
    if (method === 'record') this.eventMarks.set(result, this.outstanding.endOf(target as Stream));
    if (!(result instanceof RuntimeBuffer)) {
      step.resultId = this.nextId;
      for (const object of method === 'loadModule' ? (result as Module).kernels : [result])
        this.ids.set(object, this.nextId++);
    }
    return this.wrap(result);
  }

  private noteDeadline(): void {
    if (!this.isPolling) this.add({ kind: 'deadline', nowNs: this.process.nowNs });
  }

  private noteQueued({ method, args: [handle] }: CallStep, stream: Stream, destination: unknown): void {
    this.outstanding.queue(stream);
    if (method !== 'copy' || !ArrayBuffer.isView(destination)) return;
    const { id } = handle as { id: number };
    this.outstanding.whenSeen(stream, () =>
      this.add({ kind: 'copied', id, checksum: crc32(bytesOf(destination as TypedArray)) }),
    );
  }

  private noteDone(target: object, gpu: unknown): void {
    if (target === this.process) this.outstanding.drain(gpu as number | undefined);
    else this.outstanding.reach(this.eventMarks.get(target) ?? this.outstanding.endOf(target as Stream));
  }

  private view(buffer: DeviceBuffer): TypedArray {
    const array = buffer.view();
    const [handle, bytes] = [handleOfBuffer(buffer), bytesOf(array)];
    this.views.watch(handle, bytes);
    if (!this.callbackSteps && (this.hasJustSlept || this.outstanding.isEmpty))
      this.views.noteContents(handle, bytes, this.hasJustSlept);
    return array;
  }

  /** Time stands still in a callback, so all that happens meanwhile is its doing. */
  private watchCallback(action: () => void | Promise<void>): () => Promise<void> {
    const id = this.nextId++;
    const watched = async (): Promise<void> => {
      this.views.settle();
      const steps: Step[] = (this.callbackSteps = []);
      try {
        await action();
        this.views.settle();
      } finally {
        this.callbackSteps = undefined;
        this.callbacksRun++;
        if (steps.length > 0) this.recording.callbacks.set(id, { steps, position: this.position });
      }
    };
    this.ids.set(watched, id);
    return watched;
  }

  private addAction(step: Step): void {
    this.views.settle();
    if (this.isWaiting && !this.callbackSteps)
      this.recording.refuse('one of its threads or processes makes a call while another waits for the GPU');
    this.hasJustSlept = false;
    this.add(step);
  }

  private add(step: Step): void {
    if (this.callbackSteps) return void this.callbackSteps.push(step);
    if (!isIdle(step)) [this.position, this.isPolling] = [this.position + 1, false];
    this.recording.add(step);
  }
}

function handleOfBuffer({ address, sizeBytes, type }: DeviceBuffer): BufferHandle {
  return { is: 'buffer', address, sizeBytes, type };
}

/** The program may delete the file, as one that compiles its kernels does. One that is unreadable fails again. */
function contentsOfModule(source: string | URL): Uint8Array | string {
  const file = source instanceof URL ? fileURLToPath(source) : source;
  try {
    return readCodeObjectFile(file);
  } catch {
    return file;
  }
}
