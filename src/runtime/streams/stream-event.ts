import { inspect } from 'node:util';
import { InputError } from '../../base/errors.ts';
import { PS_PER_NS } from '../../engine/clock.ts';
import type { Signal } from '../../execution/queues/signal.ts';
import type { StreamEvent } from '../api.ts';
import type { ProcessContext } from '../platform/process-context.ts';

export class RuntimeEvent implements StreamEvent {
  readonly #context: ProcessContext;
  readonly #signal: Signal;

  constructor(
    context: ProcessContext,
    signal: Signal,
    readonly gpu: number,
  ) {
    this.#context = context;
    this.#signal = signal;
  }

  /** Throws unless `event` is one that `user` recorded. */
  static signalOf(event: StreamEvent, user: ProcessContext): Signal {
    if (!(event instanceof RuntimeEvent)) {
      throw new InputError(`${inspect(event, { depth: -1 })} is not an event. Get one from stream.record().`);
    }
    if (event.#context === user) return event.#signal;
    throw new InputError(`The event belongs to process "${event.#context.name}". Processes cannot share events.`);
  }

  async query(): Promise<boolean> {
    await this.#context.waitFor([]);
    return !this.#signal.pending;
  }

  synchronize(): Promise<void> {
    return this.#context.waitFor([this.#signal]);
  }

  async elapsedNsSince(start: StreamEvent): Promise<number> {
    const first = RuntimeEvent.signalOf(start, this.#context);
    await this.#context.waitFor([first, this.#signal]);
    return (this.#signal.completedPs! - first.completedPs!) / PS_PER_NS;
  }
}
