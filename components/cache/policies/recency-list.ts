import type { CacheGeometry, Replacement } from 'gcnsim/component';

/**
 * Evicts the oldest line, for both LRU and FIFO. Each set is a ring of its lines. Node 0 closes the ring and way `w` is
 * node `w + 1`, so that zeros are an empty set.
 */
export class RecencyList implements Replacement {
  readonly ignoresCandidates: boolean = true;
  /** For each node, the next newer one and the next older one. They are small, to stay in the host's cache. */
  private readonly links: Uint8Array | Int32Array;
  private readonly setLength: number;

  constructor(
    { sets, ways }: CacheGeometry,
    private readonly countsHits: boolean,
  ) {
    this.setLength = (2 * (ways + 1)) | 0;
    this.links = new (ways < 2 ** 8 ? Uint8Array : Int32Array)(sets * this.setLength);
  }

  touch(set: number, way: number): void {
    if (this.countsHits) this.insert(set, way);
  }

  insert(set: number, way: number): void {
    const { links } = this;
    const ring = set * this.setLength;
    const node = way + 1;
    const newest = links[ring + 1];
    if (newest === node) return;
    this.remove(set, way);
    links[ring + 2 * newest] = links[ring + 1] = node;
    links[ring + 2 * node + 1] = newest;
  }

  remove(set: number, way: number): void {
    const { links } = this;
    const ring = set * this.setLength;
    const node = way + 1;
    const newer = links[ring + 2 * node];
    const older = links[ring + 2 * node + 1];
    if (links[ring + 2 * older] !== node) return;
    links[ring + 2 * older] = newer;
    links[ring + 2 * newer + 1] = older;
    links[ring + 2 * node] = links[ring + 2 * node + 1] = 0;
  }

  victim(set: number): number {
    return Math.max(0, this.links[set * this.setLength] - 1);
  }
}
