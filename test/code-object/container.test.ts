import { expect } from 'chai';
import { availableTargets, readCodeObjects, selectCodeObject } from '../../src/code-object/read.ts';
import { bundleOf, compressedBundle, imageOf, kernelBytes, refusal, withFlags } from './fixtures.ts';

describe('offload bundles', () => {
  const [gfx803, gfx900, gfx942] = ['gfx803', 'gfx900', 'gfx942'].map((target) => kernelBytes(`globals.${target}`));
  const bundle = bundleOf({ gfx942, gfx1030: withFlags(gfx900, 0x36), gfx900 });

  it('offers the supported targets, and takes the oldest by default', async () => {
    expect(await availableTargets(bundle, 'b')).to.deep.equal(['gfx900', 'gfx942']);
    expect((await readCodeObjects(bundle, 'b')).map(({ targetId }) => targetId)).to.deep.equal(['gfx942', 'gfx900']);
    expect((await selectCodeObject(bundle, 'b')).target.name).to.equal('gfx900');
    expect((await selectCodeObject(bundle, 'b', 'gfx942')).target.name).to.equal('gfx942');
  });

  it('says what is there when a target is not', async () => {
    expect(await refusal(selectCodeObject(bundle, 'b', 'gfx803'))).to.include(
      'b: it has code for gfx942, gfx1030, gfx900, and none for gfx803',
    );
  });

  it('prefers exact code without XNACK, and follows features that are asked for', async () => {
    const variants = bundleOf({
      'gfx9-generic': withFlags(gfx900, 0x01000151),
      'gfx900:xnack+': withFlags(gfx900, 0x32c),
      'gfx900:xnack-': withFlags(gfx900, 0x22c),
    });
    const chosen = await Promise.all(
      ['gfx900', 'gfx900:xnack+', 'gfx906', 'gfx9-generic'].map((id) => selectCodeObject(variants, 'b', id)),
    );
    expect(chosen.map(({ targetId }) => targetId)).to.deep.equal([
      'gfx900:xnack-',
      'gfx900:xnack+',
      'gfx9-generic',
      'gfx9-generic',
    ]);
  });

  for (const method of ['zlib', 'zstd'] as const) {
    for (const version of [1, 2, 3]) {
      it(`reads bundles one after another, compressed with ${method} under a version ${version} header`, async () => {
        const [first, second] = [bundle, bundleOf({ gfx803 })].map((plain) => compressedBundle(plain, version, method));
        const file = Buffer.concat([first, Buffer.alloc(100), second, first]);
        const targetIds = (await readCodeObjects(file, 'b')).map(({ targetId }) => targetId);
        expect(targetIds).to.deep.equal(['gfx942', 'gfx900', 'gfx803', 'gfx942', 'gfx900']);
      });
    }
  }

  it('notices a changed byte in a compressed bundle', async () => {
    const file = compressedBundle(bundle, 2, 'zstd');
    file[file.length - 1] ^= 1;
    expect(await refusal(readCodeObjects(file, 'b'))).to.include('does not match its hash');
  });

  it('joins the translation units of one target, each with variables of its own', async () => {
    const joined = await selectCodeObject(Buffer.concat([bundle, Buffer.alloc(7), bundle]), 'b', 'gfx900');
    expect(joined.kernels.map(({ name }) => name)).to.deep.equal([
      'use_globals',
      'advance',
      'use_globals#2',
      'advance#2',
    ]);
    const { image, offsetOf } = imageOf(joined, 0x10000);
    expect(joined.kernels[3].entryOffset).to.equal(offsetOf('advance#2'));
    expect(offsetOf('zeroed#2')).to.be.above(offsetOf('zeroed') + 4000);
    expect(image.readBigUInt64LE(offsetOf('last_zeroed#2'))).to.equal(BigInt(0x10000 + offsetOf('zeroed#2') + 3996));
  });
});
