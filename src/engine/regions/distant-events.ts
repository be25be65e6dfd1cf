export interface DistantEvent<Target> {
  readonly timePs: number;
  readonly serial: number;
  readonly rank: number;
  readonly target: Target;
  readonly payload: unknown;
}

function precedes(a: DistantEvent<unknown>, b: DistantEvent<unknown>): boolean {
  return a.timePs < b.timePs || (a.timePs === b.timePs && a.serial < b.serial);
}

/** A binary heap of the events that are too far off for a wheel. Those of one instant are first in, first out. */
export class DistantEvents<Target> {
  /** Infinity while there are none. */
  firstPs: number = Infinity;
  private readonly heap: DistantEvent<Target>[] = [];
  private serial: number = 0;

  push(timePs: number, rank: number, target: Target, payload: unknown): void {
    const { heap } = this;
    const event = { timePs, serial: this.serial++, rank, target, payload };
    let index = heap.length;
    for (; index > 0 && precedes(event, heap[(index - 1) >> 1]); index = (index - 1) >> 1) {
      heap[index] = heap[(index - 1) >> 1];
    }
    heap[index] = event;
    this.firstPs = heap[0].timePs;
  }

  shift(): DistantEvent<Target> {
    const { heap } = this;
    const first = heap[0];
    const last = heap.pop()!;
    this.firstPs = Infinity;
    if (heap.length === 0) return first;
    let index = 0;
    for (let child = 1; child < heap.length; child = 2 * index + 1) {
      if (child + 1 < heap.length && precedes(heap[child + 1], heap[child])) child++;
      if (precedes(last, heap[child])) break;
      heap[index] = heap[child];
      index = child;
    }
    heap[index] = last;
    this.firstPs = heap[0].timePs;
    return first;
  }
}
