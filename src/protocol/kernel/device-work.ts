import { defineService } from '../../declaration/service.ts';
import type { KernelLaunch } from './launch.ts';

/** How far a packet makes memory consistent: not at all, within its GPU, or with the host and other GPUs too. */
export type PacketScope = 'none' | 'agent' | 'system';

/** What dispatch and barrier packets have in common. */
interface ReadyPacketBase {
  /** The id of its stream. */
  readonly stream: number;
  /** Of its queue. Higher goes first. */
  readonly priority: number;
  /** Of the fence before the packet. */
  readonly acquireScope: PacketScope;
  /** Of the fence after it. */
  readonly releaseScope: PacketScope;
  /** Completes the packet's signal, and lets its queue go on. Call it once. */
  retire(): void;
}

/** A packet that launches a kernel. */
export interface ReadyDispatch extends ReadyPacketBase {
  /** Tells it from a barrier. */
  readonly kind: 'dispatch';
  /** What there is to run. */
  readonly launch: KernelLaunch;
  /** The only compute units that its queue may use, rising. Undefined for all. */
  readonly computeUnits?: readonly number[];
  /** Marks the kernel's start in reports. Call it before any work-group starts. */
  start(): void;
  /** Marks the kernel's end. Call it once every work-group has ended, and before `retire`. */
  end(): void;
}

/** A packet that only fences, and orders its queue. */
export interface ReadyBarrier extends ReadyPacketBase {
  /** Tells it from a dispatch. */
  readonly kind: 'barrier';
}

/** An AQL packet whose doorbell has rung, whose queue has retired all before it, and whose dependencies are done. */
export type ReadyPacket = ReadyDispatch | ReadyBarrier;

/** A GPU's index, or the host. */
export type MemoryLocation = number | 'host';

/** A copy or a fill that has nothing left to wait for. */
export interface Transfer {
  /** `peer` is a copy from one GPU to another. */
  readonly kind: 'host-to-device' | 'device-to-host' | 'device-to-device' | 'peer' | 'fill';
  /** A fill's source is the GPU of its stream. */
  readonly source: MemoryLocation;
  /** Where the bytes go. */
  readonly destination: MemoryLocation;
  /** How many bytes are written. */
  readonly sizeBytes: number;
  /** Moves the bytes, and lets the stream go on. Call it once. */
  complete(): void;
}

/** Where one GPU's work becomes ready. The queues keep the order; whoever takes the work decides only its time. */
export interface DeviceWork {
  /** Names the one handler of this GPU's packets. */
  takePackets(handler: (packet: ReadyPacket) => void): void;
  /** Names the one handler of this GPU's copies and fills. */
  takeTransfers(handler: (transfer: Transfer) => void): void;
}

/** Gives a command processor its packets, and a DMA engine its transfers. */
export const DeviceWorkService = defineService<DeviceWork>({
  name: 'device-work',
  description: "Hands over a GPU's AQL packets, copies and fills as they become ready.",
  per: 'gpu',
});
