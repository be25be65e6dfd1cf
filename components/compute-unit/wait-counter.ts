interface Counted<Operation> {
  readonly unanswered: number;
  readonly doneCycle: number;
  next: Operation | undefined;
}

/** `vmcnt` or `lgkmcnt`. Operations leave it in the order in which they issued (GCN3 manual, 4.4). */
export class WaitCounter<Operation extends Counted<Operation>> {
  /** When the last of the operations that have left was done. */
  settledCycle: number = 0;
  private length: number = 0;
  private oldest: Operation | undefined = undefined;
  private newest: Operation | undefined = undefined;

  get unanswered(): number {
    let count = 0;
    for (let operation = this.oldest; operation; operation = operation.next) if (operation.unanswered > 0) count++;
    return count;
  }

  add(operation: Operation): void {
    if (this.length++ === 0) this.oldest = operation;
    else this.newest!.next = operation;
    this.newest = operation;
  }

  /** Lets all but the newest `allowed` operations leave, or returns the first of them that has no answer yet. */
  settle(allowed: number): Operation | undefined {
    for (; this.length > allowed; this.length--) {
      const oldest = this.oldest!;
      if (oldest.unanswered > 0) return oldest;
      if (oldest.doneCycle > this.settledCycle) this.settledCycle = oldest.doneCycle;
      this.oldest = oldest.next;
      // Or one that V8 has moved to its old generation would keep all that follow it alive.
      oldest.next = undefined;
    }
    return undefined;
  }
}
