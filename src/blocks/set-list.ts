/** Some of a cache's sets, so that a fence visits only those with something in them. */
export class SetList {
  private readonly listed: Uint8Array;
  private sets: number[] = [];

  constructor(count: number) {
    this.listed = new Uint8Array(count);
  }

  add(set: number): void {
    if (this.listed[set] !== 0) return;
    this.listed[set] = 1;
    this.sets.push(set);
  }

  /** Empties the list. */
  take(): readonly number[] {
    const { sets } = this;
    for (const set of sets) this.listed[set] = 0;
    this.sets = [];
    return sets;
  }
}
