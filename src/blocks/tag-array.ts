import type { Emitter } from '../declaration/event.ts';
import type { Counter } from '../engine/statistics.ts';
import { checkedIndex } from '../protocol/memory/address-mapping.ts';
import type {
  CacheGeometry,
  Candidate,
  Eviction,
  LineAccess,
  LineStorage,
  Replacement,
} from '../protocol/memory/cache.ts';
import type { LineFilter } from '../protocol/memory/coherence.ts';
import { addressOfTag, NOT_FOUND, processOfTag, type CacheLine } from './cache-line.ts';
import { candidatesOf } from './candidates.ts';
import { DirtyLimit } from './dirty-limit.ts';
import { IndexedSlots } from './indexed-slots.ts';
import { SetList } from './set-list.ts';
import { Slots } from './slots.ts';

/** What a `TagArray` is made of. Only its shape and its replacement policy are needed. */
export interface TagArrayOptions extends CacheGeometry {
  /** Makes the policy that chooses victims, as a component's `policies.replacement` does. */
  readonly replacement: (geometry: CacheGeometry) => Replacement;
  /** Makes the policy that gives lines their sizes. Without it, each line takes one way. */
  readonly storage?: (geometry: CacheGeometry) => LineStorage;
  /** Is handed each dirty line that leaves or is cleaned, with the mask of its dirty parts. `markDirty` needs it. */
  readonly writeBack?: (address: number, processId: number, mask: number) => void;
  /** Only this many lines of a set, those used last, stay dirty. A write hands the others to `writeBack`. */
  readonly dirtyWays?: number;
  /** The counters that it adds to. */
  readonly statistics?: { readonly fills?: Counter; readonly evictions?: Counter; readonly invalidations?: Counter };
  /** The events that it emits. */
  readonly events?: { readonly fill?: Emitter<LineAccess>; readonly eviction?: Emitter<Eviction> };
}

const FIXED_SIZE: LineStorage = { tagsPerWay: 1 };
const MOST_SEARCHED_WAYS = 16;

/**
 * Which lines a cache holds, which of their parts are valid or dirty, and which lines leave to make room. It takes no
 * time. A slot is the place of one line, `set * ways + way`.
 */
export class TagArray {
  private readonly ways: number;
  /** Only where a set may not be dirty throughout. */
  private readonly dirtyLimit: DirtyLimit | undefined;
  private readonly setBytes: number;
  private readonly slots: Slots;
  private readonly replacement: Replacement;
  /** Only where lines vary in size. */
  private readonly sizes: Uint16Array | undefined;
  /** Made at the first eviction. They show the set that starts at `firstCandidateSlot`. */
  private candidates: readonly Candidate[] | undefined = undefined;
  private firstCandidateSlot: number = 0;
  private readonly fills: Counter | undefined;
  private readonly evictions: Counter | undefined;
  private readonly fillEvent: Emitter<LineAccess> | undefined;
  private readonly evictionEvent: Emitter<Eviction> | undefined;
  private readonly writeBack: TagArrayOptions['writeBack'];
  private readonly invalidations: Counter | undefined;
  private readonly occupiedSets: SetList;
  private readonly dirtySets: SetList;
  private readonly storage: LineStorage;
  /** Its shape, as its policies see it. */
  readonly geometry: CacheGeometry;

  constructor(options: TagArrayOptions) {
    const { sets, ways, lineBytes, replacement, storage, writeBack, statistics, events } = options;
    if (![sets, ways].every((count) => Number.isInteger(count) && count >= 1)) {
      throw new RangeError(`a tag array needs whole numbers of sets and ways, not ${sets} sets of ${ways} ways`);
    }
    this.storage = storage ? storage({ sets, ways, lineBytes }) : FIXED_SIZE;
    const { tagsPerWay } = this.storage;
    if (!Number.isInteger(tagsPerWay) || tagsPerWay < 1) throw new RangeError(`storage has ${tagsPerWay} tags per way`);
    this.ways = (ways * tagsPerWay) | 0;
    const { dirtyWays = this.ways } = options;
    this.dirtyLimit = dirtyWays < this.ways ? new DirtyLimit(sets, this.ways, dirtyWays) : undefined;
    this.setBytes = ways * lineBytes;
    this.geometry = { sets, ways: this.ways, lineBytes };
    this.replacement = replacement(this.geometry);
    this.slots = this.ways > MOST_SEARCHED_WAYS ? new IndexedSlots(sets, this.ways) : new Slots(sets * this.ways);
    this.sizes = this.storage.sizeOf || tagsPerWay > 1 ? new Uint16Array(sets * this.ways) : undefined;
    this.occupiedSets = new SetList(sets);
    this.dirtySets = new SetList(sets);
    this.fills = statistics?.fills;
    this.evictions = statistics?.evictions;
    this.fillEvent = events?.fill;
    this.evictionEvent = events?.eviction;
    this.writeBack = writeBack;
    this.invalidations = statistics?.invalidations;
  }

