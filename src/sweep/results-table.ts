import { stringify } from 'csv-stringify/sync';
import { speedUps, type Axis, type Row } from './speed-ups.ts';

/** Nothing in it depends on the machine or on the executor. */
export function resultsToCsv(rows: readonly Row[], axes: readonly Axis[]): string {
  const variedKeys = Object.keys(rows[0].varied);
  const statNames = [...new Set(rows.flatMap(({ result }) => Object.keys(result?.stats ?? {})))];
  // With variants, each is set against the baseline at the same values. Without, each combination against the first.
  const speedUpOf = speedUps(rows, axes, axes[0]?.name === 'variant' ? [axes[0]] : axes);
  const anyIsEstimated = rows.some(({ result }) => result?.isEstimated);
  const records = rows.map((row) => {
    const { workload, variant, varied, key, result } = row;
    const { status = 'pending', simulatedNs, instructions, cause, stats } = result ?? {};
    const figures = statNames.map((name) => stats?.[name]);
    return [
      workload,
      variant,
      ...Object.values(varied),
      status,
      simulatedNs,
      speedUpOf.get(row),
      ...(anyIsEstimated ? [result?.isEstimated ? 'yes' : 'no'] : []),
      instructions,
      ...figures,
      `runs/${key}`,
      cause,
    ];
  });
  // A statistic may be named as a parameter is, and one name must not stand for two columns.
  const statColumns = statNames.map((name) => (variedKeys.includes(name) ? `stats.${name}` : name));
  const header = [
    'workload',
    'variant',
    ...variedKeys,
    'status',
    'simulatedNs',
    'speedUp',
    ...(anyIsEstimated ? ['estimated'] : []),
    'instructions',
    ...statColumns,
    'run',
    'cause',
  ];
  return stringify([header, ...records], { escape_formulas: true });
}
