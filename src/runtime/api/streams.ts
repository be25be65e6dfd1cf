import type { TypedArray } from '../memory/element-types.ts';
import type { DeviceBuffer, MemoryLocation } from './buffers.ts';
import type { LaunchOptions, ModuleKernel } from './kernels.ts';

/** Where streams compete for a GPU, the higher priority goes first. */
export type StreamPriority = 'low' | 'normal' | 'high';

/** The GPU, the priority and the compute units of a new stream. */
export interface StreamOptions {
  /** The default is the selected GPU. */
  readonly gpu?: number;
  /** The stream's number in reports, from 1 up. The default is one more than the process's highest so far. */
  readonly id?: number;
  /** The default is `normal`. */
  readonly priority?: StreamPriority;
  /** Neither waits for the null stream nor holds it up. */
  readonly nonBlocking?: boolean;
  /** A CU mask: the indices of the only compute units that its kernels may use. */
  readonly computeUnits?: readonly number[];
}

/** How the rows and slices of a box lie in a buffer. By default they follow each other with no gap. */
export interface Pitches {
  readonly rowBytes?: number;
  readonly sliceBytes?: number;
}

/** The shape of a 2D or 3D copy or fill. It starts at each buffer's first byte, so pass subarrays for offsets. */
export interface Box {
  readonly widthBytes: number;
  readonly rows: number;
  /** The default is 1. */
  readonly slices?: number;
  readonly destinationPitch?: Pitches;
  readonly sourcePitch?: Pitches;
}

/** Work in one stream runs in order, and streams overlap. Calls that return no promise only queue work. */
export interface Stream {
  readonly id: number;
  readonly gpu: number;
  readonly priority: StreamPriority;
  readonly nonBlocking: boolean;
  launch(kernel: ModuleKernel, options: LaunchOptions): void;
  /** A timed copy of all of `source`, or of a box, to `destination`. Leave a host array alone until it is done. */
  copy(destination: DeviceBuffer | TypedArray, source: DeviceBuffer | TypedArray, box?: Box): void;
  /** A timed fill of every element, or of those in a box. */
  fill(destination: DeviceBuffer, value: number | bigint, box?: Omit<Box, 'sourcePitch'>): void;
  /** Moves the pages of managed memory to a GPU or to the host. The default is the stream's GPU. */
  prefetch(buffer: DeviceBuffer, destination?: MemoryLocation): void;
  /** Calls `action` once the work queued so far is done. Time stands still until it ends, so it must not wait. */
  callback(action: () => void | Promise<void>): void;
  /** An event that happens once the work queued so far is done. */
  record(): StreamEvent;
  /** Holds this stream's later work until the event, which may be of another stream or GPU, has happened. */
  waitFor(event: StreamEvent): void;
  /** Whether all its work is done, by the host clock. */
  query(): Promise<boolean>;
  synchronize(): Promise<void>;
  /** Takes no more work. What is queued still runs. */
  destroy(): void;
}

/** A point in a stream's work, from `Stream.record`. */
export interface StreamEvent {
  /** Whether it has happened, by the host clock. */
  query(): Promise<boolean>;
  synchronize(): Promise<void>;
  /** Waits for both events, and gives the simulated time from `start` to this one. */
  elapsedNsSince(start: StreamEvent): Promise<number>;
}
