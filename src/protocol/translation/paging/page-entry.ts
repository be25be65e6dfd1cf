import type { MemoryLocation } from '../../kernel/device-work.ts';
import type { BufferAllocation } from '../../memory/allocations.ts';
import { NOT_MAPPED, type Page } from '../page.ts';

export class PageEntry implements Page {
  readonly number: number;
  home: MemoryLocation | undefined = undefined;
  replicas: readonly number[] = [];
  /** The frames that have been given out. A location gets one when a GPU is first pointed at it. */
  readonly frames: Map<MemoryLocation, number> = new Map();
  /** By GPU, the frame that its tables hold. */
  readonly mappings: number[];
  /** A GPU that has no mapping gets one without a fault. */
  isPublished: boolean;
  isFreed: boolean = false;

  /** `spanBytes` is the page size, of which a buffer's last page may use only part. */
  constructor(
    readonly processId: number,
    readonly address: number,
    readonly sizeBytes: number,
    readonly spanBytes: number,
    readonly allocation: BufferAllocation | undefined,
    gpus: number,
  ) {
    this.number = (address / spanBytes) & 0x7fffffff;
    this.mappings = new Array<number>(gpus).fill(NOT_MAPPED);
    this.isPublished = allocation?.kind !== 'managed';
  }

  get frameBytes(): number {
    return 2 ** Math.ceil(Math.log2(this.sizeBytes));
  }

  isOn(location: MemoryLocation): boolean {
    return this.home === location || (location !== 'host' && this.replicas.includes(location));
  }
}
