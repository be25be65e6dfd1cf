import { RangeTree } from './range-tree.ts';

interface FreeRange {
  readonly start: number;
  readonly end: number;
}

const startOf = ({ start }: FreeRange): number => start;
const sizeOf = ({ start, end }: FreeRange): number => end - start;

/** Hands out parts of a range of numbers, lowest first, and joins the parts that come back. */
export class RangeAllocator {
  /** Never adjacent. */
  private readonly free: RangeTree<FreeRange> = new RangeTree(startOf, sizeOf);
  /** Nothing at or above this has ever been handed out. */
  untouchedFrom: number;
  freeBytes: number;

  constructor(start: number, end: number) {
    if (end > start) this.free.add({ start, end });
    this.untouchedFrom = start;
    this.freeBytes = end - start;
  }

  /** Returns the start of the part, or undefined when no gap is large enough. */
  take(sizeBytes: number): number | undefined {
    const range = this.free.firstFit(sizeBytes);
    if (range === undefined) return undefined;
    const { start, end } = range;
    this.free.delete(range);
    if (start + sizeBytes < end) this.free.add({ start: start + sizeBytes, end });
    this.untouchedFrom = Math.max(this.untouchedFrom, start + sizeBytes);
    this.freeBytes -= sizeBytes;
    return start;
  }

  giveBack(start: number, sizeBytes: number): void {
    if (sizeBytes === 0) return;
    const joined = { start, end: start + sizeBytes };
    const before = this.free.atOrBelow(start);
    const after = this.free.above(start);
    if (before?.end === joined.start) {
      this.free.delete(before);
      joined.start = before.start;
    }
    if (after?.start === joined.end) {
      this.free.delete(after);
      joined.end = after.end;
    }
    this.free.add(joined);
    this.freeBytes += sizeBytes;
  }
}
