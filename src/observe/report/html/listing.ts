import { basename } from 'node:path';
import { readRegularFile } from '../../../base/input-file.ts';
import { formatCount, formatPercent } from '../../format.ts';
import { kernelLabel } from '../kernel-groups.ts';
import type { InstructionReport, KernelProfile, Report } from '../report.ts';
import { markup, note, section, type Markup } from './markup.ts';

const MOST_KERNELS = 20;
const MOST_INSTRUCTIONS = 4000;
/** A code object must not be able to put just any file into a page. */
const SOURCE_NAME = /\.(cl|hip|cu|cuh|c|cc|cpp|cxx|h|hh|hpp|inl|s)$/i;
const MAX_SOURCE_BYTES = 2 ** 24;

function stallOf({ stalls }: InstructionReport): number {
  return Object.values(stalls).reduce((sum, cycles) => sum + cycles, 0);
}

function totalStallOf({ instructions }: KernelProfile): number {
  return instructions.reduce((sum, instruction) => sum + stallOf(instruction), 0);
}

/** Empty where the file has gone, which leaves the page with its name and line numbers. */
function readSource(file: string): string[] {
  if (!SOURCE_NAME.test(file)) return [];
  try {
    const text = readRegularFile(file, MAX_SOURCE_BYTES).toString();
    return text.split(/\r\n?|\n/);
  } catch {
    return [];
  }
}

function listingOf(profile: KernelProfile, sourceOf: (file: string) => readonly string[]): Markup {
  const total = totalStallOf(profile) || 1;
  const longest = profile.instructions.toSorted((a, b) => stallOf(b) - stallOf(a)).slice(0, MOST_INSTRUCTIONS);
  const highest = stallOf(longest[0]) || 1;
  const rows = longest
    .toSorted((a, b) => a.offset - b.offset)
    .map((instruction, index, shown) => {
      const { offset, text, issues, stalls, file, line } = instruction;
      const previous = index > 0 ? shown[index - 1] : undefined;
      const startsLine = file !== undefined && (file !== previous?.file || line !== previous.line);
      const stall = stallOf(instruction);
      const [reason] = Object.entries(stalls).reduce((most, next) => (next[1] > most[1] ? next : most));
      return markup`${[
        previous && previous.offset + previous.sizeBytes < offset && markup`<tr><td></td><td colspan="5">…</td></tr>`,
        startsLine &&
          markup`<tr class="source"><td></td><td colspan="5">${basename(file)}:${line}  ${sourceOf(file)[line! - 1]?.trim()}</td></tr>`,
      ]}<tr><td>${offset.toString(16)}</td><td>${text}</td><td class="figure">${formatCount(issues)}</td>
<td class="figure">${(stall / issues).toFixed(1)}</td><td>${stall > 0 && reason}</td>
<td><span class="bar" style="width:${Math.round((120 * stall) / highest)}px"></span> ${stall / total >= 0.001 && formatPercent(stall / total)}</td></tr>\n`;
    });
  return markup`<table class="listing"><thead><tr><th>Offset</th><th>Instruction</th><th class="figure">Issues</th>
<th class="figure">Stall per issue</th><th>Mostly for</th><th>Share of stalls</th></tr></thead><tbody>${rows}</tbody></table>`;
}

export function listingSection(report: Report): Markup {
  const title = 'Stalls per instruction';
  if (!report.profile) return section('listing', title, note('Create the simulation with profile: true to see them.'));
  const sources = new Map<string, readonly string[]>();
  const sourceOf = (file: string): readonly string[] =>
    sources.get(file) ?? sources.set(file, readSource(file)).get(file)!;
  const listings = report.profile
    .toSorted((a, b) => totalStallOf(b) - totalStallOf(a))
    .slice(0, MOST_KERNELS)
    .map(
      (profile, index) =>
        markup`<details ${index === 0 && 'open'}><summary>${kernelLabel(profile, report)}</summary>${listingOf(profile, sourceOf)}</details>`,
    );
  const method =
    `The cycles that a wave lost before it could issue the instruction, for the ${MOST_INSTRUCTIONS} that stall most in ` +
    `each of at most ${MOST_KERNELS} kernels. Compile with -g to see source lines.`;
  const hidden = report.profile.length - listings.length;
  const rest = `${formatCount(hidden)} more, with fewer stalls, are left out. The JSON and CSV reports have them all.`;
  return section('listing', title, note(method), listings, hidden > 0 && note(rest));
}
