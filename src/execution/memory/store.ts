import { setFlagsFromString } from 'node:v8';
import { InputError } from '../../base/errors.ts';
import { RangeAllocator } from '../../base/range-allocator.ts';
import { type StoreShare, thisThread } from '../../base/worker-thread.ts';
import { alignUp } from '../../base/align.ts';
import { constant, convert, f64, i64, u32 } from '../../isa/builder/index.ts';
import { PAGE_BYTES } from '../../protocol/translation/physical-address.ts';
import { FunctionWriter } from '../wasm/function-writer.ts';
import { ModuleWriter, STORE_BYTES } from '../wasm/module-writer.ts';
import { BlockPool } from './block-pool.ts';
import { FIXED_AREA_BYTES } from './layout.ts';

/** Registers and LDS lie below this, where one typed array reaches them with small-integer indices. */
const ON_CHIP_BYTES = 2 ** 31;

/** The last page stays free, since narrow loads read a whole dword. */
export const DEVICE_STORE_BYTES = STORE_BYTES - ON_CHIP_BYTES - 4096;

const SPARSE_STEP_BYTES = 2 ** 16;

interface StoreExports {
  readonly memory: WebAssembly.Memory;
  readonly copy: (destination: number, source: number, sizeBytes: number) => void;
  readonly zero: (destination: number, sizeBytes: number) => void;
}

/**
 * The one WebAssembly memory that holds every value of a simulation. It never grows, so views of it stay valid, and
 * the host backs only the pages that are touched.
 */
export class Store {
  readonly memory: WebAssembly.Memory;
  readonly copy: StoreExports['copy'];
  readonly zero: StoreExports['zero'];
  /** The on-chip part. */
  readonly words: Int32Array;
  readonly onChipBlocks: BlockPool;
  readonly device: RangeAllocator = new RangeAllocator(ON_CHIP_BYTES, ON_CHIP_BYTES + DEVICE_STORE_BYTES);
  readonly scratchBlocks: BlockPool;
  private readonly buffer: ArrayBuffer;
  private readonly pieces: Int32Array[] = [];

  /** In a worker that was given a share, this is the store of the thread that started it. */
  constructor({ isShared = false }: { readonly isShared?: boolean } = {}) {
    const { memory, start = 0, end = ON_CHIP_BYTES } = thisThread.storeShare ?? {};
    ({
      memory: this.memory,
      copy: this.copy,
      zero: this.zero,
    } = instantiateStore(memory, isShared || thisThread.sharesNextStore === true));
    thisThread.sharesNextStore = false;
    const onChip = new RangeAllocator(start + FIXED_AREA_BYTES, end);
    this.onChipBlocks = new BlockPool(onChip, 'the registers and LDS of the resident waves');
    // Whole pages, since a later allocation may have to be mapped into another process. A worker has only its share.
    this.scratchBlocks = memory
      ? this.onChipBlocks
      : new BlockPool(this.device, 'the private segments of the resident waves', PAGE_BYTES);
    this.buffer = this.memory.buffer;
    this.words = new Int32Array(this.buffer, 0, ON_CHIP_BYTES / 4);
  }

  /** Sets on-chip memory aside for a worker, for good. Only a shared store can be handed to one. */
  shareOut(onChipBytes: number): StoreShare {
    const sizeBytes = FIXED_AREA_BYTES + onChipBytes;
    const start = alignUp(this.onChipBlocks.takeNew(sizeBytes + PAGE_BYTES), PAGE_BYTES);
    this.zeroSparsely(start, FIXED_AREA_BYTES);
    return { memory: this.memory, start, end: start + sizeBytes };
  }

  /** Reaches the whole store. */
  dwordAt(offset: number): number {
    const piece = Math.floor(offset / ON_CHIP_BYTES);
    this.pieces[piece] ??= new Int32Array(this.buffer, piece * ON_CHIP_BYTES, ON_CHIP_BYTES / 4);
    return this.pieces[piece][(offset % ON_CHIP_BYTES) >> 2];
  }

  /** Reads a u64 below 2^53 from the on-chip part. */
  wideAt(offset: number): number {
    return (this.words[offset >> 2] >>> 0) + (this.words[(offset >> 2) + 1] >>> 0) * 2 ** 32;
  }

  setWide(offset: number, value: number): void {
    this.words[offset >> 2] = value;
    this.words[(offset >> 2) + 1] = value / 2 ** 32;
  }

  /** Writes only where something has been written, so that a large range that was hardly used stays unbacked. */
  zeroSparsely(offset: number, sizeBytes: number): void {
    const zeros = Buffer.alloc(Math.min(sizeBytes, SPARSE_STEP_BYTES));
    for (let done = 0; done < sizeBytes; done += SPARSE_STEP_BYTES) {
      const part = this.bytes(offset + done, Math.min(SPARSE_STEP_BYTES, sizeBytes - done));
      if (zeros.compare(part, 0, part.length, 0, part.length) !== 0) part.fill(0);
    }
  }

  /** A live window. One typed array cannot span the whole store. */
  bytes(offset: number, sizeBytes: number): Uint8Array {
    return new Uint8Array(this.buffer, offset, sizeBytes);
  }
}

function enableFeatures(): void {
  // Later versions have these features on, and complain of the flags.
  const nodeMajor = Number.parseInt(process.versions.node);
  if (nodeMajor < 24) setFlagsFromString('--experimental-wasm-memory64');
  if (nodeMajor < 24) setFlagsFromString('--experimental-wasm-branch-hinting');
  if (nodeMajor < 22) setFlagsFromString('--experimental-wasm-relaxed-simd');
}

function instantiateStore(existing: WebAssembly.Memory | undefined, isShared: boolean): StoreExports {
  if (!existing) enableFeatures();

  // Offsets cross from JavaScript as doubles, which spares a BigInt for each.
  const module = existing ? new ModuleWriter(existing) : new ModuleWriter(undefined, undefined, isShared);
  const zero = new FunctionWriter(module, [f64, f64]);
  const [destination, sizeBytes] = zero.parameters.map((parameter) => convert(i64, parameter));
  zero.fillBytes(destination, constant(u32, 0), sizeBytes);
  zero.finish();
  const copy = new FunctionWriter(module, [f64, f64, f64]);
  const [to, from, count] = copy.parameters.map((parameter) => convert(i64, parameter));
  copy.copyBytes(to, from, count);
  copy.finish();
  try {
    const { memory, functions } = module.instantiate();
    return { memory, zero: functions[0] as StoreExports['zero'], copy: functions[1] as StoreExports['copy'] };
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    throw new InputError(
      `Cannot reserve ${STORE_BYTES / 2 ** 30} GiB of address space for the simulated memory. Only pages in use ` +
        'take real memory, so lift any limit on virtual memory (ulimit -v unlimited).',
      { cause },
    );
  }
}
