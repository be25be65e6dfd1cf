import { PS_PER_NS } from '../../engine/clock.ts';
import type { WorkTotals } from './report.ts';

export function addUpWork(parts: Iterable<Partial<WorkTotals>>): WorkTotals {
  const totals = { kernels: 0, instructions: 0, kernelNs: 0, copies: 0, copiedBytes: 0 };
  const stats = new Map<string, number>();
  // Whole picoseconds add up exactly.
  let kernelPs = 0;
  for (const part of parts) {
    totals.kernels += part.kernels ?? 0;
    totals.instructions += part.instructions ?? 0;
    kernelPs += Math.round((part.kernelNs ?? 0) * PS_PER_NS);
    totals.copies += part.copies ?? 0;
    totals.copiedBytes += part.copiedBytes ?? 0;
    for (const name in part.stats) stats.set(name, (stats.get(name) ?? 0) + part.stats[name]);
  }
  return { ...totals, kernelNs: kernelPs / PS_PER_NS, stats: Object.fromEntries(stats) };
}
