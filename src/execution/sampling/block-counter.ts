import { add } from '../../isa/builder/index.ts';
import type { Executor } from '../waves/executor.ts';
import { fixedPlace, load } from '../wasm/inputs.ts';
import type { InstructionMix } from './instruction-mix.ts';

const COUNTERS_PER_CHUNK = 4096;

/** Has each translated block count its runs, which tells exactly what a skip has executed. */
export class BlockCounter {
  /** Where each run of `COUNTERS_PER_CHUNK` dwords starts in the store. */
  private readonly chunks: number[] = [];

  /** Make it before any code is translated. */
  constructor(private readonly executor: Executor) {
    executor.table.writePrologue = (code, { index }) => {
      const counter = fixedPlace(this.addressOf(index));
      code.store(counter, add(load(counter), 1));
    };
  }

  /** Adds the instructions that `action` executes to a mix, with no lines. */
  countInto(mix: InstructionMix, action: () => void): void {
    const { store, table } = this.executor;
    for (const chunk of this.chunks) store.zero(chunk, 4 * COUNTERS_PER_CHUNK);
    action();
    for (const { index, instructions } of table.blocks) {
      const runs = store.words[this.addressOf(index) >> 2] >>> 0;
      if (runs > 0) for (const instruction of instructions) mix.add(instruction, runs, 0);
    }
  }

  private addressOf(blockIndex: number): number {
    const { chunks, executor } = this;
    while (chunks.length * COUNTERS_PER_CHUNK <= blockIndex) {
      chunks.push(executor.store.onChipBlocks.takeNew(4 * COUNTERS_PER_CHUNK));
      executor.store.zero(chunks.at(-1)!, 4 * COUNTERS_PER_CHUNK);
    }
    return chunks[Math.floor(blockIndex / COUNTERS_PER_CHUNK)] + 4 * (blockIndex % COUNTERS_PER_CHUNK);
  }
}
