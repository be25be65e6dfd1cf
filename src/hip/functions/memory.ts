import { alignUp } from '../../base/align.ts';
import type { DeviceBuffer, MemoryKind } from '../../runtime/api.ts';
import { type Call, type HipFunction, type HipFunctions, STACK } from '../call.ts';
import { fail } from '../status.ts';
import { PITCH_ALIGNMENT } from './device-properties.ts';

const MemoryType = { host: 0, device: 1 } as const;

/** No bytes give a null pointer. */
function allocate(call: Call, sizeBytes: number, gpu: number = call.device().gpu): number {
  call.setWord(0, 0);
  return sizeBytes === 0 ? 0 : call.process.allocations.allocate(sizeBytes, gpu).address;
}

const malloc: HipFunction = (call) => call.setWord(0, allocate(call, call.word(1)));

const mallocShared =
  (kind: MemoryKind, takesFlags: boolean): HipFunction =>
  async (call) => {
    call.device();
    call.setWord(0, 0);
    if (call.word(1) === 0) return;
    const flags = takesFlags ? call.unsigned(2) : 0;
    call.setWord(0, await call.process.allocations.allocateShared(call.thread, call.word(1), kind, flags));
  };

const mallocPitch: HipFunction = (call) => {
  const pitch = alignUp(call.word(2), PITCH_ALIGNMENT);
  call.setWord(0, allocate(call, pitch * call.word(3)));
  call.setWord(1, pitch);
};

const free: HipFunction = (call) =>
  call.word(0) === 0 ? undefined : call.process.allocations.free(call.thread, call.word(0));

function bufferAt(call: Call, position: number): DeviceBuffer<'u8'> {
  return call.host.bufferAt(call.process.allocations.deviceAddressOf(call.word(position))) ?? fail('InvalidValue');
}

interface PointerFacts {
  readonly buffer: DeviceBuffer<'u8'>;
  readonly memoryType: number;
  readonly devicePointer: number;
  readonly hostPointer: number;
  readonly flags: number;
}

function describePointer(call: Call, position: number): PointerFacts {
  const { allocations } = call.process;
  const pointer = call.word(position);
  const mirror = allocations.mirrorAt(pointer);
  return {
    buffer: bufferAt(call, position),
    memoryType: mirror ? MemoryType.host : MemoryType.device,
    devicePointer: allocations.deviceAddressOf(pointer),
    hostPointer: mirror ? pointer : 0,
    flags: mirror?.flags ?? 0,
  };
}

export const memoryFunctions: HipFunctions = {
  hipMalloc: malloc,
  hipExtMallocWithFlags: malloc,
  hipMallocAsync: (call) => call.setWord(0, allocate(call, call.word(1), call.stream(2).gpu)),
  hipMallocPitch: mallocPitch,
  hipMemAllocPitch: mallocPitch,
  hipMalloc3D(call) {
    const [widthBytes, rows, slices] = [0, 1, 2].map((member) => call.word(STACK + member));
    const pitch = alignUp(widthBytes, PITCH_ALIGNMENT);
    call.memory.setWords(call.word(0), allocate(call, pitch * rows * slices), pitch, widthBytes, rows);
  },
  hipHostMalloc: mallocShared('pinned', true),
  hipHostAlloc: mallocShared('pinned', true),
  hipMallocHost: mallocShared('pinned', false),
  hipMemAllocHost: mallocShared('pinned', false),
  hipMallocManaged: mallocShared('managed', true),
  hipFree: free,
  hipFreeAsync: free,
  hipHostFree: free,
  hipFreeHost: free,

  hipHostRegister: (call) =>
    call.process.allocations.register(
      call.word(0),
      call.word(1) || fail('InvalidValue'),
      call.device().gpu,
      call.unsigned(2),
    ),
  hipHostUnregister(call) {
    const { allocations } = call.process;
    const mirror = allocations.mirrorAt(call.word(0));
    return allocations.free(
      call.thread,
      mirror?.isRegistered ? mirror.buffer.address : fail('HostMemoryNotRegistered'),
    );
  },
  hipHostGetDevicePointer(call) {
    const { hostPointer, devicePointer } = describePointer(call, 1);
    call.setWord(0, hostPointer === 0 ? fail('InvalidValue') : devicePointer);
  },
  hipHostGetFlags: (call) =>
    call.setInt(0, (call.process.allocations.mirrorAt(call.word(1)) ?? fail('InvalidValue')).flags),

  hipMemGetInfo(call) {
    const { gpu, memoryBytes } = call.device();
    call.setWord(0, call.host.freeMemoryBytes(gpu));
    call.setWord(1, memoryBytes);
  },
  hipMemGetAddressRange(call) {
    const { address, sizeBytes } = bufferAt(call, 2);
    if (call.word(0) !== 0) call.setWord(0, address);
    if (call.word(1) !== 0) call.setWord(1, sizeBytes);
  },
  hipMemPtrGetInfo: (call) => call.setWord(1, bufferAt(call, 0).sizeBytes),
  hipPointerGetAttributes(call) {
    const { buffer, memoryType, devicePointer, hostPointer, flags } = describePointer(call, 1);
    call.memory.setInts(call.word(0), memoryType, buffer.gpu);
    call.memory.setWords(call.word(0) + 8, devicePointer, hostPointer);
    call.memory.setInts(call.word(0) + 24, Number(buffer.kind === 'managed'), flags);
  },
  hipPointerGetAttribute(call) {
    const { buffer, memoryType, devicePointer, hostPointer } = describePointer(call, 2);
    const ints: Record<number, number | undefined> = {
      2: memoryType,
      8: Number(buffer.kind === 'managed'),
      9: buffer.gpu,
    };
    const words: Record<number, number | undefined> = {
      3: devicePointer,
      4: hostPointer,
      11: buffer.address,
      12: buffer.sizeBytes,
    };
    const attribute = call.int(1);
    if (attribute in ints) call.setInt(0, ints[attribute]!);
    else call.setWord(0, words[attribute] ?? fail('NotSupported', `attribute ${attribute} is not supported`));
  },
};
