import { checkedIndex } from 'gcnsim/component';
import type { CacheGeometry, Counter, Emitter, Eviction, LineAccess, LineStorage, Replacement } from 'gcnsim/component';
import { type CacheContext, waysOf } from './declaration.ts';
import { addressOfTag, processOfTag, type Line } from './line.ts';
import { NONE } from './miss-table.ts';
import { SetList } from './set-list.ts';
import { Slots } from './slots.ts';
import type { WritePath } from './write-path.ts';

/** Which lines are present, and which leave to make room. A slot is `set * ways + way`. */
export class TagArray {
  private readonly ways: number;
  private readonly setBytes: number;
  private readonly slots: Slots;
  private readonly replacement: Replacement;
  /** Only where lines vary in size. */
  private readonly sizes: Uint16Array | undefined;
  private readonly fills: Counter;
  private readonly evictions: Counter;
  private readonly fillEvent: Emitter<LineAccess>;
  private readonly evictionEvent: Emitter<Eviction>;
  private readonly occupiedSets: SetList;
  private readonly dirtySets: SetList;
  private readonly storage: LineStorage;
  readonly geometry: CacheGeometry;

  constructor(
    private readonly context: CacheContext,
    sets: number,
    private readonly writePath: WritePath,
  ) {
    const lineBytes = context.parameters.lineSize;
    const ways = waysOf(context.parameters);
    this.storage = context.policies.storage({ sets, ways, lineBytes });
    const { tagsPerWay } = this.storage;
    if (!Number.isInteger(tagsPerWay) || tagsPerWay < 1) throw new RangeError(`storage has ${tagsPerWay} tags per way`);
    this.ways = ways * tagsPerWay;
    this.setBytes = ways * lineBytes;
    this.geometry = { sets, ways: this.ways, lineBytes };
    this.replacement = context.policies.replacement(this.geometry);
    this.slots = new Slots(sets * this.ways);
    this.sizes = this.storage.sizeOf || tagsPerWay > 1 ? new Uint16Array(sets * this.ways) : undefined;
    this.occupiedSets = new SetList(sets);
    this.dirtySets = new SetList(sets);
    ({ fills: this.fills, evictions: this.evictions } = context.statistics);
    ({ fill: this.fillEvent, eviction: this.evictionEvent } = context.events);
  }

  find({ set, low, high }: Line): number {
    return this.slots.find(set * this.ways, this.ways, low, high);
  }

  /** Whether all the parts in the line's mask are valid. */
  covers(slot: number, { mask }: Line): boolean {
    return (mask & ~this.slots.validParts(slot)) === 0;
  }

  /** Returns whether this is the first use of a prefetched line. */
  touch(slot: number, line: Line): boolean {
    this.replacement.touch(line.set, slot - line.set * this.ways, line);
    return line.operation !== 'Write' && this.slots.takePrefetchMark(slot);
  }

  /** Takes a way for a line that is on its way. None of its parts is valid yet. */
  reserve(line: Line): void {
    this.slots.setParts(this.insert(line, false), 0, 0);
  }

  /** Keeps a line that has been fetched. `reserve` or a write may have made room for it. */
  fill(line: Line, prefetched: boolean): number {
    const slot = this.find(line);
    this.fills.add();
    if (slot === NONE) return this.insert(line, prefetched);
    this.update(slot, line);
    return slot;
  }

  /** Adds a line that is not present, with the parts in its mask, and evicts others as it needs. */
  insert(line: Line, prefetched: boolean): number {
    const { set } = line;
    const { slots, replacement, ways } = this;
    let slot = slots.findEmpty(set * ways, ways);
    if (slot === NONE) slot = this.evictFor(line, NONE);
    else this.occupiedSets.add(set);
    if (this.sizes !== undefined) this.fit(slot, line, this.sizes);
    slots.occupy(slot, line.low, line.high, line.mask, prefetched);
    if (replacement.insert === undefined) replacement.touch(set, slot - set * ways, line);
    else replacement.insert(set, slot - set * ways, line);
    if (this.fillEvent.observed) this.fillEvent.emit(line.snapshot());
    return slot;
  }

  /** Gives a present line new data in the parts of its mask. */
  update(slot: number, line: Line): void {
    const { slots } = this;
    slots.setParts(slot, slots.validParts(slot) | line.mask, slots.dirtyParts(slot));
    if (this.sizes !== undefined) this.fit(slot, line, this.sizes);
  }

  markDirty(slot: number, { set, mask }: Line): void {
    const { slots } = this;
    slots.setParts(slot, slots.validParts(slot), slots.dirtyParts(slot) | mask);
    this.dirtySets.add(set);
  }

  invalidate(slot: number, set: number): void {
    this.context.statistics.invalidations.add();
    this.remove(slot, set);
  }

  invalidateAll(): void {
    const { slots, ways } = this;
    let count = 0;
    for (const set of this.occupiedSets.take()) {
      for (let slot = set * ways; slot < (set + 1) * ways; slot++) {
        if (slots.isEmpty(slot)) continue;
        this.remove(slot, set);
        count++;
      }
    }
    this.context.statistics.invalidations.add(count);
  }

  writeBackAll(): void {
    for (const set of this.dirtySets.take()) {
      for (let way = 0; way < this.ways; way++) this.clean(set * this.ways + way);
    }
  }

  private fit(slot: number, line: Line, sizes: Uint16Array): void {
    const { lineSize } = this.context.parameters;
    const bytes = this.storage.sizeOf ? Math.ceil(this.storage.sizeOf(line)) : lineSize;
    if (!(bytes >= 1 && bytes <= lineSize)) {
      throw new RangeError(`storage gave a line ${bytes} bytes: the size must be from 1 to ${lineSize}`);
    }
    sizes[slot] = bytes;
    while (this.bytesInSet(line.set, sizes) > this.setBytes) this.evictFor(line, slot);
  }

  private bytesInSet(set: number, sizes: Uint16Array): number {
    let bytes = 0;
    for (let way = 0; way < this.ways; way++) bytes += sizes[set * this.ways + way];
    return bytes;
  }

  private evictFor(line: Line, spared: number): number {
    const { slots, ways } = this;
    const first = line.set * ways;
    let slot = first + checkedIndex('replacement', this.replacement.victim(line.set, line), ways);
    while (slot === spared || slots.isEmpty(slot)) slot = first + ((slot - first + 1) % ways);
    this.evictions.add();
    if (this.evictionEvent.observed) this.announceEviction(slot, line);
    this.remove(slot, line.set);
    return slot;
  }

  private announceEviction(slot: number, { origin }: Line): void {
    const { slots } = this;
    this.evictionEvent.emit({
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
    this.writePath.writeBack(slots.low(slot), slots.high(slot), dirty);
  }
}
