import { defineEvent } from '../../declaration/event.ts';
import { definePolicyKind } from '../../declaration/policy.ts';
import type { MemoryRequestType, Origin } from './memory.ts';

/** One line of a request. The cache reuses this object, so copy what you keep. */
export interface LineAccess {
  /** Where the line starts. */
  readonly address: number;
  readonly operation: MemoryRequestType;
  /** The parts that a write or an atomic touches, or `WHOLE_LINE`. */
  readonly mask: number;
  readonly origin: Origin;
}

export interface CacheGeometry {
  readonly sets: number;
  /** The tags in a set: the cache's `ways` times its storage's `tagsPerWay`. */
  readonly ways: number;
  readonly lineBytes: number;
}

export interface Replacement {
  /** A line was hit, or was filled and there is no `insert`. */
  touch(set: number, way: number, line: LineAccess): void;
  insert?(set: number, way: number, line: LineAccess): void;
  /** A line was evicted or invalidated. */
  remove?(set: number, way: number): void;
  /**
   * The way to evict for `line`. It is asked only while the set has no room. Where lines vary in size, a set without
   * room may have empty ways: if one is chosen, the next way that holds a line goes.
   */
  victim(set: number, line: LineAccess): number;
}

export const ReplacementPolicy = definePolicyKind<Replacement, CacheGeometry>({
  name: 'replacement',
  description: 'Chooses the line that a full set gives up.',
});

export interface Writing {
  /** Whether a write goes to the next level at once. If not, the line stays dirty until it leaves. */
  writesThrough(line: LineAccess): boolean;
}

export const WritePolicy = definePolicyKind<Writing, CacheGeometry>({
  name: 'write',
  description: 'Decides when written data reaches the next level.',
});

export interface Allocation {
  /** Whether a read or write that missed keeps its line. If not, it bypasses the cache. */
  allocates(line: LineAccess): boolean;
}

export const AllocationPolicy = definePolicyKind<Allocation, CacheGeometry>({
  name: 'allocation',
  description: 'Decides which misses are kept, and which bypass the cache.',
});

export interface LineStorage {
  /** How many lines may share the bytes of one way. */
  readonly tagsPerWay: number;
  /** The bytes that a line takes, from 1 to `lineBytes`, asked at each fill and write. Without it, `lineBytes`. */
  sizeOf?(line: LineAccess): number;
}

export const LineStoragePolicy = definePolicyKind<LineStorage, CacheGeometry>({
  name: 'line-storage',
  description: 'Decides how much room a line takes. One fill may evict several smaller lines.',
});

export interface Prefetcher {
  /** Sees each line that is read. `prefetchHit` is the first use of a line that was prefetched. */
  onRead(line: LineAccess, outcome: ReadOutcome): void;
}

export type ReadOutcome = 'hit' | 'prefetchHit' | 'miss';

export interface PrefetcherSetup extends CacheGeometry {
  /** Call it from `onRead`. It does nothing if the line is present or on its way, or if no MSHR is free. */
  readonly prefetch: (address: number) => void;
}

export const PrefetchPolicy = definePolicyKind<Prefetcher, PrefetcherSetup>({
  name: 'prefetch',
  description: 'Fetches lines before they are read.',
});

export interface Eviction {
  readonly address: number;
  readonly processId: number;
  readonly dirty: boolean;
  /** Of the access that needed the room. */
  readonly cause: Origin;
}

export const CacheHit = defineEvent<LineAccess>({
  name: 'hit',
  description: 'A read, write or atomic found its line, or found it on its way.',
});
export const CacheMiss = defineEvent<LineAccess>({
  name: 'miss',
  description: 'A read, write or atomic did not find its line.',
});
export const CacheFill = defineEvent<LineAccess>({ name: 'fill', description: 'A line entered the cache.' });
export const CacheEviction = defineEvent<Eviction>({
  name: 'eviction',
  description: 'A line left to make room for another.',
});