  /** The slot of a line, or `NOT_FOUND`. */
  find({ set, low, high }: CacheLine): number {
    return this.slots.find(set * this.ways, this.ways, low, high);
  }

  /** Whether all the parts in the line's mask are valid. */
  covers(slot: number, { mask }: CacheLine): boolean {
    return (mask & ~this.slots.validParts(slot)) === 0;
  }

  /** Tells the replacement policy of a hit. Returns whether this is the first use of a prefetched line. */
  touch(slot: number, line: CacheLine): boolean {
    this.replacement.touch(line.set, slot - line.set * this.ways, line);
    this.dirtyLimit?.use(slot, line.set);
    return line.operation !== 'Write' && this.slots.takePrefetchMark(slot);
  }

  /** Takes a way for a line that is on its way. None of its parts is valid yet. */
  reserve(line: CacheLine): void {
    this.slots.setParts(this.insert(line, false), 0, 0);
  }

  /** Keeps a line that has been fetched. `reserve` or a write may have made room for it. Returns its slot. */
  fill(line: CacheLine, prefetched: boolean = false): number {
    const slot = this.find(line);
    this.fills?.add();
    if (slot === NOT_FOUND) return this.insert(line, prefetched);
    this.update(slot, line);
    return slot;
  }

  /** Adds a line that is not present, with the parts in its mask, and evicts others as it needs. Returns its slot. */
  insert(line: CacheLine, prefetched: boolean = false): number {
    const { set } = line;
    const { slots, replacement, ways } = this;
    let slot = slots.findEmpty(set * ways, ways);
    if (slot === NOT_FOUND) slot = this.evictFor(line, NOT_FOUND);
    else this.occupiedSets.add(set);
    if (this.sizes !== undefined) this.fit(slot, line, this.sizes);
    slots.occupy(slot, line.low, line.high, line.mask, prefetched);
    if (replacement.insert === undefined) replacement.touch(set, slot - set * ways, line);
    else replacement.insert(set, slot - set * ways, line);
    this.dirtyLimit?.use(slot, set);
    if (this.fillEvent?.observed) this.fillEvent.emit(line.snapshot());
    return slot;
  }

  /** Gives a present line new data in the parts of its mask. */
  update(slot: number, line: CacheLine): void {
    const { slots } = this;
    slots.setParts(slot, slots.validParts(slot) | line.mask, slots.dirtyParts(slot));
    if (this.sizes !== undefined) this.fit(slot, line, this.sizes);
  }

  /** Marks the parts in the line's mask as written. They go to `writeBack` when the line leaves. */
  markDirty(slot: number, { set, mask }: CacheLine): void {
    if (this.writeBack === undefined) throw new TypeError('a tag array that holds dirty lines needs `writeBack`');
    const { slots } = this;
    slots.setParts(slot, slots.validParts(slot), slots.dirtyParts(slot) | mask);
    this.dirtySets.add(set);
    if (this.dirtyLimit !== undefined) this.cleanOldLines(set, this.dirtyLimit);
  }

  /** Drops one line, after a write-back if it is dirty. */
  invalidate(slot: number, set: number): void {
    this.invalidations?.add();
    this.remove(slot, set);
  }

  /** Drops every line that passes the filter, as an acquire fence does. Dirty lines are written back. */
  invalidateAll(filter?: LineFilter): void {
    const { slots, ways } = this;
    let count = 0;
    for (const set of this.occupiedSets.take()) {
      for (let slot = set * ways; slot < (set + 1) * ways; slot++) {
        if (slots.isEmpty(slot)) continue;
        if (filter !== undefined && !this.passes(slot, filter)) {
          this.occupiedSets.add(set);
          continue;
        }
        this.remove(slot, set);
        count++;
      }
    }
    this.invalidations?.add(count);
  }

