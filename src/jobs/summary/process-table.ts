import type { Report } from '../../observe/report/report.ts';
import { formatCount, formatDuration, formatTable } from '../../observe/format.ts';

/** Nothing for one application, unless it was also run alone. */
export function formatProcessTable({ processes, mode, fastForward, sharing }: Report): string[] {
  if (processes.length < 2 && !sharing) return [];
  const isTimed = mode !== 'functional' && !fastForward;
  const rows = processes.map(({ name, kernels, instructions, startNs, endNs, aloneNs = 0, slowdown = 0 }) => [
    name,
    formatCount(kernels),
    formatCount(instructions),
    ...(isTimed ? [formatDuration(endNs - startNs)] : []),
    ...(sharing ? [formatDuration(aloneNs), slowdown.toFixed(2)] : []),
  ]);
  const header = ['Application', 'Launches', 'Instructions', 'Time', 'Alone', 'Slowdown'].slice(0, rows[0].length);
  return [...formatTable([header, ...rows], [1, 2, 3, 4, 5]), ''];
}
