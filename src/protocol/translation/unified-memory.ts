import { definePolicyKind, type PolicyKind } from '../../declaration/policy.ts';
import type { MemoryLocation } from '../kernel/device-work.ts';
import type { Page } from './page.ts';

/** A GPU needs a page that its tables do not map, or writes to one that has replicas. */
export interface PageFault {
  readonly page: Page;
  readonly gpu: number;
  readonly isWrite: boolean;
}

/** What a `PagePlacementPolicy` creates. */
export interface PagePlacement {
  /** Where a managed page goes that is on no GPU: it is new, or on the host. Advice takes precedence. */
  homeOf(fault: PageFault): MemoryLocation;
}

/** The kind of policy that chooses the first home of a managed page. */
export const PagePlacementPolicy: PolicyKind<PagePlacement, void> = definePolicyKind({
  name: 'page-placement',
  description: 'Chooses the first home of a managed page.',
});

/** `map` leaves the page where it is, for remote access. A write is never given a replica, and migrates instead. */
export type FaultAction = 'migrate' | 'replicate' | 'map';

/** What a `MigrationPolicy` creates. */
export interface Migration {
  /**
   * Called once for each fault that `driver.faults` counts. The answer applies only to a managed page that lies on
   * another GPU and has no advice, and to such pages that are prefetched with it.
   */
  onFault(fault: PageFault): FaultAction;
}

/** The kind of policy that decides whether a managed page follows the GPU that uses it. */
export const MigrationPolicy: PolicyKind<Migration, void> = definePolicyKind({
  name: 'migration',
  description: 'Decides whether a managed page follows the GPU that uses it.',
});

/** What a `FaultBatchingPolicy` creates. */
export interface FaultBatching {
  /** How long an idle driver lets faults gather before it takes a batch. */
  readonly waitPs: number;
  /** The faults to serve together: at least one of those that wait, of which the oldest is first. */
  take<Fault extends PageFault>(waiting: readonly Fault[]): readonly Fault[];
}

/** The kind of policy that chooses the page faults that share one round of the driver. */
export const FaultBatchingPolicy: PolicyKind<FaultBatching, void> = definePolicyKind({
  name: 'fault-batching',
  description: 'Chooses the page faults that share one round of the driver.',
});

/** What a `PagePrefetchPolicy` creates. */
export interface PagePrefetcher {
  /** Addresses whose pages are served as if they had faulted too. Those outside the buffer are ignored. */
  addressesFor(fault: PageFault): Iterable<number>;
}

/** The kind of policy that brings managed pages over before they fault. */
export const PagePrefetchPolicy: PolicyKind<PagePrefetcher, void> = definePolicyKind({
  name: 'page-prefetch',
  description: 'Brings managed pages over before they fault.',
});

/** Keeps track of the managed pages and replicas on one GPU. */
export interface PageEviction {
  /** A page or a replica has come to the GPU. */
  insert(page: Page): void;
  /** The GPU has used one of them. */
  touch?(page: Page): void;
  /** One of them has left, for whatever reason. */
  remove(page: Page): void;
  /** The one that goes next. It is asked only while there is one. */
  victim(): Page;
}

/** The kind of policy that chooses the managed page that a full GPU gives back to the host. */
export const PageEvictionPolicy: PolicyKind<PageEviction, { readonly gpu: number }> = definePolicyKind({
  name: 'page-eviction',
  description: 'Chooses the managed page that a full GPU gives back to the host.',
});
