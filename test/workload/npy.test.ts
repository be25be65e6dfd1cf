import fc from 'fast-check';
import { expect } from 'chai';
import { InputError } from '../../src/base/errors.ts';
import { formatNpy, parseNpy } from '../../src/workload/npy.ts';
import { npyFile } from './npy-files.ts';

describe('.npy files', () => {
  const floats = Float32Array.of(1, 2, 3, 4, 5, 6);

  it('reads every version, shape and byte order', () => {
    const read = (...args: Parameters<typeof npyFile>) => {
      const { type, bytes } = parseNpy(npyFile(...args));
      return `${type} ${Buffer.from(bytes).toString('hex')}`;
    };
    for (const version of [1, 2, 3])
      expect(read('<f4', '1,', Float32Array.of(1), { version })).to.equal('f32 0000803f');
    expect(read('>i2', '2, 1', Uint8Array.of(1, 2, 3, 4))).to.equal('i16 02010403');
    expect(read('>f8', '', Uint8Array.of(0x3f, 0xf0, 0, 0, 0, 0, 0, 0))).to.equal('f64 000000000000f03f');
    expect(read('|b1', '1, 2', Uint8Array.of(1, 0), { fortran: true })).to.equal('u8 0100');
    expect(read('<u8', '0,', Uint8Array.of())).to.equal('u64 ');
  });

  it('writes what numpy.save would', () => {
    expect(formatNpy({ type: 'f32', bytes: Buffer.from(floats.buffer) })).to.deep.equal(npyFile('<f4', '6,', floats));
  });

  it('names what it cannot read', () => {
    expect(() => parseNpy(npyFile('<c8', '3,', floats))).to.throw(InputError, 'its dtype is <c8');
    expect(() => parseNpy(npyFile('<f4', '2, 3', floats, { fortran: true }))).to.throw(InputError, 'Fortran order');
    expect(() => parseNpy(npyFile('<f4', '7,', floats))).to.throw(InputError, 'needs 28 bytes of data, and it has 24');
  });

  it('ends in a result or an InputError on a damaged file', () => {
    const damage = fc.array(fc.tuple(fc.nat(80), fc.nat(255)), { maxLength: 3 });
    const property = fc.property(damage, fc.nat(300), (changes, length) => {
      const file = npyFile('>f4', '2, 3', floats);
      for (const [offset, byte] of changes) file[offset] = byte;
      try {
        expect(parseNpy(file.subarray(0, length)).bytes.length).to.be.at.most(file.length);
      } catch (error) {
        expect(error).to.be.instanceOf(InputError);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
