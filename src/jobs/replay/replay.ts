import { crc32 } from 'node:zlib';
import { InputError } from '../../base/errors.ts';
import type { DeviceBuffer, HostProcess, Module } from '../../runtime/api.ts';
import { bytesOf, createElementArray, viewAsElements, type TypedArray } from '../../runtime/memory/element-types.ts';
import { createPollPacer, type PollPacer } from '../../runtime/platform/poll-pacer.ts';
import { PollingLoops } from './polling-loops.ts';
import type { Recording } from './recording.ts';
import {
  isIdle,
  isQuery,
  mapObjects,
  PROCESS_ID,
  type BufferHandle,
  type CallStep,
  type Handle,
  type Step,
} from './steps.ts';

type Methods = Record<string, (...args: unknown[]) => unknown>;

/** The program might have done something else alone. The message says why, and reads after "because". */
export class Unreplayable extends Error {}

const OTHER_ANSWER = 'it asks whether work is done other than in a plain polling loop, and alone the answer differs';
const OTHER_VALUES =
  'alone its kernels give other values, as with a race, a clock or the order of atomics, and it goes on after reading them';

/** Does to a fresh process what a program did to its own, and checks that it would have seen the same. */
export async function replay(recording: Recording, host: HostProcess): Promise<void> {
  try {
    if (recording.refusal) throw new Unreplayable(recording.refusal);
    await new Replay(recording, host).run();
  } finally {
    recording.close();
  }
}

class Replay {
  private readonly objects: Map<number, unknown>;
  private readonly destinations: Map<number, { readonly array: TypedArray; source?: number }> = new Map();
  private readonly loops: PollingLoops = new PollingLoops();
  private readonly pacePoll: PollPacer;
  private position: number = 0;
  private callbacksRun: number = 0;
  /** The addresses from which the program has read other values than it did. */
  private readonly differing: Set<number | undefined> = new Set();
  private freeMemoryDiffers: boolean = false;
  /** From a callback, which the process would report as a fault. */
  private callbackFailure: Unreplayable | undefined;

  constructor(
    private readonly recording: Recording,
    private readonly host: HostProcess,
  ) {
    this.objects = new Map([[PROCESS_ID, host]]);
    this.pacePoll = createPollPacer(host);
  }

  async run(): Promise<void> {
    const steps = this.recording.steps();
    try {
      for (const step of steps) {
        if (!isIdle(step)) this.position++;
        let answer = await this.take(step);
        if (isQuery(step) && answer !== step.answer) {
          if (answer && !this.loops.shorten(step.target.id, steps)) throw new Unreplayable(OTHER_ANSWER);
          answer ||= await this.pollOn(step, step.target.id);
        }
        if (!this.loops.follow(step, answer)) throw new Unreplayable(OTHER_ANSWER);
      }
    } catch (error) {
      throw this.callbackFailure ?? error;
    }
  }

  private async pollOn(query: CallStep, id: number): Promise<true> {
    const turn = this.loops.turnOf(id);
    if (!turn) throw new Unreplayable(OTHER_ANSWER);
    do for (const step of turn) await this.take(step);
    while (!(await this.take(query)));
    return true;
  }

  private async take(step: Step): Promise<unknown> {
    switch (step.kind) {
      case 'call':
        return this.call(step);
      case 'pace':
        return this.pacePoll(step.isPoll);
      case 'write': {
        const view = bytesOf(this.bufferOf(step.buffer).view());
        const [bytes, changed] = [this.recording.load(step.bytes), this.recording.load(step.changed)];
        for (let index = 0; index < bytes.length; index++)
          if ((changed[index >>> 3] >> (index & 7)) & 1) view[index] = bytes[index];
        return undefined;
      }
      case 'view':
        if (crc32(bytesOf(this.bufferOf(step.buffer).view())) === step.checksum) return undefined;
        if (!step.afterSleep) return this.differing.add(step.buffer.address);
        throw new Unreplayable('it sleeps while the GPU writes pinned or managed memory, and alone finds other values');
      case 'copied': {
        const { array, source } = this.destinations.get(step.id)!;
        this.destinations.delete(step.id);
        return crc32(bytesOf(array)) !== step.checksum && this.differing.add(source);
      }
      case 'deadline':
        if (step.nowNs === this.host.nowNs) return undefined;
        throw new Unreplayable('it waits until its clock reaches some time, and alone the clock reads otherwise');
      case 'woke':
        if (step.callbacks === this.callbacksRun) return undefined;
        throw new Unreplayable('it sleeps while a callback is outstanding, and alone that runs at another point');
    }
  }

  private async call(step: CallStep): Promise<unknown> {
    const { method, failed, resultId } = step;
    this.checkIsUnaffected(step);
    const [target, ...args] = mapObjects([step.target, ...step.args], (object) =>
      'is' in object ? this.resolve(object as Handle) : undefined,
    ) as [Methods, ...unknown[]];
    if (method === 'copy' && ArrayBuffer.isView(args[0])) {
      const destination = this.destinations.get((step.args[0] as { id: number }).id);
      if (destination) destination.source = (args[1] as Partial<DeviceBuffer>).address;
    }
    let result: unknown;
    try {
      result = await target[method](...args);
    } catch (error) {
      if (failed && error instanceof InputError) return undefined;
      throw error;
    }
    if (failed) {
      const what = method === 'allocate' ? 'an allocation' : `a call of ${method}`;
      throw new Unreplayable(`${what} that failed beside the other programs succeeds alone`);
    }
    if (method === 'freeMemoryBytes' && result !== step.answer) this.freeMemoryDiffers = true;
    if (resultId !== undefined) {
      const objects = method === 'loadModule' ? (result as Module).kernels : [result];
      for (const [index, object] of objects.entries()) this.objects.set(resultId + index, object);
    }
    return result;
  }

  /** What a program has seen matters only if it may have decided on more work. */
  private checkIsUnaffected({ method, args }: CallStep): void {
    if (method === 'allocate' && this.freeMemoryDiffers)
      throw new Unreplayable('it allocates after asking how much memory is free, and alone more is');
    if (this.differing.size === 0) return;
    const readsAgain = method === 'copy' && this.differing.has((args[1] as Partial<BufferHandle>).address);
    if (method === 'launch' || readsAgain) throw new Unreplayable(OTHER_VALUES);
  }

  private resolve(handle: Handle): unknown {
    switch (handle.is) {
      case 'object':
        return this.objects.get(handle.id);
      case 'buffer':
        return this.bufferOf(handle);
      case 'bytes':
        return viewAsElements(handle.type, this.recording.load(handle.extent));
      case 'destination': {
        const array = createElementArray(handle.type, handle.length);
        this.destinations.set(handle.id, { array });
        return array;
      }
      case 'callback':
        return () => this.callBack(handle.id);
    }
  }

  private bufferOf({ address, sizeBytes, type }: BufferHandle): DeviceBuffer {
    const whole = this.host.bufferAt(address);
    if (!whole) throw new Unreplayable('it uses memory that it has freed');
    const start = address - whole.address;
    return whole.subarray(start, start + sizeBytes).as(type);
  }

  private async callBack(id: number): Promise<void> {
    const { steps = [], position } = this.recording.callbacks.get(id) ?? {};
    try {
      // Its writes include those that the program made before it, which must not move past the program's other work.
      if (position !== this.position && !steps.every(isIdle))
        throw new Unreplayable('a callback changes memory or calls the GPU, and alone it runs at another point');
      for (const step of steps) await this.take(step);
    } catch (error) {
      if (error instanceof Unreplayable) this.callbackFailure ??= error;
      throw error;
    }
    this.callbacksRun++;
  }
}
