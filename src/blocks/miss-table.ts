import { hashOfTag, NOT_FOUND, type CacheLine } from './cache-line.ts';

const LOW = 0;
const HIGH = 1;
const NEXT_IN_BUCKET = 2;
const NEXT_IN_FETCH = 3;
const FIRST_IN_FETCH = 4;
const ATOMIC_PASSES = 5;
const FLAGS = 6;
const SET = 7;
const FIELD_BITS = 3;
const FIELDS = 1 << FIELD_BITS;

/** The bits of an entry in a `MissTable`. The table acts on the first two, and keeps the others for its cache. */
export enum MissFlag {
  /** Later misses can find the entry and merge into it. */
  listed = 1,
  /** The line is kept when it arrives. */
  allocates = 2,
  /** A prefetch that no access has asked for yet. */
  prefetch = 4,
  /** An atomic waits for the line. */
  atomic = 8,
  /** That atomic leaves the line dirty. */
  dirty = 16,
}

/** One request to the next level, and the accesses that wait for it. Its lines arrive together. */
export class Fetch<Owner = unknown, Merged = Owner> {
  /** Its first line's entry in the `MissTable`. `remove` leads from there to the others. */
  firstEntry: number = NOT_FOUND;
  lastEntry: number = NOT_FOUND;
  /** The later accesses that wait for it too. The cache adds them. */
  merged: Merged[] | undefined = undefined;

  /** `owner` is the access that missed, in whatever form the cache keeps it. */
  constructor(readonly owner: Owner) {}
}

/**
 * The miss status holding registers (MSHRs): an entry for each line that is on its way in. A later miss finds the entry
 * by the line's tag, and waits for the same `Fetch`.
 */
export class MissTable<Owner = unknown, Merged = Owner> {
  /** The entries that are not in use. */
  free: number;
  private readonly entries: Int32Array;
  /** Each holds its first entry plus one, so that an unused table needs no memory. */
  private readonly buckets: Int32Array;
  private readonly bucketMask: number;
  /** At the number of their first entry. */
  private readonly fetches: (Fetch<Owner, Merged> | undefined)[] = [];
  private firstFree: number = NOT_FOUND;

  constructor(readonly capacity: number) {
    this.free = capacity;
    this.entries = new Int32Array(capacity * FIELDS);
    this.bucketMask = -1 >>> Math.clz32(capacity);
    this.buckets = new Int32Array(this.bucketMask + 1);
  }

  /** The entry of a line that is on its way, or `NOT_FOUND`. */
  find({ low, high }: CacheLine): number {
    const { entries } = this;
    let entry = this.buckets[this.bucketOf(low)] - 1;
    while (entry !== NOT_FOUND) {
      const next = entries[entry + NEXT_IN_BUCKET];
      if (((entries[entry + LOW] ^ low) | (entries[entry + HIGH] ^ high)) === 0) break;
      entry = next;
    }
    return entry;
  }

  /** Takes an entry for the next line of a fetch. One must be `free`. */
  add(
    { low, high, set }: CacheLine,
    fetch: Fetch<Owner, Merged>,
    flags: number = MissFlag.listed | MissFlag.allocates,
    atomicPasses: number = 0,
  ): void {
    if (this.free === 0) throw new RangeError(`all ${this.capacity} entries of the miss table are in use`);
    const { entries } = this;
    let entry = this.firstFree;
    if (entry === NOT_FOUND) entry = FIELDS * (this.fetches.push(undefined) - 1);
    else this.firstFree = entries[entry + NEXT_IN_FETCH];
    this.free--;
    if (fetch.firstEntry === NOT_FOUND) this.fetches[(fetch.firstEntry = entry) >> FIELD_BITS] = fetch;
    else entries[fetch.lastEntry + NEXT_IN_FETCH] = entry;
    fetch.lastEntry = entry;
    entries[entry + LOW] = low;
    entries[entry + HIGH] = high;
    entries[entry + NEXT_IN_FETCH] = NOT_FOUND;
    entries[entry + FIRST_IN_FETCH] = fetch.firstEntry;
    entries[entry + ATOMIC_PASSES] = atomicPasses;
    entries[entry + FLAGS] = flags;
    entries[entry + SET] = set;
    if (flags & MissFlag.listed) {
      const bucket = this.bucketOf(low);
      entries[entry + NEXT_IN_BUCKET] = this.buckets[bucket] - 1;
      this.buckets[bucket] = entry + 1;
    }
  }

  /** Frees an entry, and returns the next of its fetch, or `NOT_FOUND` after the last. */
  remove(entry: number): number {
    const { entries } = this;
    if (entries[entry + FLAGS] & MissFlag.listed) this.unlist(entry);
    if (entries[entry + FIRST_IN_FETCH] === entry) this.fetches[entry >> FIELD_BITS] = undefined;
    const next = entries[entry + NEXT_IN_FETCH];
    entries[entry + FLAGS] = 0;
    entries[entry + NEXT_IN_FETCH] = this.firstFree;
    this.firstFree = entry;
    this.free++;
    return next;
  }

  /** Makes every line in flight stale: it answers those that already wait for it, and is not kept. */
  invalidate(): void {
    if (this.free === this.capacity) return;
    this.buckets.fill(0);
    for (let entry = 0; entry < FIELDS * this.fetches.length; entry += FIELDS) {
      this.entries[entry + FLAGS] &= ~(MissFlag.listed | MissFlag.allocates);
    }
  }

  /** The same for one line, if it is on its way. */
  invalidateLine(line: CacheLine): void {
    const entry = this.find(line);
    if (entry === NOT_FOUND) return;
    this.unlist(entry);
    this.entries[entry + FLAGS] &= ~(MissFlag.listed | MissFlag.allocates);
  }

  /** The fetch that brings an entry's line. */
  fetchOf(entry: number): Fetch<Owner, Merged> {
    return this.fetches[this.entries[entry + FIRST_IN_FETCH] >> FIELD_BITS]!;
  }

  /** The set that the line had when it was added. */
  set(entry: number): number {
    return this.entries[entry + SET];
  }

  /** What `add` was given: the turns that the atomic which missed takes on the line. */
  atomicPasses(entry: number): number {
    return this.entries[entry + ATOMIC_PASSES];
  }

  /** An entry's bits of `MissFlag`. */
  flags(entry: number): number {
    return this.entries[entry + FLAGS];
  }

  /** Replaces an entry's flags. `listed` must stay as it is. */
  setFlags(entry: number, flags: number): void {
    this.entries[entry + FLAGS] = flags;
  }

  private bucketOf(low: number): number {
    return hashOfTag(low) & this.bucketMask;
  }

  private unlist(entry: number): void {
    const { entries } = this;
    const bucket = this.bucketOf(entries[entry + LOW]);
    let previous = this.buckets[bucket] - 1;
    if (previous === entry) {
      this.buckets[bucket] = entries[entry + NEXT_IN_BUCKET] + 1;
      return;
    }
    while (entries[previous + NEXT_IN_BUCKET] !== entry) previous = entries[previous + NEXT_IN_BUCKET];
    entries[previous + NEXT_IN_BUCKET] = entries[entry + NEXT_IN_BUCKET];
  }
}
