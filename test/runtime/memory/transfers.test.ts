import { expect } from 'chai';
import { InputError } from '../../../src/index.ts';
import { start } from '../../support/simulate.ts';

describe('copies and fills of a box', () => {
  let host, stream;
  before(async () => {
    ({ host } = await start({ mode: 'functional' }));
    stream = host.nullStream();
  });

  it('move rows and slices between different pitches', async () => {
    const source = Uint8Array.from({ length: 40 }, (_, index) => index);
    const device = host.allocate('u8', 16);
    const shape = { widthBytes: 2, rows: 2, slices: 2 };
    const devicePitch = { rowBytes: 3, sliceBytes: 8 };
    stream.copy(device.subarray(1), source, {
      ...shape,
      sourcePitch: { rowBytes: 10, sliceBytes: 25 },
      destinationPitch: devicePitch,
    });
    const packed = new Uint8Array(8);
    stream.copy(packed, device.subarray(1), { ...shape, sourcePitch: devicePitch });
    expect([...(await device.read())]).to.deep.equal([0, 0, 1, 0, 10, 11, 0, 0, 0, 25, 26, 0, 35, 36, 0, 0]);
    expect([...packed]).to.deep.equal([0, 1, 10, 11, 25, 26, 35, 36]);
  });

  it('fill only the rows', async () => {
    const device = host.allocate('u16', 7);
    stream.fill(device, 0x1234, { widthBytes: 4, rows: 2, destinationPitch: { rowBytes: 10 } });
    expect([...(await device.read())]).to.deep.equal([0x1234, 0x1234, 0, 0, 0, 0x1234, 0x1234]);
  });

  it('shift rows that overlap, either way', async () => {
    const device = host.upload(Uint8Array.of(1, 2, 3, 4, 5, 6));
    stream.copy(device.subarray(2), device, { widthBytes: 2, rows: 2 });
    expect([...(await device.read())]).to.deep.equal([1, 2, 1, 2, 3, 4]);
    stream.copy(device, device.subarray(2), { widthBytes: 2, rows: 2 });
    expect([...(await device.read())]).to.deep.equal([1, 2, 3, 4, 3, 4]);
  });

  it('are refused where they do not fit', () => {
    const device = host.allocate('u16', 8, { name: 'x' });
    const copy = (box) => () => stream.copy(device, new Uint8Array(12), { widthBytes: 4, rows: 2, ...box });
    expect(copy({ destinationPitch: { rowBytes: 13 } })).to.throw(InputError, '17 bytes into 16');
    expect(copy({ sourcePitch: { rowBytes: 9 } })).to.throw(InputError, '13 bytes out of 12');
    expect(copy({ sourcePitch: { rowBytes: 3 } })).to.throw(InputError, 'sourcePitch.rowBytes is 3');
    expect(copy({ slices: 2, sourcePitch: { sliceBytes: 7 } })).to.throw(InputError, 'from 8 up');
    expect(copy({ height: 2 })).to.throw(InputError, 'no option "height"');
    expect(() => stream.fill(device, 0, { widthBytes: 3, rows: 1 })).to.throw(InputError, 'whole number of u16');
    expect(() => stream.fill(device, 0, { widthBytes: 4, rows: 5 })).to.throw(InputError, 'spans 20 bytes');
  });
});
