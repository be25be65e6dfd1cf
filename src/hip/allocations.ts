import type { DeviceBuffer, HostProcess, MemoryKind } from '../runtime/api.ts';
import { Mirror } from './mirror.ts';
import type { ProgramFunctions, ProgramMemory } from './program-memory.ts';
import { fail } from './status.ts';
import type { HipThread } from './thread.ts';

const READ_AND_WRITE = 0x3;
/** MAP_PRIVATE, MAP_ANONYMOUS and MAP_FIXED_NOREPLACE. */
const AT_ADDRESS = 0x10_0022;

/** The memory that a program has asked HIP for. Pinned and managed memory has one address on both sides. */
export class Allocations {
  private readonly buffers: Map<number, DeviceBuffer<'u8'>> = new Map();
  private readonly mirrors: Set<Mirror> = new Set();
  private count: number = 0;

  constructor(
    private readonly host: HostProcess,
    private readonly memory: ProgramMemory,
    private readonly program: ProgramFunctions,
  ) {}

  allocate(sizeBytes: number, gpu: number, kind: MemoryKind = 'device'): DeviceBuffer<'u8'> {
    if (!Number.isSafeInteger(sizeBytes)) fail('OutOfMemory');
    const buffer = this.host.allocate('u8', sizeBytes, { gpu, kind, name: `${kind} allocation ${++this.count}` });
    this.buffers.set(buffer.address, buffer);
    return buffer;
  }

  async allocateShared(thread: HipThread, sizeBytes: number, kind: MemoryKind, flags: number): Promise<number> {
    const buffer = this.allocate(sizeBytes, thread.gpu, kind);
    const { address } = buffer;
    const mapped = await thread.invoke(this.program.mmap, address, sizeBytes, READ_AND_WRITE, AT_ADDRESS, -1, 0);
    if (Number(mapped) !== address) {
      await this.free(thread, address);
      fail('OutOfMemory', `the program cannot map memory at 0x${address.toString(16)}`);
    }
    this.mirrors.add(new Mirror(this.memory, address, buffer, flags));
    return address;
  }

  /** The device sees the program's own memory at another address, so that no time depends on where that lies. */
  register(address: number, sizeBytes: number, gpu: number, flags: number): void {
    const overlaps = (mirror: Mirror): boolean =>
      mirror.holds(address) || (address <= mirror.hostAddress && mirror.hostAddress < address + sizeBytes);
    if ([...this.mirrors].some(overlaps)) fail('HostMemoryAlreadyRegistered');
    for (const end of [address, address + sizeBytes - 1]) this.memory.read(end, 1);
    this.mirrors.add(new Mirror(this.memory, address, this.allocate(sizeBytes, gpu, 'pinned'), flags));
  }

  /** Waits for all work first, as HIP does. */
  async free(thread: HipThread, address: number): Promise<void> {
    const buffer = this.buffers.get(address) ?? fail('InvalidValue');
    this.buffers.delete(address);
    await this.host.synchronize();
    this.pull();
    const mirror = [...this.mirrors].find((each) => each.buffer === buffer);
    if (mirror) this.mirrors.delete(mirror);
    await buffer.free();
    if (mirror && !mirror.isRegistered) await thread.invoke(this.program.munmap, address, buffer.sizeBytes);
  }

  /** For a `__managed__` variable, which lasts as long as the program. */
  keepThroughReset(address: number): void {
    this.buffers.delete(address);
  }

  addressesOn(gpu: number): number[] {
    return [...this.buffers.values()].filter((buffer) => buffer.gpu === gpu).map(({ address }) => address);
  }

  mirrorAt(hostAddress: number): Mirror | undefined {
    for (const mirror of this.mirrors) if (mirror.holds(hostAddress)) return mirror;
    return undefined;
  }

  /** What a pointer of the program is on the device. Only one into registered memory differs. */
  deviceAddressOf(address: number): number {
    const mirror = this.mirrorAt(address);
    return mirror ? mirror.buffer.address + (address - mirror.hostAddress) : address;
  }

  /** The part of a buffer that a pointer leads to, with the host's changes to it. Undefined for ordinary memory. */
  bufferFrom(address: number, spanBytes: number): DeviceBuffer<'u8'> | undefined {
    const deviceAddress = this.deviceAddressOf(address);
    const buffer = this.host.bufferAt(deviceAddress);
    if (!buffer) return undefined;
    const start = deviceAddress - buffer.address;
    if (start + spanBytes > buffer.sizeBytes)
      fail('InvalidValue', `${spanBytes} bytes from offset ${start} pass the end of a buffer of ${buffer.sizeBytes}`);
    for (const mirror of this.mirrors)
      if (mirror.buffer.address === buffer.address) mirror.push(start, start + spanBytes);
    return buffer.subarray(start, start + spanBytes);
  }

  push(): void {
    for (const mirror of this.mirrors) mirror.push();
  }

  pull(): void {
    for (const mirror of this.mirrors) mirror.pull();
  }

  /** For when the process has ended. Returns the buffers that it did not free. */
  takeAll(): DeviceBuffer<'u8'>[] {
    const buffers = [...this.buffers.values()];
    this.buffers.clear();
    this.mirrors.clear();
    return buffers;
  }
}
