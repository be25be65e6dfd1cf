import type { MemoryAdvice, MemoryKind } from '../../protocol/memory/allocations.ts';
import type { ElementArray, ElementType } from '../memory/element-types.ts';

export type { MemoryAdvice, MemoryKind } from '../../protocol/memory/allocations.ts';
export type { MemoryLocation } from '../../protocol/kernel/device-work.ts';

/** Where a new buffer lies, and what messages call it. */
export interface BufferOptions {
  /** For messages about faults. */
  readonly name?: string;
  /** Whose memory holds it. The default is the selected GPU. */
  readonly gpu?: number;
  /** Every GPU can reach every kind, which decides only the time that accesses take. The default is `device`. */
  readonly kind?: MemoryKind;
  /** Where it must lie: a multiple of 4096, below 2^48. */
  readonly address?: number;
}

/** What `allocate` takes beside a buffer's type and length. */
export interface AllocateOptions<Type extends ElementType> extends BufferOptions {
  /** Writes the first values straight into the zeroed memory. It is set-up, and takes no simulated time. */
  readonly initialize?: (data: ElementArray<Type>) => void;
}

/** An array in simulated memory, which kernels take as a pointer. */
export interface DeviceBuffer<Type extends ElementType = ElementType> {
  readonly name: string;
  readonly type: Type;
  readonly length: number;
  readonly sizeBytes: number;
  readonly address: number;
  readonly gpu: number;
  readonly kind: MemoryKind;
  /** Waits for all the process's work, then copies in no simulated time. `Stream.copy` is the timed way. */
  read(): Promise<ElementArray<Type>>;
  /** Like `read`, the other way. `data` may be shorter than the buffer. */
  write(data: ElementArray<Type>): Promise<void>;
  /** The memory itself, without waiting, until it is freed. Call `markHostAccess` after changing it. */
  view(): ElementArray<Type>;
  /** What `write` does to the timing model: GPUs drop their cached copies, and managed pages move to the host. */
  markHostAccess(): void;
  /** For managed memory. Fields that are left out keep their earlier advice. */
  advise(advice: MemoryAdvice): void;
  /** The advice in force for the first element. */
  advice(): MemoryAdvice;
  /** The elements from `start` up to `end`, in the same memory. */
  subarray(start: number, end?: number): DeviceBuffer<Type>;
  /** The same memory, as elements of another type. */
  as<Other extends ElementType>(type: Other): DeviceBuffer<Other>;
  /** Waits for all the process's work, then frees the buffer. */
  free(): Promise<void>;
}
