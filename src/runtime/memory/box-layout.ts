import type { Box, Pitches } from '../api.ts';
import { checkOptions, checkWholeNumber } from '../checks.ts';

/** One typed array cannot span the largest buffers. */
const WINDOW_BYTES = 2 ** 30;

/** Where the bytes of a copy or a fill lie, counted from the start of each side. */
export interface Layout {
  readonly widthBytes: number;
  /** Without the gaps. */
  readonly sizeBytes: number;
  /** From the first byte to the last. */
  readonly destinationSpanBytes: number;
  readonly sourceSpanBytes: number;
  /** Visits each run of consecutive bytes. */
  forEachRun(backwards: boolean, visit: (toOffset: number, fromOffset: number, sizeBytes: number) => void): void;
}

export function boxLayout(call: 'copy' | 'fill', box: Box): Layout {
  const sourceKeys = call === 'copy' ? (['sourcePitch'] as const) : [];
  checkOptions(`The box of a ${call}`, box, ['widthBytes', 'rows', 'slices', 'destinationPitch', ...sourceKeys]);
  const widthBytes = checkWholeNumber(`${call}: widthBytes`, box.widthBytes);
  const rows = checkWholeNumber(`${call}: rows`, box.rows);
  const slices = checkWholeNumber(`${call}: slices`, box.slices ?? 1);
  const sizeBytes = widthBytes * rows * slices;

  const offsetsFor = (key: string, pitches: Pitches = {}): ((row: number) => number) => {
    checkOptions(`${call}: ${key}`, pitches, ['rowBytes', 'sliceBytes']);
    const rowBytes = checkWholeNumber(`${call}: ${key}.rowBytes`, pitches.rowBytes ?? widthBytes, widthBytes);
    const { sliceBytes = rowBytes * rows } = pitches;
    if (slices > 1) checkWholeNumber(`${call}: ${key}.sliceBytes`, sliceBytes, rowBytes * (rows - 1) + widthBytes);
    return (row) => Math.floor(row / rows) * sliceBytes + (row % rows) * rowBytes;
  };
  const toOffset = offsetsFor('destinationPitch', box.destinationPitch);
  const fromOffset = offsetsFor('sourcePitch', box.sourcePitch);
  const spanOf = (offsetOf: (row: number) => number): number =>
    sizeBytes > 0 ? offsetOf(rows * slices - 1) + widthBytes : 0;

  const windows = Math.ceil(widthBytes / WINDOW_BYTES);
  const runs = windows * rows * slices;
  return {
    widthBytes,
    sizeBytes,
    destinationSpanBytes: spanOf(toOffset),
    sourceSpanBytes: spanOf(fromOffset),
    forEachRun(backwards, visit): void {
      for (let step = 0; step < runs; step++) {
        const run = backwards ? runs - 1 - step : step;
        const [row, start] = [Math.floor(run / windows), (run % windows) * WINDOW_BYTES];
        visit(toOffset(row) + start, fromOffset(row) + start, Math.min(WINDOW_BYTES, widthBytes - start));
      }
    },
  };
}
