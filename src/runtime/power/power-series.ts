const MOST_INTERVALS = 128;
const FIRST_INTERVAL_PS = 250_000;
const NOTHING = new Float64Array(MOST_INTERVALS);

/** Amounts over time, in equal intervals. Those double as the run goes on, so that there are never many. */
export class PowerSeries {
  intervalPs: number = FIRST_INTERVAL_PS;
  private tracks: Map<string, Float64Array> = new Map();

  constructor(readonly startPs: number) {}

  /** The end of the interval that a time lies in. */
  nextEdgePs(timePs: number): number {
    this.reach(timePs + 1);
    return timePs + this.intervalPs - ((timePs - this.startPs) % this.intervalPs);
  }

  /** Spreads an amount evenly over a time. */
  add(track: string, amount: number, fromPs: number, toPs: number): void {
    if (amount === 0) return;
    this.reach(toPs);
    const sums = this.tracks.get(track) ?? this.tracks.set(track, new Float64Array(MOST_INTERVALS)).get(track)!;
    const from = Math.max(fromPs - this.startPs, 0) / this.intervalPs;
    const to = Math.max(toPs - this.startPs, 0) / this.intervalPs;
    if (to <= from) sums[Math.max(Math.ceil(to) - 1, 0)] += amount;
    for (let index = Math.floor(from); to > from && index < to; index++) {
      sums[index] += (amount * (Math.min(to, index + 1) - Math.max(from, index))) / (to - from);
    }
  }

  /** A track's amount per second in each interval, of which the last ends at `endPs`. */
  ratesOf(track: string, endPs: number): number[] {
    this.reach(endPs);
    const { intervalPs } = this;
    const lengthPs = endPs - this.startPs;
    return Array.from({ length: Math.ceil(lengthPs / intervalPs) }, (_, index) => {
      const amount = this.tracks.get(track)?.[index] ?? 0;
      return (amount * 1e12) / Math.min(intervalPs, lengthPs - index * intervalPs);
    });
  }

  /** Returns a function that takes some tracks back to where they are now. */
  save(tracks: readonly string[]): () => void {
    const saved = this.copy();
    return () => {
      saved.reach(this.startPs + MOST_INTERVALS * this.intervalPs);
      for (const track of tracks) this.tracks.set(track, Float64Array.from(saved.tracks.get(track) ?? NOTHING));
    };
  }

  copy(): PowerSeries {
    const copy = new PowerSeries(this.startPs);
    copy.intervalPs = this.intervalPs;
    copy.tracks = structuredClone(this.tracks);
    return copy;
  }

  private reach(timePs: number): void {
    for (; timePs - this.startPs > MOST_INTERVALS * this.intervalPs; this.intervalPs *= 2) {
      for (const sums of this.tracks.values()) {
        for (let index = 0; index < MOST_INTERVALS / 2; index++) sums[index] = sums[2 * index] + sums[2 * index + 1];
        sums.fill(0, MOST_INTERVALS / 2);
      }
    }
  }
}
