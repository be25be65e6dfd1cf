import type { MemoryAccess } from '../../protocol/kernel/memory-access.ts';
import type { InstructionMix } from './instruction-mix.ts';
import { Footprint, LINE_BYTES } from './footprint.ts';
import { MixCounter, type RecentPolls } from './mix-counter.ts';
import type { GroupSupply } from './group-supply.ts';

/** One work-group in this many is probed, up to a limit. */
const GROUPS_PER_PROBE = 16;
const MOST_PROBED_GROUPS = 8;
const PROBE_INSTRUCTIONS_PER_WAVE = 1024;
const PAGE_BYTES = 2 ** 16;

const MOST_MIX_DIFFERENCE = 0.02;
const MOST_FOOTPRINT_RATIO = 1.1;
/** Another buffer of the same size may straddle one more page. */
const PAGE_SLACK = 4;

/** What a few work-groups of a launch execute, and how much memory they reach. */
export interface Fingerprint {
  readonly mix: InstructionMix;
  readonly distinctLines: number;
  readonly distinctPages: number;
}

export function areAlike(a: Fingerprint, b: Fingerprint): boolean {
  const isNear = (x: number, y: number, slack: number): boolean =>
    Math.max(x, y) <= Math.min(x, y) * MOST_FOOTPRINT_RATIO + slack;
  return (
    isNear(a.distinctLines, b.distinctLines, 0) &&
    isNear(a.distinctPages, b.distinctPages, PAGE_SLACK) &&
    a.mix.differenceFrom(b.mix) <= MOST_MIX_DIFFERENCE
  );
}

/** Executes the start of a few work-groups that are spread over the grid. The launch can still be timed in full. */
export function takeFingerprint(supply: GroupSupply, cycle: number): Fingerprint {
  const { workGroupCount } = supply.launch;
  const count = Math.min(Math.ceil(workGroupCount / GROUPS_PER_PROBE), MOST_PROBED_GROUPS);
  const counter = new MixCounter(new Footprint());
  const lines = new Set<number>();
  const noteLines = ({ partCount, parts }: MemoryAccess): void => {
    for (const { space, addresses, count: lanes } of parts.slice(0, partCount)) {
      for (let lane = 0, last = -1; space === 'global' && lane < lanes; lane++) {
        const line = Math.floor(addresses[lane] / LINE_BYTES);
        if (line !== last) lines.add((last = line));
      }
    }
  };
  for (let probe = 0; probe < count; probe++) {
    const index = Math.floor(((probe + 0.5) * workGroupCount) / count);
    const polls: RecentPolls[] = [];
    supply.giveHeadStart(index, PROBE_INSTRUCTIONS_PER_WAVE, cycle, (wave, stretch, access) => {
      counter.countStretch(stretch, access, (polls[wave] ??= []));
      if (access) noteLines(access);
    });
  }
  const pages = new Set(Array.from(lines, (line) => Math.floor((line * LINE_BYTES) / PAGE_BYTES)));
  return { mix: counter.take(), distinctLines: lines.size, distinctPages: pages.size };
}
