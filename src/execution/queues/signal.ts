/** An HSA completion signal: pending until the work that owns it is done. */
export class Signal {
  /** The simulated time at which it completed. */
  completedPs: number | undefined;
  private listeners: (() => void)[] = [];

  constructor(readonly handle: number) {}

  get pending(): boolean {
    return this.completedPs === undefined;
  }

  /** Calls `listener` once, straight away if the signal has completed. */
  onComplete(listener: () => void): void {
    if (this.pending) this.listeners.push(listener);
    else listener();
  }

  complete(nowPs: number): void {
    this.completedPs = nowPs;
    const { listeners } = this;
    this.listeners = [];
    for (const listener of listeners) listener();
  }
}

export function whenAllComplete(signals: readonly Signal[], listener: () => void): void {
  let remaining = signals.length + 1;
  const countDown = (): void => {
    if (--remaining === 0) listener();
  };
  for (const signal of signals) signal.onComplete(countDown);
  countDown();
}

/** One process's pending signals, by the handles that its AQL packets carry. */
export class SignalTable {
  private readonly pending: Map<number, Signal> = new Map();
  private nextHandle: number = 1;

  create(): Signal {
    const signal = new Signal(this.nextHandle++);
    this.pending.set(signal.handle, signal);
    signal.onComplete(() => this.pending.delete(signal.handle));
    return signal;
  }

  /** Undefined for the null handle, and once the signal has completed. */
  find(handle: number): Signal | undefined {
    return this.pending.get(handle);
  }
}
