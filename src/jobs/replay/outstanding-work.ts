import type { Stream } from '../../runtime/api.ts';

/** A place in a stream: after this many calls that queued work, counted over all streams. */
export interface Mark {
  readonly stream: Stream;
  readonly count: number;
}

/** The work that a program has queued and has not seen end. What that work writes depends on when one looks. */
export class OutstandingWork {
  private count: number = 0;
  private readonly lastByStream: Map<Stream, number> = new Map();
  private readonly actions: Set<Mark & { readonly action: () => void }> = new Set();

  get isEmpty(): boolean {
    return this.lastByStream.size === 0;
  }

  queue(stream: Stream): void {
    this.lastByStream.set(stream, ++this.count);
  }

  endOf(stream: Stream): Mark {
    return { stream, count: this.count };
  }

  /** Calls `action` once the program has seen the end of what the stream holds now. */
  whenSeen(stream: Stream, action: () => void): void {
    this.actions.add({ ...this.endOf(stream), action });
  }

  reach({ stream, count }: Mark): void {
    if ((this.lastByStream.get(stream) ?? Infinity) <= count) this.lastByStream.delete(stream);
    for (const entry of this.actions) {
      if (entry.stream !== stream || entry.count > count) continue;
      this.actions.delete(entry);
      entry.action();
    }
  }

  drain(gpu?: number): void {
    for (const stream of this.lastByStream.keys())
      if (gpu === undefined || stream.gpu === gpu) this.reach(this.endOf(stream));
  }
}
