const MOST_SETS = 128;

/**
 * The line of each set that was last hit at once, for as long as nothing else has reached the cache. It is present, and
 * hitting it again moves nothing in the order of its set, so the tags need not be looked at.
 */
export class NewestLines {
  /** Sets that are far apart share a place. Made on first use, since most caches are never asked. */
  private addresses: Float64Array | undefined = undefined;
  /** Whose lines they are, or -1 while there are none. */
  private processId: number = -1;

  constructor(private readonly sets: number) {}

  has(address: number, set: number, processId: number): boolean {
    return processId === this.processId && this.addresses![set & (MOST_SETS - 1)] === address;
  }

  note(address: number, set: number, processId: number): void {
    const addresses = (this.addresses ??= new Float64Array(Math.min(this.sets, MOST_SETS)));
    if (processId !== this.processId) addresses.fill(Number.NaN);
    this.processId = processId;
    addresses[set & (MOST_SETS - 1)] = address;
  }

  forget(): void {
    this.processId = -1;
  }
}
