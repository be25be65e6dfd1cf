import fc from 'fast-check';
import { expect } from 'chai';
import { lineMask, resizeLines, touchedBytes, WHOLE_LINE } from '../../../src/protocol/memory/line-list.ts';

const HIGH_ADDRESS = 0x7f00_0000_0000;
const lineSizes = fc.constantFrom(32, 64, 128, 256, 1024);

function bytesOf({ lines, lineBytes, masks }) {
  return lines.flatMap((line, index) =>
    Array.from({ length: lineBytes }, (_, byte) => byte)
      .filter((byte) => ((masks?.[index] ?? WHOLE_LINE) >>> Math.floor((byte * 32) / lineBytes)) & 1)
      .map((byte) => line + byte),
  );
}

function startsOf(bytes, unitBytes) {
  return [...new Set(bytes.map((byte) => byte - (byte % unitBytes)))];
}

describe('line lists', () => {
  it('masks every 32nd of a line that a range touches', () => {
    expect(lineMask(0, 64, 64)).to.equal(WHOLE_LINE);
    expect(lineMask(4, 8, 64)).to.equal(0b1100);
    expect(lineMask(3, 5, 128)).to.equal(0b11);
    expect(lineMask(31, 32, 32)).to.equal(1 << 31);
  });

  it('counts the bytes of a mask', () => {
    expect(touchedBytes(0b1011, 64)).to.equal(6);
    expect(touchedBytes(-2, 128)).to.equal(124);
    expect(touchedBytes(WHOLE_LINE, 256)).to.equal(256);
  });

  it('covers the same bytes after a change of line size', () => {
    const masks = fc.array(
      fc.oneof(
        fc.constant(WHOLE_LINE),
        fc.integer().filter(Boolean),
        fc.nat(31).map((bit) => 1 << bit),
      ),
      { minLength: 4, maxLength: 4 },
    );
    const numbers = fc.uniqueArray(fc.nat(12), { minLength: 1, maxLength: 4 });
    const property = fc.property(lineSizes, lineSizes, numbers, fc.option(masks), (from, to, picked, given) => {
      const lines = picked.map((number) => HIGH_ADDRESS + number * from);
      const list = { lines, lineBytes: from, masks: given?.slice(0, lines.length), laneCounts: undefined };
      const resized = resizeLines(list, to);
      expect(resized.lines).to.deep.equal(startsOf(bytesOf(list), to));
      expect(new Set(startsOf(bytesOf(resized), to / 32))).to.deep.equal(new Set(startsOf(bytesOf(list), to / 32)));
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });

  it('shares the lanes of an atomic among the smaller lines, and adds them up in a larger one', () => {
    const list = { lines: [0, 128], lineBytes: 128, masks: [0x0001_0007, 1], laneCounts: [8, 5] };
    expect(resizeLines(list, 64)).to.deep.include({ lines: [0, 64, 128], laneCounts: [6, 2, 5] });
    expect(resizeLines(list, 256)).to.deep.include({ lines: [0], laneCounts: [13] });
  });
});
