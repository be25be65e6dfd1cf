import { WAVEFRONT_LANES } from '../../isa/target.ts';
import type { AccessPart, MemoryAccess } from '../../protocol/kernel/memory-access.ts';
import type { AddressSpace } from './address-space.ts';
import { Fixed, MOST_PARTS, PART_BYTES, PartField, UNKNOWN_STEP, memorySpaces } from './layout.ts';
import type { Store } from './store.ts';

type RecordedPart = { -readonly [Key in keyof AccessPart]: AccessPart[Key] };

/** An alias lies wherever the host's system has put it, and no time may depend on that. */
function resolveAliases(part: RecordedPart, memory: AddressSpace): void {
  const { addresses, count } = part;
  const firstShift = memory.primaryAddressOf(addresses[0]) - addresses[0];
  for (let index = 0; index < count; index++) {
    const address = memory.primaryAddressOf(addresses[index]);
    if (address - addresses[index] !== firstShift) part.stepBytes = undefined;
    addresses[index] = address;
  }
}

/** JavaScript's view of the addresses that the routines have recorded. */
export class RecordedAccess implements MemoryAccess {
  partCount: number = 0;
  readonly parts: readonly RecordedPart[];
  private readonly words: Int32Array;

  constructor(store: Store) {
    this.words = store.words;
    this.parts = Array.from({ length: MOST_PARTS }, (_, index) => {
      const start = Fixed.parts + index * PART_BYTES;
      const addresses = new Float64Array(store.words.buffer, start + PartField.addresses, WAVEFRONT_LANES);
      return {
        space: 'global',
        bytesPerLane: 0,
        count: 0,
        stepBytes: undefined,
        addresses,
        lanes: store.bytes(start + PartField.lanes, WAVEFRONT_LANES),
      };
    });
  }

  begin(): void {
    this.words[Fixed.recording >> 2] = 1;
    this.words[Fixed.partCount >> 2] = 0;
  }

  end(memory: AddressSpace): this {
    const { words } = this;
    words[Fixed.recording >> 2] = 0;
    this.partCount = words[Fixed.partCount >> 2];
    for (let index = 0; index < this.partCount; index++) {
      const part = this.parts[index];
      const start = Fixed.parts + index * PART_BYTES;
      part.space = memorySpaces[words[(start + PartField.space) >> 2]];
      part.bytesPerLane = words[(start + PartField.bytesPerLane) >> 2];
      part.count = words[(start + PartField.count) >> 2];
      const stepBytes = words[(start + PartField.stepBytes) >> 2];
      part.stepBytes = stepBytes === UNKNOWN_STEP ? undefined : stepBytes;
      if (memory.isAliasInUse && part.space === 'global') resolveAliases(part, memory);
    }
    return this;
  }
}
