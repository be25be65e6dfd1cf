import { defineService } from '../../declaration/service.ts';
import type { KernelLaunch } from './launch.ts';

/** How far a packet makes memory consistent: not at all, within its GPU, or with the host and other GPUs too. */
export type PacketScope = 'none' | 'agent' | 'system';

interface ReadyPacketBase {
  /** The id of its stream. */
  readonly stream: number;
  /** Of its queue. Higher goes first. */
  readonly priority: number;
  readonly acquireScope: PacketScope;
  readonly releaseScope: PacketScope;
  /** Completes the packet's signal, and lets its queue go on. */
  retire(): void;
}

export interface ReadyDispatch extends ReadyPacketBase {
  readonly kind: 'dispatch';
  readonly launch: KernelLaunch;
  /** The only compute units that its queue may use, rising. Undefined for all. */
  readonly computeUnits?: readonly number[];
  /** These two mark the kernel's time in reports. Call them in order, before `retire`. */
  start(): void;
  end(): void;
}

export interface ReadyBarrier extends ReadyPacketBase {
  readonly kind: 'barrier';
}

/** An AQL packet whose doorbell has rung, whose queue has retired all before it, and whose dependencies are done. */
export type ReadyPacket = ReadyDispatch | ReadyBarrier;

/** A GPU's index, or the host. */
export type MemoryLocation = number | 'host';

/** A copy or a fill that has nothing left to wait for. */
export interface Transfer {
  readonly kind: 'host-to-device' | 'device-to-host' | 'device-to-device' | 'peer' | 'fill';
  /** A fill's source is the GPU of its stream. */
  readonly source: MemoryLocation;
  readonly destination: MemoryLocation;
  readonly sizeBytes: number;
  /** Moves the bytes, and lets the stream go on. */
  complete(): void;
}

/** Where one GPU's work becomes ready. The queues keep the order; whoever takes the work decides only its time. */
export interface DeviceWork {
  /** Names the one handler of this GPU's packets. */
  takePackets(handler: (packet: ReadyPacket) => void): void;
  /** Names the one handler of this GPU's copies and fills. */
  takeTransfers(handler: (transfer: Transfer) => void): void;
}

export const DeviceWorkService = defineService<DeviceWork>({
  name: 'device-work',
  description: "Hands over a GPU's AQL packets, copies and fills as they become ready.",
  per: 'gpu',
});
