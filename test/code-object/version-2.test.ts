import { expect } from 'chai';
import { Binary } from '../../src/code-object/binary.ts';
import { ElfFile } from '../../src/code-object/elf.ts';
import { selectCodeObject } from '../../src/code-object/read.ts';
import { withModule } from '../support/with-module.ts';
import { kernelBytes, withFlags } from './fixtures.ts';
import { expectGlobalsToWork } from './globals.ts';

/** globals.cl as early releases of ROCm wrote it: no processor in the ELF flags, and another metadata note. */
function oldFile(noteType: number, text: string) {
  const bytes = withFlags(kernelBytes('globals-v2.gfx803'), 0);
  const [{ bytes: note }] = new ElfFile(new Binary(bytes, 'old')).notes('AMD', 10);
  expect(note.fill(0).write(text)).to.equal(text.length);
  // The type comes before the owner's name, which takes four bytes.
  bytes.writeUInt32LE(noteType, note.byteOffset - bytes.byteOffset - 8);
  return bytes;
}

const LLVM_5 = `---
Version:         [ 1, 0 ]
Kernels:
  - Name:            use_globals
    Language:        OpenCL C
    Args:
      - { Size: 8, Align: 8, Kind: GlobalBuffer, ValueType: I32, AddrSpaceQual: Global, TypeName: 'int*' }
      - { Size: 1, Align: 1, Kind: ByValue, ValueType: I8, TypeName: char }
      - { Size: 8, Align: 8, Kind: ByValue, ValueType: I64, TypeName: long }
      - { Size: 8, Align: 8, Kind: HiddenGlobalOffsetX, ValueType: I64 }
    CodeProps: { KernargSegmentSize: 48, WavefrontNumSGPRs: 39, WorkitemNumVGPRs: 5, WavefrontSize: 6 }
  - Name:            advance
    Attrs: { ReqdWorkGroupSize: [ 64, 1, 1 ] }
    Args:
      - { Size: 4, Align: 4, Kind: DynamicSharedPointer, ValueType: I32, PointeeAlign: 4, TypeName: 'int*' }
...
`;

describe('version 2 as old compilers wrote it', () => {
  it('runs with the metadata of LLVM 5', async () => {
    const bytes = oldFile(10, LLVM_5);
    const [useGlobals, advance] = (await selectCodeObject(bytes, 'old')).kernels;
    expect(useGlobals.arguments.map(({ kind, offset }) => `${kind} ${offset}`)).to.deep.equal([
      'global_buffer 0',
      'by_value 8',
      'by_value 16',
      'hidden_global_offset_x 24',
    ]);
    expect(advance.requiredWorkGroupSize).to.deep.equal([64, 1, 1]);
    await withModule(bytes, 'gfx803', expectGlobalsToWork);
  });

  it('runs with typed arguments when the metadata is older still', async () => {
    await withModule(
      oldFile(8, '{ amd.MDVersion: [ 2, 0 ], amd.Kernels:\n  - { amd.KernelName: advance } }'),
      'gfx803',
      async (host, module) => {
        const out = host.allocate('i32', 2);
        host.launch(module.kernel('use_globals'), {
          grid: 2,
          workgroup: 2,
          args: [out, { i8: 1 }, { i64: 4n << 32n }],
        });
        expect([...(await out.read())]).to.deep.equal([40 * 2 + 5, 40 * 3 + 5]);
      },
    );
  });
});
