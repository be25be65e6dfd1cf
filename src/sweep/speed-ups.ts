import type { Point } from './plan.ts';
import type { Result } from './sweep-folder.ts';

/** A point that has not run has no result. */
export interface Row extends Omit<Point, 'run'> {
  readonly key: string;
  readonly result: Result | undefined;
}

/** One way in which points differ: the variant, or a varied key. */
export interface Axis {
  readonly name: string;
  readonly baseline: string;
  valueOf(row: Row): string;
}

/** The time that a run's figures cover. Undefined unless it is ok and was timed. */
export function timeOf({ result }: Row): number | undefined {
  if (result?.status !== 'ok' || result.isFunctional) return undefined;
  return result.stats?.['measurement.ns'] ?? result.stats?.['fastForward.timedNs'] ?? result.simulatedNs;
}

/** Those on which the rows really differ. A varied key's baseline is its first value. */
export function axesOf(rows: readonly Row[], baseline: string): Axis[] {
  const varied = Object.entries(rows[0].varied).map(([name, first]): Axis => ({
    name,
    baseline: first,
    valueOf: (row) => row.varied[name],
  }));
  const axes: Axis[] = [{ name: 'variant', baseline, valueOf: ({ variant }) => variant }, ...varied];
  return axes.filter((axis) => rows.some((row) => axis.valueOf(row) !== axis.baseline));
}

/** Of each row, over the row that has the baseline on every axis of `moved` and is otherwise the same. */
export function speedUps(rows: readonly Row[], axes: readonly Axis[], moved: readonly Axis[]): Map<Row, number> {
  const placeOf = (row: Row, reset: readonly Axis[]): string =>
    JSON.stringify([row.workload, ...axes.map((axis) => (reset.includes(axis) ? axis.baseline : axis.valueOf(row)))]);
  const times = new Map(rows.map((row) => [placeOf(row, []), timeOf(row)]));
  return new Map(
    rows.flatMap((row): [Row, number][] => {
      const [baselineNs, ownNs] = [times.get(placeOf(row, moved)), timeOf(row)];
      return baselineNs && ownNs ? [[row, baselineNs / ownNs]] : [];
    }),
  );
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}
