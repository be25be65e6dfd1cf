import type { Target } from '../isa/target.ts';
import { bits, damaged, type Binary } from './binary.ts';
import type { KernelDescriptor, UserSgpr } from './code-object.ts';

export const DESCRIPTOR_BYTES = 64;
/** The size of `amd_kernel_code_t`, which version 2 puts before each kernel's code. */
export const KERNEL_CODE_HEADER_BYTES = 256;
/** Both layouts have the distance to the code, COMPUTE_PGM_RSRC1, RSRC2 and the enable bits in the same places. */
export const ENTRY_DISTANCE_OFFSET = 16;

/** By enable bit, each with its number of SGPRs. Only version 2 has the last three. */
const USER_SGPRS: readonly (readonly [UserSgpr, number])[] = [
  ['privateSegmentBuffer', 4],
  ['dispatchPointer', 2],
  ['queuePointer', 2],
  ['kernargPointer', 2],
  ['dispatchId', 2],
  ['flatScratchInit', 2],
  ['privateSegmentSize', 1],
  ['workGroupCountX', 1],
  ['workGroupCountY', 1],
  ['workGroupCountZ', 1],
];

/** What a descriptor or a version 2 header says of its kernel. */
export interface KernelHeader {
  readonly descriptor: KernelDescriptor;
  readonly kernargBytes: number;
  readonly usedVgprs: number;
  readonly usedSgprs: number;
}

type LayoutFields = Pick<
  KernelDescriptor,
  'groupSegmentBytes' | 'privateSegmentBytes' | 'usesDynamicStack' | 'accumulationOffset' | 'kernargPreload'
>;

function readCommonFields(header: Binary, target: Target, enableBits: number, own: LayoutFields): KernelDescriptor {
  const rsrc1 = header.u32(48);
  const rsrc2 = header.u32(52);
  const enabled = USER_SGPRS.filter((_, bit) => bit < enableBits && bits(header.u16(56), bit, 1));
  const neededSgprs = enabled.reduce((sum, [, count]) => sum + count, own.kernargPreload.dwords);
  const userSgprCount = bits(rsrc2, 1, 5);
  if (userSgprCount < neededSgprs) {
    throw damaged(header.origin, `${header.name} enables ${neededSgprs} user SGPRs, but counts only ${userSgprCount}`);
  }
  const [floatMode, dx10Clamp, ieee] = [bits(rsrc1, 12, 8), bits(rsrc1, 21, 1), bits(rsrc1, 23, 1)];
  const exceptionEnables = bits(rsrc2, 24, 7);
  const fp16Overflow = target.generation >= 9 ? bits(rsrc1, 26, 1) : 0;
  return {
    ...own,
    vgprs: (bits(rsrc1, 0, 6) + 1) * target.vgprGranule,
    sgprs: (bits(rsrc1, 6, 4) + 1) * 8,
    mode: floatMode | (dx10Clamp << 8) | (ieee << 9) | (exceptionEnables << 12) | (fp16Overflow << 23),
    userSgprs: enabled.map(([name]) => name),
    userSgprCount,
    workGroupIdSgprs: [bits(rsrc2, 7, 1) === 1, bits(rsrc2, 8, 1) === 1, bits(rsrc2, 9, 1) === 1],
    workGroupInfoSgpr: bits(rsrc2, 10, 1) === 1,
    enablesPrivateSegment: bits(rsrc2, 0, 1) === 1,
    workItemIdDimensions: ([1, 2, 3, 3] as const)[bits(rsrc2, 11, 2)],
  };
}

/** AMDGPUUsage, "Code Object V3 Kernel Descriptor". */
export function readDescriptor(header: Binary, target: Target): KernelHeader {
  const descriptor = readCommonFields(header, target, 7, {
    groupSegmentBytes: header.u32(0),
    privateSegmentBytes: header.u32(4),
    usesDynamicStack: bits(header.u16(56), 11, 1) === 1,
    accumulationOffset: target.accumulationRegisters ? (bits(header.u32(44), 0, 6) + 1) * 4 : 0,
    kernargPreload: { dwords: bits(header.u16(58), 0, 7), offsetDwords: bits(header.u16(58), 7, 9) },
  });
  return { descriptor, kernargBytes: header.u32(8), usedVgprs: descriptor.vgprs, usedSgprs: descriptor.sgprs };
}

/** Version 2's `amd_kernel_code_t`. */
export function readKernelCodeHeader(header: Binary, target: Target): KernelHeader {
  const descriptor = readCommonFields(header, target, USER_SGPRS.length, {
    groupSegmentBytes: header.u32(64),
    privateSegmentBytes: header.u32(60),
    usesDynamicStack: bits(header.u32(56), 20, 1) === 1,
    accumulationOffset: 0,
    kernargPreload: { dwords: 0, offsetDwords: 0 },
  });
  return { descriptor, kernargBytes: header.u64(72), usedVgprs: header.u16(86), usedSgprs: header.u16(84) };
}
