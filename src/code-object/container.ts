import { InputError } from '../base/errors.ts';
import { Binary, damaged } from './binary.ts';
import { COMPRESSED_BUNDLE_MAGIC, expandBundle } from './compressed-bundle.ts';
import { ELF_MAGIC, ElfFile, EM_AMDGPU } from './elf.ts';
import { identify } from './processor.ts';

export const BUNDLE_MAGIC = '__CLANG_OFFLOAD_BUNDLE__';
const BITCODE_MAGIC = 'BC\xc0\xde';

/** One of the forms in which a file offers a translation unit. */
export interface Alternative {
  /** The target id of a code object, or else a description of what is there. */
  readonly targetId: string;
  readonly file: Binary;
}

function describeEntry(id: string, file: Binary): string {
  if (file.startsWith(BITCODE_MAGIC)) return `${id} as unlinked LLVM bitcode`;
  if (!id.includes('-amdgcn-')) return `the offload target ${id}`;
  if (!file.startsWith(ELF_MAGIC)) throw damaged(file.origin, `${file.name} is not an ELF file`);
  return identify(new ElfFile(file)).targetId;
}

/** Clang's "Offload Bundler" page, "Bundled Binary File Layout". */
async function readBundle(data: Binary): Promise<{ alternatives: Alternative[]; consumedBytes: number }> {
  if (data.startsWith(COMPRESSED_BUNDLE_MAGIC)) {
    const { bundle, consumedBytes } = await expandBundle(data);
    return { alternatives: readPlainBundle(bundle).alternatives, consumedBytes };
  }
  return readPlainBundle(data);
}

function readPlainBundle(data: Binary): { alternatives: Alternative[]; consumedBytes: number } {
  if (!data.startsWith(BUNDLE_MAGIC)) throw damaged(data.origin, 'it has other data where an offload bundle belongs');
  const alternatives: Alternative[] = [];
  let at = BUNDLE_MAGIC.length + 8;
  let end = 0;
  for (let remaining = data.u64(BUNDLE_MAGIC.length); remaining > 0; remaining--) {
    const id = data.part(at + 24, data.u64(at + 16), "a bundle entry's id");
    const file = data.part(data.u64(at), data.u64(at + 8), `the bundle entry ${id.text()}`);
    end = Math.max(end, data.u64(at) + file.sizeBytes);
    at += 24 + id.sizeBytes;
    if (file.sizeBytes === 0 || id.startsWith('host-')) continue;
    alternatives.push({ targetId: describeEntry(id.text(), file), file });
  }
  return { alternatives, consumedBytes: Math.max(at, end) };
}

/** The linker joins one bundle per translation unit, with zeros between them. */
async function* readBundles(data: Binary): AsyncGenerator<Alternative[]> {
  for (let at = 0; at < data.sizeBytes;) {
    if (data.bytes[at] === 0) {
      at++;
      continue;
    }
    const { alternatives, consumedBytes } = await readBundle(data.rest(at, 'the offload bundle'));
    yield alternatives;
    at += consumedBytes;
  }
}

function explainOtherFormat(file: Binary): string {
  if (file.sizeBytes === 0) return 'It is empty: rebuild it.';
  if (file.startsWith(BITCODE_MAGIC)) return 'It is LLVM bitcode: finish compiling it, without -emit-llvm.';
  if (file.startsWith('!<arch>')) return 'It is a static library: link it, or extract a member with "ar x".';
  if (file.startsWith('version https://git-lfs')) return 'It is a Git LFS pointer: run "git lfs pull".';
  return 'If it is source code, build it with "gcnsim compile SOURCE --target gfx803 -o FILE".';
}

/** Per translation unit in a code object, offload bundle, HIP executable or library: the targets that it is built for. */
export async function* readContainer(bytes: Uint8Array, origin: string): AsyncGenerator<Alternative[]> {
  const file = new Binary(bytes, origin);
  if (file.startsWith(BUNDLE_MAGIC) || file.startsWith(COMPRESSED_BUNDLE_MAGIC)) return yield* readBundles(file);
  if (!file.startsWith(ELF_MAGIC)) {
    throw new InputError(`${origin}: not an ELF file or an offload bundle. ${explainOtherFormat(file)}`);
  }
  const elf = new ElfFile(file);
  if (elf.machine === EM_AMDGPU) return yield [{ targetId: identify(elf).targetId, file }];
  const section = elf.sections.find(({ name }) => name === '.hip_fatbin');
  if (!section) {
    throw new InputError(
      `${origin}: this ELF file is not for an AMD GPU (its machine is ${elf.machine}), and has no HIP kernels inside. ` +
        'Build a code object with "gcnsim compile"; link objects that were compiled with -fgpu-rdc.',
    );
  }
  yield* readBundles(elf.contents(section));
}
