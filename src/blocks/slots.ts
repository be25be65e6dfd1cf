import { WHOLE_LINE } from '../protocol/memory/line-list.ts';
import { NOT_FOUND } from './cache-line.ts';

const HIGH_BITS = 29;
const HIGH_MASK = (1 << HIGH_BITS) - 1;
const PREFETCHED = 1 << HIGH_BITS;
/** All of the line is dirty. */
const DIRTY = 2 << HIGH_BITS;
/** The line is valid or dirty in part, and `masks` says where. */
const MASKED = 4 << HIGH_BITS;

const EACH_BYTE = 0x01010101;
const TOP_BITS = 0x80808080 | 0;

/** A byte that tells most lines of a set apart. Its top bit says that the way is in use. */
function markOf(low: number): number {
  return (Math.imul(low, 0x9e3779b1 | 0) >>> 25) | 0x80;
}

/** Which of four bytes is the first whose top bit is set. */
function firstByteOf(topBits: number): number {
  return (31 - Math.clz32(topBits & Math.imul(topBits, -1))) >> 3;
}

/**
 * The tag and the state of each way, in 9 bytes, so that a set fills few of the host's cache lines. Zero means empty,
 * so the host backs only the pages of a large cache that are used.
 */
export class Slots {
  /** The low half of the tag, and then the high half with the flags. */
  private readonly words: Int32Array;
  /** Each way's mark. A search compares four at a time, and reads a tag only where the mark fits. */
  private readonly marks: DataView;
  /** The valid parts, and then the dirty ones. A write does not fetch, so a line may be valid in part. */
  private masks: Int32Array | undefined = undefined;

  constructor(count: number) {
    this.words = new Int32Array(2 * count);
    this.marks = new DataView(new ArrayBuffer(count + 3));
  }

  find(first: number, ways: number, low: number, high: number): number {
    const { marks, words } = this;
    const wanted = Math.imul(markOf(low), EACH_BYTE);
    for (let start = first, end = first + ways; start < end; start += 4) {
      const difference = marks.getInt32(start, true) ^ wanted;
      for (let fits = (difference - EACH_BYTE) & ~difference & TOP_BITS; fits !== 0;) {
        const slot = start + firstByteOf(fits);
        fits &= fits - 1;
        if (slot < end && words[2 * slot] === low && (words[2 * slot + 1] & HIGH_MASK) === high) return slot;
      }
    }
    return NOT_FOUND;
  }

  findEmpty(first: number, ways: number): number {
    const { marks } = this;
    const end = first + ways;
    let start = first - 4;
    let empty = 0;
    while (empty === 0 && (start += 4) < end) empty = ~marks.getInt32(start, true) & TOP_BITS;
    const slot = start + firstByteOf(empty);
    return empty !== 0 && slot < end ? slot : NOT_FOUND;
  }

  isEmpty(slot: number): boolean {
    return this.words[2 * slot + 1] === 0;
  }

  low(slot: number): number {
    return this.words[2 * slot];
  }

  high(slot: number): number {
    return this.words[2 * slot + 1] & HIGH_MASK;
  }

  validParts(slot: number): number {
    return this.words[2 * slot + 1] & MASKED ? this.masks![2 * slot] : WHOLE_LINE;
  }

  dirtyParts(slot: number): number {
    const word = this.words[2 * slot + 1];
    return word & MASKED ? this.masks![2 * slot + 1] : word & DIRTY ? WHOLE_LINE : 0;
  }

  occupy(slot: number, low: number, high: number, validParts: number, prefetched: boolean): void {
    this.marks.setUint8(slot, markOf(low));
    this.words[2 * slot] = low;
    this.words[2 * slot + 1] = prefetched ? high | PREFETCHED : high;
    if (validParts !== WHOLE_LINE) this.setParts(slot, validParts, 0);
  }

  setParts(slot: number, valid: number, dirty: number): void {
    const { words } = this;
    const isWhole = valid === WHOLE_LINE && (dirty === 0 || dirty === WHOLE_LINE);
    words[2 * slot + 1] = (words[2 * slot + 1] & ~(DIRTY | MASKED)) | (isWhole ? dirty & DIRTY : MASKED);
    if (isWhole) return;
    const masks = (this.masks ??= new Int32Array(words.length));
    masks[2 * slot] = valid;
    masks[2 * slot + 1] = dirty;
  }

  /** Whether this is the first use of a prefetched line. */
  takePrefetchMark(slot: number): boolean {
    if ((this.words[2 * slot + 1] & PREFETCHED) === 0) return false;
    this.words[2 * slot + 1] &= ~PREFETCHED;
    return true;
  }

  clear(slot: number): void {
    this.marks.setUint8(slot, 0);
    this.words[2 * slot + 1] = 0;
  }
}
