import { defineEvent, type EventKind } from '../../declaration/event.ts';
import { definePolicyKind, type PolicyKind } from '../../declaration/policy.ts';
import type { MessageFields } from '../../engine/message.ts';
import type { MemoryRequestType, Origin } from './memory.ts';

/** A `MemoryRequest`, as a cache's policies read it. */
export interface AccessedRequest {
  /** As in traces. */
  readonly id: number;
  readonly operation: MemoryRequestType;
  readonly lines: readonly number[];
  readonly lineBytes: number;
  readonly masks: readonly number[] | undefined;
  readonly origin: Origin;
  readonly attachments: MessageFields | undefined;
}

/** One line of a request. The cache reuses this object, so copy what you keep. */
export interface LineAccess {
  /** Where the line starts. */
  readonly address: number;
  readonly operation: MemoryRequestType;
  /** The parts that a write or an atomic touches, or `WHOLE_LINE`. */
  readonly mask: number;
  readonly origin: Origin;
  /**
   * The request that the line is part of, with its other lines and its `attachments`. At a fill, that is the cache's own
   * read from the next level. A TLB and a prefetch that has not left have none.
   */
  readonly request?: AccessedRequest | undefined;
}

/** A way that a replacement policy may choose, and the line that it holds. Read it only during `victim`. */
export interface Candidate {
  readonly way: number;
  /** Where the line starts, or in a TLB the page. */
  readonly address: number;
  readonly processId: number;
  /** Evicting it costs a write-back. */
  readonly dirty: boolean;
}

/** The shape of a cache, which its policies are told. */
export interface CacheGeometry {
  readonly sets: number;
  /** The tags in a set: the cache's `ways` times its storage's `tagsPerWay`. */
  readonly ways: number;
  readonly lineBytes: number;
}

/** What a `ReplacementPolicy` creates, one for each cache or TLB. */
export interface Replacement {
  /** A line was hit, or was filled and there is no `insert`. */
  touch(set: number, way: number, line: LineAccess): void;
  /** A line was put into a way. */
  insert?(set: number, way: number, line: LineAccess): void;
  /** A line was evicted or invalidated. */
  remove?(set: number, way: number): void;
  /**
   * The way to evict for `line`. It is asked only while the set has no room. The `candidates` are in the order of their
   * ways. Where lines vary in size, some ways are no candidates: if one is chosen, the next candidate goes.
   */
  victim(set: number, line: LineAccess, candidates: readonly Candidate[]): number;
  /** `victim` does not read its `candidates`, so they need not be made. */
  readonly ignoresCandidates?: boolean;
}

/** The kind of policy that chooses the line that a full set gives up. */
export const ReplacementPolicy: PolicyKind<Replacement, CacheGeometry> = definePolicyKind({
  name: 'replacement',
  description: 'Chooses the line that a full set gives up.',
});

/** What a `WritePolicy` creates. */
export interface Writing {
  /** Whether a write goes to the next level at once. If not, the line stays dirty until it leaves. */
  writesThrough(line: LineAccess): boolean;
}

/** The kind of policy that decides when written data reaches the next level. */
export const WritePolicy: PolicyKind<Writing, CacheGeometry> = definePolicyKind({
  name: 'write',
  description: 'Decides when written data reaches the next level.',
});

/** What an `AllocationPolicy` creates. */
export interface Allocation {
  /** Whether a read or write that missed keeps its line. If not, it bypasses the cache. */
  allocates(line: LineAccess): boolean;
}

/** The kind of policy that decides which misses are kept, and which bypass the cache. */
export const AllocationPolicy: PolicyKind<Allocation, CacheGeometry> = definePolicyKind({
  name: 'allocation',
  description: 'Decides which misses are kept, and which bypass the cache.',
});

/** What a `LineStoragePolicy` creates. */
export interface LineStorage {
  /** How many lines may share the bytes of one way. */
  readonly tagsPerWay: number;
  /** The bytes that a line takes, from 1 to `lineBytes`, asked at each fill and write. Without it, `lineBytes`. */
  sizeOf?(line: LineAccess): number;
}

/** The kind of policy that decides how much room a line takes. One fill may evict several smaller lines. */
export const LineStoragePolicy: PolicyKind<LineStorage, CacheGeometry> = definePolicyKind({
  name: 'line-storage',
  description: 'Decides how much room a line takes. One fill may evict several smaller lines.',
});

/** What a `PrefetchPolicy` creates. */
export interface Prefetcher {
  /** Sees each line that is read. `prefetchHit` is the first use of a line that was prefetched. */
  onRead(line: LineAccess, outcome: ReadOutcome): void;
  /** `onRead` does nothing for a `hit`, so the cache need not report each. */
  readonly ignoresHits?: boolean;
}

/** What a read found. `prefetchHit` is the first use of a line that was prefetched. */
export type ReadOutcome = 'hit' | 'prefetchHit' | 'miss';

/** What a `PrefetchPolicy` is told. */
export interface PrefetcherSetup extends CacheGeometry {
  /** Call it from `onRead`. It does nothing if the line is present or on its way, or if no MSHR is free. */
  readonly prefetch: (address: number) => void;
}

/** The kind of policy that fetches lines before they are read. */
export const PrefetchPolicy: PolicyKind<Prefetcher, PrefetcherSetup> = definePolicyKind({
  name: 'prefetch',
  description: 'Fetches lines before they are read.',
});

/** A line that left a cache, as `CacheEviction` reports it. */
export interface Eviction {
  readonly address: number;
  readonly processId: number;
  readonly dirty: boolean;
  /** Of the access that needed the room. */
  readonly cause: Origin;
}

/** A cache's event: a read, write or atomic found its line, or found it on its way. */
export const CacheHit: EventKind<LineAccess> = defineEvent({
  name: 'hit',
  description: 'A read, write or atomic found its line, or found it on its way.',
});
/** A cache's event: a read, write or atomic did not find its line. */
export const CacheMiss: EventKind<LineAccess> = defineEvent({
  name: 'miss',
  description: 'A read, write or atomic did not find its line.',
});
/** A cache's event: a line entered the cache. */
export const CacheFill: EventKind<LineAccess> = defineEvent({ name: 'fill', description: 'A line entered the cache.' });
/** A cache's event: a line left to make room for another. */
export const CacheEviction: EventKind<Eviction> = defineEvent({
  name: 'eviction',
  description: 'A line left to make room for another.',
});
