import type { Target } from '../isa/target.ts';
import { damaged } from './binary.ts';
import type { Kernel, KernelDescriptor } from './code-object.ts';
import {
  DESCRIPTOR_BYTES,
  ENTRY_DISTANCE_OFFSET,
  KERNEL_CODE_HEADER_BYTES,
  readDescriptor,
  readKernelCodeHeader,
} from './descriptor.ts';
import { STT_AMDGPU_HSA_KERNEL, STT_OBJECT, type ElfFile, type ElfSymbol } from './elf.ts';
import type { Image } from './image.ts';
import type { KernelMetadata } from './metadata.ts';

const MAX_KERNARG_BYTES = 2 ** 24;
const MAX_WORK_GROUP_SIZE = 1024;
/** Firmware that preloads arguments skips this much code, which is there for firmware that does not. */
const PRELOAD_PROLOGUE_BYTES = 256;
/** LLVM's `-amdgpu-assume-external-call-stack-size`, which it stopped adding with code object version 5. */
const ASSUMED_STACK_BYTES = 16384;

export function isDescriptorSymbol({ type, name }: ElfSymbol): boolean {
  return type === STT_OBJECT && name.endsWith('.kd');
}

function assumedStackBytes({ usesDynamicStack, privateSegmentBytes }: KernelDescriptor, version: number): number {
  return version < 5 && usesDynamicStack && privateSegmentBytes >= ASSUMED_STACK_BYTES ? ASSUMED_STACK_BYTES : 0;
}

function readKernel(
  symbol: ElfSymbol,
  offset: number,
  image: Image,
  target: Target,
  version: number,
  stated?: KernelMetadata,
): Kernel {
  const name = stated?.name ?? symbol.name.replace(/\.kd$/, '');
  const place = `the descriptor of kernel "${name}"`;
  const version2 = symbol.type === STT_AMDGPU_HSA_KERNEL;
  const bytes = image.layout.read(offset, version2 ? KERNEL_CODE_HEADER_BYTES : DESCRIPTOR_BYTES, place);
  const header = version2 ? readKernelCodeHeader(bytes, target) : readDescriptor(bytes, target);
  const prologueBytes = header.descriptor.kernargPreload.dwords > 0 ? PRELOAD_PROLOGUE_BYTES : 0;
  const kernelArguments = stated?.arguments?.toSorted((a, b) => a.offset - b.offset) ?? [];
  const kernargBytes = kernelArguments.reduce(
    (end, argument) => Math.max(end, argument.offset + argument.sizeBytes),
    Math.max(header.kernargBytes, stated?.kernargBytes ?? 0),
  );
  if (kernargBytes > MAX_KERNARG_BYTES) {
    throw damaged(bytes.origin, `kernel "${name}" takes ${kernargBytes} bytes of arguments, and the limit is 16 MiB`);
  }
  return {
    name,
    descriptorOffset: offset,
    entryOffset: offset + image.readDistance(offset + ENTRY_DISTANCE_OFFSET, place) + prologueBytes,
    descriptor: header.descriptor,
    // A compiler leaves the list out only when it is empty. Authors of assembly often leave it out anyway.
    hasMetadata: stated !== undefined && (stated.arguments !== undefined || kernargBytes === 0),
    arguments: kernelArguments,
    kernargBytes,
    maxWorkGroupSize: stated?.maxWorkGroupSize || MAX_WORK_GROUP_SIZE,
    requiredWorkGroupSize: stated?.requiredWorkGroupSize,
    assumesWholeWorkGroups: stated?.assumesWholeWorkGroups ?? false,
    usedVgprs: stated?.usedVgprs ?? header.usedVgprs,
    usedAgprs: stated?.usedAgprs ?? 0,
    usedSgprs: stated?.usedSgprs ?? header.usedSgprs,
    spilledVgprs: stated?.spilledVgprs ?? 0,
    spilledSgprs: stated?.spilledSgprs ?? 0,
    assumedStackBytes: assumedStackBytes(header.descriptor, version),
  };
}

/** Every kernel that has a descriptor, with or without metadata, in the order of their code. */
export function readKernels(
  elf: ElfFile,
  image: Image,
  target: Target,
  version: number,
  metadata: readonly KernelMetadata[],
): Kernel[] {
  const unmatched = new Map(metadata.map((kernel) => [kernel.symbol, kernel]));
  const kernels: Kernel[] = [];
  for (const symbol of elf.symbols()) {
    if (symbol.type !== STT_AMDGPU_HSA_KERNEL && !isDescriptorSymbol(symbol)) continue;
    const offset = image.layout.symbolOffset(symbol);
    if (offset === undefined) continue;
    kernels.push(readKernel(symbol, offset, image, target, version, unmatched.get(symbol.name)));
    unmatched.delete(symbol.name);
  }
  const [missing] = unmatched.keys();
  if (unmatched.size > 0) throw damaged(elf.origin, `its metadata names the descriptor "${missing}", which it lacks`);
  return kernels.sort((a, b) => a.entryOffset - b.entryOffset);
}
