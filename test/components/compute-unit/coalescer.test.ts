import { expect } from 'chai';
import fc from 'fast-check';
import { Coalescer } from '../../../components/compute-unit/coalescer.ts';
import { lanes } from '../../support/scripted-launch.ts';

const BASE = 0x7f00_0000_0000;

describe('coalescer', () => {
  it('agrees with a byte-by-byte count on any addresses', () => {
    const scattered = fc.array(fc.oneof(fc.constantFrom(0, 4, 8, 16), fc.integer({ min: -300, max: 300 })), {
      minLength: 1,
      maxLength: 64,
    });
    // One run of bytes, which may start within a line and may fill whole ones.
    const even = fc
      .tuple(fc.constantFrom(0, 0, 4, 32), fc.constantFrom(4, 8, 16), fc.constantFrom(1, 4, 8, 16, 24, 32, 64))
      .map(([first, step, count]) => [first, ...Array(count - 1).fill(step)]);
    const property = fc.property(
      fc.oneof(scattered, even),
      fc.constantFrom(1, 4, 8, 16),
      fc.constantFrom(32, 64, 128),
      (deltas, size, line) => {
        let address = BASE;
        const addresses = deltas.map((delta) => (address += delta));
        const expected = new Map<number, number>();
        for (const start of addresses) {
          for (let byte = start; byte < start + size; byte++) {
            const first = byte - (byte % line);
            expected.set(first, (expected.get(first) ?? 0) | (1 << Math.floor(((byte % line) * 32) / line)));
          }
        }
        const coalescer = new Coalescer(line);
        coalescer.addLanes(
          lanes('global', (lane) => addresses[lane], size),
          false,
        );
        const { lines, masks } = coalescer.takeRequest('Write', undefined as never);
        expect(lines.map((first, index) => [first, masks?.[index] ?? -1])).to.deep.equal([...expected]);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 600 });
  });

  it("counts an atomic's lanes on each line", () => {
    const coalescer = new Coalescer(64);
    coalescer.addLanes(
      lanes('global', (lane) => BASE + (lane < 60 ? 0 : 64 + (lane % 4) * 4)),
      true,
    );
    expect(coalescer.takeRequest('Atomic', undefined as never).laneCounts).to.deep.equal([60, 4]);
  });

  it('lists a line again for a word that more lanes share, and counts a 64-bit lane twice', () => {
    const coalescer = new Coalescer(128);
    coalescer.addLanes({ ...lanes('global', (lane) => BASE + 8 * Math.max(0, lane - 61)), bytesPerLane: 8 }, true);
    const { lines, masks, laneCounts } = coalescer.takeRequest('Atomic', undefined as never);
    expect({ lines, masks, laneCounts }).to.deep.equal({
      lines: [BASE, BASE],
      masks: [0b111111, 0b11],
      laneCounts: [2 * 3, 2 * 61],
    });
  });
});
