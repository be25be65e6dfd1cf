import type { AddressSpace } from '../../execution/memory/address-space.ts';

const SMALLEST_BLOCK_BYTES = 64;
const CHUNK_BYTES = 2 ** 16;
/** Compilers widen scalar loads past the last argument, to 16 dwords at most. */
const OVERREAD_BYTES = 64;

export interface KernargBlock {
  readonly address: number;
  readonly bytes: Uint8Array;
}

/** Device memory for kernel arguments. It grows with the launches that are outstanding, not with those that ran. */
export class KernargPool {
  private readonly freeBySize: Map<number, KernargBlock[]> = new Map();

  constructor(private readonly memory: AddressSpace) {}

  /** A block that starts with `contents`, and is zero after them. */
  take(contents: Uint8Array): KernargBlock {
    const blockBytes = 2 ** Math.ceil(Math.log2(Math.max(contents.length, SMALLEST_BLOCK_BYTES)));
    const block = this.freeBySize.get(blockBytes)?.pop() ?? this.grow(blockBytes);
    block.bytes.fill(0, contents.length).set(contents);
    return block;
  }

  giveBack(block: KernargBlock): void {
    this.freeBySize.get(block.bytes.length)?.push(block);
  }

  /** Returns the first block of a new chunk, and keeps the others. */
  private grow(blockBytes: number): KernargBlock {
    const chunkBytes = Math.max(CHUNK_BYTES, blockBytes);
    const { address } = this.memory.allocateInternal(chunkBytes + OVERREAD_BYTES, 'the kernel arguments');
    const blockAt = (offset: number): KernargBlock => ({
      address: address + offset,
      bytes: this.memory.bytes(address + offset, blockBytes),
    });
    const others: KernargBlock[] = [];
    for (let offset = chunkBytes - blockBytes; offset > 0; offset -= blockBytes) others.push(blockAt(offset));
    this.freeBySize.set(blockBytes, others);
    return blockAt(0);
  }
}
