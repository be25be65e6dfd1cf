import { alignUp } from '../../base/align.ts';
import type { DeviceProperties } from '../../runtime/api.ts';

const INT_MAX = 2 ** 31 - 1;
const NAME_BYTES = 256;
/** A config gives the bandwidth alone. Programs multiply the clock by this width and by two to get it back. */
const MEMORY_BUS_BITS = 4096;
/** Every feature of `hipDeviceArch_t` but surface functions and dynamic parallelism. */
const ARCHITECTURE_FEATURES = 0b0_1011_1111_1111_1111;
export const PITCH_ALIGNMENT = 256;

/** A member of `hipDeviceProp_t`: its size in bytes, its value, and the `hipDeviceAttribute_t`s that read it. */
type Member = readonly [sizeBytes: 4 | 8, value: number, ...attributes: number[]] | string;

/** The members in order. Textures and cooperative launches are not supported, so their figures are 0. */
// prettier-ignore
function membersOf(device: DeviceProperties): Record<string, Member> {
  const { gpu, target, ldsBytesPerCu, maxWorkGroupSize, wavefrontSize, memoryBytes } = device;
  const clockKHz = device.clockHz / 1000;
  return {
    name: device.name,
    totalGlobalMem: [8, memoryBytes, 84], sharedMemPerBlock: [8, ldsBytesPerCu, 74, 75],
    regsPerBlock: [4, device.vgprsPerCu * wavefrontSize, 71, 72], warpSize: [4, wavefrontSize, 87],
    maxThreadsPerBlock: [4, maxWorkGroupSize, 56],
    maxThreadsX: [4, maxWorkGroupSize, 26], maxThreadsY: [4, maxWorkGroupSize, 27], maxThreadsZ: [4, maxWorkGroupSize, 28],
    maxGridX: [4, INT_MAX, 29], maxGridY: [4, INT_MAX, 30], maxGridZ: [4, INT_MAX, 31],
    clockRate: [4, clockKHz, 5],
    memoryClockRate: [4, device.memoryBytesPerSecond / (2 * (MEMORY_BUS_BITS / 8)) / 1000, 60],
    memoryBusWidth: [4, MEMORY_BUS_BITS, 59], totalConstMem: [8, Math.min(memoryBytes, INT_MAX), 83],
    major: [4, Number(target[3]), 23], minor: [4, Number(target[4]), 61],
    multiProcessorCount: [4, device.computeUnits, 63, 10015], l2CacheSize: [4, device.l2Bytes, 19],
    maxThreadsPerMultiProcessor: [4, device.maxWavesPerCu * wavefrontSize, 57],
    computeMode: [4, 0, 6], clockInstructionRate: [4, clockKHz, 10000], arch: [4, ARCHITECTURE_FEATURES],
    concurrentKernels: [4, 1, 8, 12, 78, 85], pciDomainID: [4, 0, 69], pciBusID: [4, gpu + 1, 67], pciDeviceID: [4, 0, 68],
    maxSharedMemoryPerMultiProcessor: [8, ldsBytesPerCu, 76, 10002],
    isMultiGpuBoard: [4, 0, 17], canMapHostMemory: [4, 1, 3], gcnArch: [4, Number(target.slice(3)), 10003],
    gcnArchName: target,
    integrated: [4, 0, 16], cooperativeLaunch: [4, 0, 10], cooperativeMultiDeviceLaunch: [4, 0, 11],
    maxTexture1DLinear: [4, 0, 41], maxTexture1D: [4, 0, 39], maxTexture2DWidth: [4, 0, 43], maxTexture2DHeight: [4, 0, 44],
    maxTexture3DWidth: [4, 0, 49], maxTexture3DHeight: [4, 0, 50], maxTexture3DDepth: [4, 0, 51],
    hdpMemFlushCntl: [8, 0], hdpRegFlushCntl: [8, 0], memPitch: [8, INT_MAX, 58],
    textureAlignment: [8, PITCH_ALIGNMENT, 81], texturePitchAlignment: [8, PITCH_ALIGNMENT, 82],
    kernelExecTimeoutEnabled: [4, 0, 18], ECCEnabled: [4, 0, 0], tccDriver: [4, 0, 80],
    unmatchedFunc: [4, 0, 10007], unmatchedGridDim: [4, 0, 10008], unmatchedBlockDim: [4, 0, 10009],
    unmatchedSharedMem: [4, 0, 10010], isLargeBar: [4, 0, 10011], asicRevision: [4, 0, 10012],
    managedMemory: [4, 1, 24], directManagedMemAccessFromHost: [4, 0, 13], concurrentManagedAccess: [4, 0, 9],
    pageableMemoryAccess: [4, 0, 65], pageableMemoryAccessUsesHostPageTables: [4, 0, 66],
  };
}

/** The attributes of features that are absent, and have no member: memory pools, stream waits, images and the like. */
const ABSENT_FEATURES = [4, 7, 15, 88, 10013, 10014, 10016];

export function encodeProperties(device: DeviceProperties): Buffer {
  const bytes = Buffer.alloc(4 * NAME_BYTES);
  let end = 0;
  for (const member of Object.values(membersOf(device))) {
    if (typeof member === 'string') {
      bytes.write(member, end, NAME_BYTES - 1);
      end += NAME_BYTES;
      continue;
    }
    const [sizeBytes, value] = member;
    end = alignUp(end, sizeBytes);
    bytes.writeUIntLE(Math.round(sizeBytes === 4 ? Math.min(value, INT_MAX) : value), end, Math.min(sizeBytes, 6));
    end += sizeBytes;
  }
  return bytes.subarray(0, alignUp(end, 8));
}

export function attributeOf(device: DeviceProperties, attribute: number): number | undefined {
  if (ABSENT_FEATURES.includes(attribute)) return 0;
  const members = Object.values(membersOf(device)).filter((member) => typeof member !== 'string');
  const member = members.find(([, , ...attributes]) => attributes.includes(attribute));
  return member && Math.min(Math.round(member[1]), INT_MAX);
}