  /** Writes back every dirty line that passes the filter and keeps it, as a release fence does. */
  writeBackAll(filter?: LineFilter): void {
    const { slots, ways } = this;
    for (const set of this.dirtySets.take()) {
      for (let slot = set * ways; slot < (set + 1) * ways; slot++) {
        if (slots.dirtyParts(slot) === 0) continue;
        if (filter === undefined || this.passes(slot, filter)) this.clean(slot);
        else this.dirtySets.add(set);
      }
    }
  }

  private cleanOldLines(set: number, limit: DirtyLimit): void {
    for (let slot = set * this.ways, end = slot + this.ways; slot < end; slot++) {
      if (!limit.mayStayDirty(slot)) this.clean(slot);
    }
  }

  private passes(slot: number, filter: LineFilter): boolean {
    const high = this.slots.high(slot);
    return filter(addressOfTag(this.slots.low(slot), high, this.geometry.lineBytes), processOfTag(high));
  }

  private fit(slot: number, line: CacheLine, sizes: Uint16Array): void {
    const { lineBytes } = this.geometry;
    const bytes = this.storage.sizeOf ? Math.ceil(this.storage.sizeOf(line)) : lineBytes;
    if (!(bytes >= 1 && bytes <= lineBytes)) {
      throw new RangeError(`storage gave a line ${bytes} bytes: the size must be from 1 to ${lineBytes}`);
    }
    sizes[slot] = bytes;
    while (this.bytesInSet(line.set, sizes) > this.setBytes) this.evictFor(line, slot);
  }

  private bytesInSet(set: number, sizes: Uint16Array): number {
    let bytes = 0;
    for (let way = 0; way < this.ways; way++) bytes += sizes[set * this.ways + way];
    return bytes;
  }

  private evictFor(line: CacheLine, spared: number): number {
    const { slots, ways } = this;
    const first = line.set * ways;
    this.firstCandidateSlot = first;
    const candidates = this.sizes === undefined ? (this.candidates ??= this.allWays()) : this.occupiedWays(spared);
    let slot = first + checkedIndex('replacement', this.replacement.victim(line.set, line, candidates), ways);
    while (slot === spared || slots.isEmpty(slot)) slot = first + ((slot - first + 1) % ways);
    this.evictions?.add();
    if (this.evictionEvent?.observed) this.announceEviction(slot, line);
    this.remove(slot, line.set);
    return slot;
  }

  private allWays(): readonly Candidate[] {
    const { slots, geometry } = this;
    const slotOf = (way: number): number => this.firstCandidateSlot + way;
    return candidatesOf(this.replacement, this.ways, {
      addressOf: (way) => addressOfTag(slots.low(slotOf(way)), slots.high(slotOf(way)), geometry.lineBytes),
      processOf: (way) => processOfTag(slots.high(slotOf(way))),
      isDirty: (way) => slots.dirtyParts(slotOf(way)) !== 0,
    });
  }

  private occupiedWays(spared: number): readonly Candidate[] {
    const first = this.firstCandidateSlot;
    this.candidates ??= this.allWays();
    return this.candidates.filter(({ way }) => first + way !== spared && !this.slots.isEmpty(first + way));
  }

  private announceEviction(slot: number, { origin }: CacheLine): void {
    const { slots } = this;
    this.evictionEvent!.emit({
      address: addressOfTag(slots.low(slot), slots.high(slot), this.geometry.lineBytes),
      processId: processOfTag(slots.high(slot)),
      dirty: slots.dirtyParts(slot) !== 0,
      cause: origin,
    });
  }

  private remove(slot: number, set: number): void {
    this.clean(slot);
    this.slots.clear(slot);
    if (this.sizes !== undefined) this.sizes[slot] = 0;
    this.replacement.remove?.(set, slot - set * this.ways);
  }

  private clean(slot: number): void {
    const { slots } = this;
    const dirty = slots.dirtyParts(slot);
    if (dirty === 0) return;
    slots.setParts(slot, slots.validParts(slot), 0);
    const high = slots.high(slot);
    this.writeBack!(addressOfTag(slots.low(slot), high, this.geometry.lineBytes), processOfTag(high), dirty);
  }
}
