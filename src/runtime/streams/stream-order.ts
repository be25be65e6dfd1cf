import { whenAllComplete, type Signal } from '../../execution/queues/signal.ts';
import type { PacketScope } from '../../protocol/kernel/device-work.ts';
import type { LaunchPart, PreparedLaunch } from '../launch/prepared-launch.ts';
import type { StreamState } from '../platform/platform-process.ts';
import type { ProcessContext } from '../platform/process-context.ts';
import { NULL_STREAM_ID, rankOf, type StreamSettings } from './stream-options.ts';
import { StreamQueue } from './stream-queue.ts';

/**
 * Keeps one stream's work in order. Kernels go through its AQL queues, copies and callbacks go past them, and barrier
 * packets tie the two together and to other streams.
 */
export class StreamOrder implements StreamState {
  readonly id: number;
  readonly gpu: number;
  readonly nonBlocking: boolean;
  readonly home: StreamQueue;
  tail: Signal | undefined;
  /** By GPU. A launch that is spread adds those beside `home`. */
  private readonly queues: Map<number, StreamQueue> = new Map();
  /** Signals of other streams that earlier work of this one already waits for. */
  private readonly awaited: WeakSet<Signal> = new WeakSet();
  /** The last work did not go through `home`, which therefore does not wait for it by itself. */
  private tailIsOutside: boolean = false;
  /** A kernel's stores may still be in the GPU's caches. */
  private unreleased: boolean = false;
  private acquiredWrites: number = 0;

  constructor(
    private readonly context: ProcessContext,
    private readonly settings: StreamSettings,
  ) {
    this.id = settings.id;
    this.gpu = settings.gpu;
    this.nonBlocking = settings.nonBlocking;
    this.home = this.queueOn(this.gpu);
    context.streams.add(this);
  }

  launch(prepared: PreparedLaunch, parts: readonly LaunchPart[]): void {
    if (parts.some(({ gpu }) => gpu !== this.gpu)) return this.launchOnSeveral(prepared, parts);
    const { outsideWrites } = this.context;
    const dependencies = this.dependencies();
    if (dependencies.length > 0) this.barrier(dependencies, 'none');
    const acquireScope = this.acquiredWrites === outsideWrites ? 'agent' : 'system';
    this.acquiredWrites = outsideWrites;
    this.unreleased = true;
    this.setTail(this.home.dispatch(prepared, parts[0], acquireScope, 'agent'), false);
  }

  /** Queues work that no AQL packet stands for. `start` is called once all before it is done, and visible to it. */
  outside(start: (done: () => void) => void): void {
    const { platform, signals, thread } = this.context;
    const before = this.settledTail();
    const signal = signals.create();
    const done = (): void => signal.complete(platform.engine.nowPs);
    platform.loop.submit(thread, () => whenAllComplete(before, () => start(done)));
    this.setTail(signal, true);
  }

  /** A signal that completes when the work so far is done, and visible outside its GPU. */
  release(): Signal {
    return this.barrier(this.dependencies(), this.unreleased ? 'system' : 'none');
  }

  waitFor(signal: Signal): void {
    this.barrier([signal, ...this.dependencies()], 'none');
  }

  /** What the host waits for when it waits for this stream. For the null stream, that is all it would wait for. */
  outstanding(): Signal[] {
    const own = this.tail ? [this.tail] : [];
    return this.id === NULL_STREAM_ID ? [...own, ...this.coupledTails()] : own;
  }

  destroy(): void {
    whenAllComplete(this.outstanding(), () => {
      this.context.streams.delete(this);
      for (const queue of this.queues.values()) queue.destroy();
    });
  }

  describeWait(): string {
    const place = `stream ${this.id} of process "${this.context.name}" on GPU ${this.gpu}`;
    return `${place} has work outstanding, with ${this.home.unfinishedLaunches} unfinished launches`;
  }

  /** Each GPU reads what the others wrote before, and the next work may be on any of them: all fences are system-wide. */
  private launchOnSeveral(prepared: PreparedLaunch, parts: readonly LaunchPart[]): void {
    const before = this.settledTail();
    const signals = parts.map((part) => {
      const queue = this.queueOn(part.gpu);
      if (before.length > 0) queue.barrier(before, 'none');
      return queue.dispatch(prepared, part, 'system', 'system');
    });
    this.context.outsideWrites++;
    this.barrier(signals, 'none');
  }

  private queueOn(gpu: number): StreamQueue {
    const { id, priority, computeUnits } = this.settings;
    const queue =
      this.queues.get(gpu) ?? new StreamQueue(this.context, gpu, { id, priority: rankOf(priority), computeUnits });
    this.queues.set(gpu, queue);
    return queue;
  }

  /** What work outside `home` must wait for. It does not go through this GPU's caches, so they are written back. */
  private settledTail(): Signal[] {
    const waitsForOthers = this.coupledTails().some((tail) => !this.awaited.has(tail));
    if (this.unreleased || waitsForOthers) this.barrier(this.dependencies(), 'system');
    return this.tail?.pending ? [this.tail] : [];
  }

  /** The null stream waits for the GPU's blocking streams, and they wait for it. */
  private coupledTails(): Signal[] {
    const { gate, streams } = this.context;
    const tails = gate?.pending ? [gate] : [];
    if (this.nonBlocking) return tails;
    for (const { id, gpu, nonBlocking, tail } of streams) {
      const isCoupled = gpu === this.gpu && !nonBlocking && (id === NULL_STREAM_ID) !== (this.id === NULL_STREAM_ID);
      if (isCoupled && tail?.pending) tails.push(tail);
    }
    return tails;
  }

  /** What the next packet must wait for, beyond the packets before it. The caller must see that it does. */
  private dependencies(): Signal[] {
    const signals = this.tailIsOutside && this.tail?.pending ? [this.tail] : [];
    for (const tail of this.coupledTails()) {
      if (this.awaited.has(tail)) continue;
      this.awaited.add(tail);
      signals.push(tail);
    }
    return signals;
  }

  private barrier(dependencies: readonly Signal[], releaseScope: PacketScope): Signal {
    if (releaseScope === 'system') this.unreleased = false;
    return this.setTail(this.home.barrier(dependencies, releaseScope), false);
  }

  private setTail(signal: Signal, isOutside: boolean): Signal {
    this.tailIsOutside = isOutside;
    return (this.tail = signal);
  }
}
