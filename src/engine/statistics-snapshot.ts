import { Counter, Histogram, Peak, Ratio, type Statistic } from './statistics.ts';

/** Multiplying by a sign would give -0, after which V8 keeps the field of every statistic in a box of its own. */
const signed = (amount: number, subtracts: boolean): number => (subtracts ? 0 - amount : amount);

function accumulate(total: Statistic, parts: readonly Statistic[], subtracts: boolean): void {
  if (total instanceof Counter) {
    for (const { value } of parts as Counter[]) total.add(signed(value, subtracts));
  } else if (total instanceof Peak) {
    for (const { value } of parts as Peak[]) total.record(value);
  } else if (total instanceof Ratio) {
    for (const { numerator, denominator } of parts as Ratio[]) {
      total.add(signed(numerator, subtracts), signed(denominator, subtracts));
    }
  } else {
    for (const { count, sum, buckets } of parts as Histogram[]) {
      if (count === 0) continue;
      total.count += signed(count, subtracts);
      total.sum += signed(sum, subtracts);
      for (let index = 0; index < buckets.length; index++) total.buckets[index] += signed(buckets[index], subtracts);
    }
  }
}

function merged(parts: readonly Statistic[]): Statistic {
  const total = new (parts[0].constructor as new () => Statistic)();
  accumulate(total, parts, false);
  return total;
}

/** A histogram gives `KEY.count` and `KEY.mean`. */
export function addValues(values: Record<string, number>, key: string, statistic: Statistic): void {
  if (statistic instanceof Histogram) {
    values[`${key}.count`] = statistic.count;
    values[`${key}.mean`] = statistic.mean;
  } else values[key] = statistic.value;
}

/** Statistics at one moment, by keys such as `l1v.hits`. */
export class StatisticsSnapshot {
  private readonly totals: Map<string, Statistic> = new Map();

  /** Copies and merges each key's instances. */
  constructor(sources: Iterable<readonly [key: string, instances: readonly Statistic[]]>) {
    for (const [key, instances] of sources) this.totals.set(key, merged(instances));
  }

  /** What happened after an earlier snapshot. Peaks are left out, since they cannot be told from two readings. */
  since(earlier: StatisticsSnapshot): StatisticsSnapshot {
    const difference = new StatisticsSnapshot([]);
    for (const [key, total] of this.totals) {
      if (total instanceof Peak) continue;
      const copy = merged([total]);
      const before = earlier.totals.get(key);
      if (before) accumulate(copy, [before], true);
      difference.totals.set(key, copy);
    }
    return difference;
  }

  values(): Record<string, number> {
    const values: Record<string, number> = {};
    for (const [key, total] of this.totals) addValues(values, key, total);
    return values;
  }

  /** Each histogram's buckets, up to the last that is not empty. */
  histograms(): Record<string, number[]> {
    const histograms: Record<string, number[]> = {};
    for (const [key, total] of this.totals) {
      if (!(total instanceof Histogram)) continue;
      histograms[key] = total.buckets.slice(0, total.buckets.findLastIndex((count) => count > 0) + 1);
    }
    return histograms;
  }
}
