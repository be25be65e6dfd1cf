import type { ComponentRole } from '../../declaration/role.ts';
import type { Report, Stats } from './report.ts';

/** What a report of 0.1.0, which lists no roles, took to have them. Its `device` was worked out from these. */
const FIRST_RELEASE_HOLDERS: Report['roles'] = {
  'compute-unit': ['cu'],
  lds: ['lds'],
  memory: ['dram'],
  'remote-access': ['rdma'],
};

export function holdersOf({ roles }: Pick<Report, 'roles'>, role: ComponentRole): readonly string[] {
  return (roles ?? FIRST_RELEASE_HOLDERS)![role] ?? [];
}

/** A counter, summed over the components that have a role. It is NaN, and so fails every comparison, if none counts it. */
export function countOf(report: Report, role: ComponentRole, key: string, stats: Stats = report.stats): number {
  const counts = holdersOf(report, role).flatMap((name) => stats[`${name}.${key}`] ?? []);
  return counts.length > 0 ? counts.reduce((sum, count) => sum + count) : NaN;
}

/** Why the traffic of the GPU's memory cannot be told, or undefined if it can. */
export function whyMemoryIsUnknown(report: Report): string | undefined {
  const memories = holdersOf(report, 'memory');
  if (!memories.some((name) => report.roles || `${name}.bytes` in report.stats)) {
    return 'no component of the GPU declares the role "memory"';
  }
  const silent = memories.find((name) => !(`${name}.bytes` in report.stats));
  return silent && `${silent} has no statistic "bytes"`;
}
