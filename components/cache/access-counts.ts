import { lineMask, WHOLE_LINE, type LineList, type MemoryRequest, type Statistics } from 'gcnsim/component';
import type { accessStatistics } from './declaration.ts';

type AccessStatistics = Statistics<typeof accessStatistics>;

export type AccessCounters = Pick<AccessStatistics, 'reads' | 'writes' | 'atomics' | 'privateAccesses'>;

export function countAccess(statistics: AccessCounters, { operation, origin }: MemoryRequest, lines: number): void {
  if (operation === 'Read') statistics.reads.addFor(origin.launch, lines);
  else if (operation === 'Write') statistics.writes.addFor(origin.launch, lines);
  else statistics.atomics.addFor(origin.launch, lines);
  if (origin.kind === 'private') statistics.privateAccesses.add(lines);
}

const PIECE_BYTES = 64;

/** The 64-byte pieces of a line that a write touches. The hardware sends each as a request of its own. */
export function piecesIn(mask: number, lineBytes: number): number {
  if (lineBytes <= PIECE_BYTES) return 1;
  if (mask === WHOLE_LINE) return lineBytes / PIECE_BYTES;
  let pieces = 0;
  for (let start = 0; start < lineBytes; start += PIECE_BYTES) {
    if (mask & lineMask(start, start + PIECE_BYTES, lineBytes)) pieces++;
  }
  return pieces;
}

export function piecesOf({ lines, masks, lineBytes }: LineList): number {
  if (masks === undefined) return lines.length * piecesIn(WHOLE_LINE, lineBytes);
  let pieces = 0;
  for (const mask of masks) pieces += piecesIn(mask, lineBytes);
  return pieces;
}

/** Whether `line` is the upper half of an aligned pair, and `previous` the lower. */
export function completesPair(previous: number, line: number, lineBytes: number): boolean {
  return line === previous + lineBytes && (line & lineBytes) !== 0;
}

export function pairsIn({ lines, lineBytes }: LineList): number {
  let pairs = 0;
  for (let index = 1; index < lines.length; index++)
    if (completesPair(lines[index - 1], lines[index], lineBytes)) pairs++;
  return pairs;
}

/** Write-backs leave set by set, so the halves of a pair need not follow each other, and a burst may end between them. */
export function anyPairsIn({ lines, lineBytes }: LineList, lastBurst: readonly number[]): number {
  let pairs = 0;
  for (const line of lines) {
    const lower = line - lineBytes;
    if ((line & lineBytes) !== 0 && (lines.includes(lower) || lastBurst.includes(lower))) pairs++;
  }
  return pairs;
}

export function settleRatios(statistics: AccessStatistics): void {
  const { hitRate, hits, misses, privateShare, privateAccesses, reads, writes, atomics } = statistics;
  hitRate.numerator = hits.value;
  hitRate.denominator = hits.value + misses.value;
  privateShare.numerator = privateAccesses.value;
  privateShare.denominator = reads.value + writes.value + atomics.value;
}
