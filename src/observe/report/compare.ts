import * as z from 'zod/mini';
import { InputError } from '../../engine/errors.ts';
import { readRegularFile } from '../../input-file.ts';
import { REPORT_FORMAT_VERSION } from './report.ts';

/** Node cannot hold a longer string. */
const MAX_REPORT_BYTES = 500 * 2 ** 20;

/** What a comparison reads. The first release of the format already had all that is not optional. */
const comparable = z.object({
  formatVersion: z.number(),
  partial: z.optional(z.boolean()),
  estimated: z.optional(z.boolean()),
  mode: z.optional(z.string()),
  simulatedNs: z.number(),
  instructions: z.number(),
  kernels: z.array(z.object({ name: z.string(), startNs: z.number(), endNs: z.number(), instructions: z.number() })),
  stats: z.record(z.string(), z.nullable(z.number())),
  processes: z.optional(z.array(z.object({ name: z.string(), check: z.optional(z.string()) }))),
  measurement: z.optional(z.object({ timedNs: z.number() })),
  fastForward: z.optional(z.object({ timedKernels: z.number(), timedNs: z.number() })),
  config: z.optional(z.unknown()),
});

export type ComparableReport = z.infer<typeof comparable>;

/** A side is undefined where its report lacks the key. */
export interface Difference<Value> {
  readonly key: string;
  readonly a: Value | undefined;
  readonly b: Value | undefined;
}

export interface Comparison {
  /** The workloads, the mode and the config. */
  readonly setup: readonly Difference<string>[];
  readonly verdicts: readonly Difference<string>[];
  /** Whether or not they differ. */
  readonly totals: readonly Difference<number>[];
  /** The time of each kernel's launches together. These two have the largest relative change first. */
  readonly kernelNs: readonly Difference<number>[];
  readonly stats: readonly Difference<number>[];
}

export function readComparableReport(file: string): ComparableReport {
  const advice = 'Give a .json file that --report wrote.';
  let contents: unknown;
  try {
    contents = JSON.parse(new TextDecoder().decode(readRegularFile(file, MAX_REPORT_BYTES)));
  } catch (cause) {
    const reason = cause instanceof SyntaxError ? 'it is not JSON, or is cut short' : (cause as Error).message;
    throw new InputError(`${file}: cannot read the report (${reason}). ${advice}`, { cause });
  }
  const version = (contents as Partial<ComparableReport> | null)?.formatVersion;
  if (typeof version === 'number' && version > REPORT_FORMAT_VERSION) {
    throw new InputError(
      `${file}: it has format version ${version}, and this gcnsim reads ${REPORT_FORMAT_VERSION}. Upgrade.`,
    );
  }
  const result = z.safeParse(comparable, contents);
  if (result.success) return result.data;
  const field = result.error.issues[0].path.join('.');
  throw new InputError(`${file}: it is not a report${field && `, since "${field}" is missing or wrong`}. ${advice}`);
}

export function compareReports(a: ComparableReport, b: ComparableReport): Comparison {
  const differencesIn = <Value>(figures: (report: ComparableReport) => [string, Value][]): Difference<Value>[] => {
    const [left, right] = [new Map(figures(a)), new Map(figures(b))];
    return [...new Set([...left.keys(), ...right.keys()])]
      .map((key) => ({ key, a: left.get(key), b: right.get(key) }))
      .filter((difference) => difference.a !== difference.b);
  };
  return {
    setup: differencesIn(({ processes, mode, measurement, fastForward, config }) => [
      ...flatten({ workloads: processes?.map(({ name }) => name).join(' and '), mode }),
      ...flatten({ 'measured in a window': measurement && 'yes', 'timed launches': fastForward?.timedKernels }),
      ...flatten(config),
    ]),
    verdicts: differencesIn(({ processes, partial, estimated }) =>
      flatten({ partial, estimated, check: processes?.map(({ check }) => check).join(' and ') }),
    ),
    totals: [
      {
        key: (timedPartOf(a) ?? timedPartOf(b)) ? 'timedNs' : 'simulatedNs',
        a: timedPartOf(a)?.timedNs ?? a.simulatedNs,
        b: timedPartOf(b)?.timedNs ?? b.simulatedNs,
      },
      { key: 'instructions', a: a.instructions, b: b.instructions },
      { key: 'launches', a: a.kernels.length, b: b.kernels.length },
    ],
    kernelNs: differencesIn(timesByKernel).sort(byChange),
    stats: differencesIn(({ stats }) => Object.entries(stats).map(([key, value]) => [key, value ?? 0])).sort(byChange),
  };
}

/** Where there is one, the time of the whole run holds a warm-up or the functional clock. */
function timedPartOf({ measurement, fastForward }: ComparableReport): { timedNs: number } | undefined {
  return measurement ?? fastForward;
}

/** Keys are as `--set` takes them. A connection is a key of its own, since their order means nothing. */
function flatten(value: unknown, path: readonly string[] = []): [string, string][] {
  if (value === undefined) return [];
  const key = (path[0] === 'components' ? path.slice(1) : path).join('.');
  const textOf = (item: unknown): string => (typeof item === 'string' ? item : JSON.stringify(item));
  if (key === 'connections' && Array.isArray(value)) return value.map((rule) => [textOf(rule), 'connected']);
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return [[key, textOf(value)]];
  // A policy without parameters is written as its bare name.
  return Object.entries(value).flatMap(([name, item]) =>
    flatten(item, name === 'use' && path.length > 2 ? path : [...path, name]),
  );
}

function timesByKernel({ kernels }: ComparableReport): [string, number][] {
  const times = new Map<string, number>();
  for (const { name, startNs, endNs } of kernels) times.set(name, (times.get(name) ?? 0) + (endNs - startNs));
  // Rounded to the picosecond, so that equal times that began at different moments stay equal.
  return Array.from(times, ([name, ns]) => [name, Number(ns.toFixed(3))]);
}

function byChange(first: Difference<number>, second: Difference<number>): number {
  const change = ({ a = 0, b = 0 }: Difference<number>): number => Math.abs(b - a) / (Math.max(a, b) || 1);
  return change(second) - change(first);
}
