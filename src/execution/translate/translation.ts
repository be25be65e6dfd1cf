import { u32 } from '../../isa/builder/index.ts';
import { branchDistanceBytes } from '../../isa/disassemble.ts';
import { MODE_SEMANTIC_BITS } from '../../isa/mode.ts';
import { hex } from '../memory/address-space.ts';
import { COUNT_BITS } from '../memory/layout.ts';
import type { Block, BlockTable } from '../program/block-table.ts';
import type { InstructionCache, LoadedInstruction } from '../program/instruction-cache.ts';
import { FunctionWriter } from '../wasm/function-writer.ts';
import { ModuleWriter } from '../wasm/module-writer.ts';
import { type BlockContext, BlockWriter } from './block-writer.ts';
import { writeInstruction } from './instruction.ts';
import { mayRead } from './liveness.ts';
import { ALL_REGISTERS, type VectorLiveness } from './vector-liveness.ts';

/**
 * How much runs in one call. A `run` goes up to a branch. A `stretch` has at most one instruction that other waves or
 * a clock can observe, at its head, so a timing model can execute all of it when that one issues.
 */
export type Granularity = 'run' | 'stretch' | 'instruction';

const MOST_BLOCK_INSTRUCTIONS = 2 ** COUNT_BITS - 1;
/** A call of a longer block costs little beside the block itself. */
const LONGEST_LAP = 64;
/** A module costs as much to set up as this many instructions do to translate, roughly. */
const BATCH_INSTRUCTIONS = 100;

const SEEN_FROM_OUTSIDE = /^s_(barrier|endpgm|setprio|sendmsg)/;

const isObservable = ({ unit, decoded }: LoadedInstruction): boolean =>
  unit === 'scalar-memory' || unit === 'vector-memory' || unit === 'lds' || SEEN_FROM_OUTSIDE.test(decoded.mnemonic);

/** A process's code as WebAssembly, for waves with one register file, translated as they reach it. */
export class Translation {
  /** By MODE, then by address. */
  private readonly blocks: Map<number, Map<number, Block>> = new Map();
  private readonly context: BlockContext;
  /** The blocks of the batch that is being translated, and then those that they lead to. */
  private readonly batch: Set<Block> = new Set();

  constructor(
    private readonly table: BlockTable,
    readonly instructions: InstructionCache,
    liveness: VectorLiveness,
    private readonly granularity: Granularity,
    shared: Omit<BlockContext, 'isRecorded' | 'blockIndexAt' | 'mayRead' | 'neededAt'>,
  ) {
    this.context = {
      ...shared,
      isRecorded: granularity !== 'run',
      mayRead: (from, index) => granularity === 'instruction' || mayRead(instructions, from, index),
      neededAt: (address) => (granularity === 'instruction' ? ALL_REGISTERS : liveness.neededAt(address)),
      blockIndexAt: (address, mode) => {
        const block = this.blockAt(address, mode);
        this.batch.add(block);
        return block.index;
      },
    };
  }

  find(address: number, mode: number): Block | undefined {
    return this.blocks.get(mode & MODE_SEMANTIC_BITS)?.get(address);
  }

  blockAt(address: number, fullMode: number): Block {
    const mode = fullMode & MODE_SEMANTIC_BITS;
    let ofMode = this.blocks.get(mode);
    if (!ofMode) this.blocks.set(mode, (ofMode = new Map<number, Block>()));
    let block = ofMode.get(address);
    if (!block) ofMode.set(address, (block = this.table.add(address, mode)));
    return block;
  }

  /** Translates a block, and in the same module some that follow it. */
  translate(first: Block): void {
    const { table, batch } = this;
    const module = new ModuleWriter(table.memory);
    const translated: Block[] = [];
    let count = 0;
    batch.clear();
    for (const block of batch.add(first)) {
      if (count >= BATCH_INSTRUCTIONS) break;
      if (block.instructions.length > 0) continue;
      this.write(block, module);
      translated.push(block);
      count += block.instructions.length;
    }
    module.instantiate().functions.forEach((callable, position) => table.install(translated[position], callable));
  }

  private write(block: Block, module: ModuleWriter): void {
    const code = new FunctionWriter(module, [u32, u32]);
    code.name = `block at ${hex(this.instructions.at(block.address).offset)}`;
    const writer = new BlockWriter(code, this.context, block.mode);
    const first = this.instructions.at(block.address);
    writer.write(this.isShortLoop(first), () => {
      this.table.writePrologue?.(code, block);
      writeInstruction(writer, first);
      while (!writer.ended) {
        const next = this.instructions.at(writer.nextAddress);
        if (this.endsBefore(writer, next)) writer.continueAt(next.address);
        else writeInstruction(writer, next);
      }
    });
    block.instructions = writer.instructions;
  }

  private isShortLoop(first: LoadedInstruction): boolean {
    if (this.granularity !== 'run' || !first.mayBeBranchedTo) return false;
    for (let count = 1, last = first; count <= LONGEST_LAP && !last.flaw; count++) {
      const distance = branchDistanceBytes(last.decoded);
      if (distance !== undefined) return last.address + distance === first.address;
      if (last.unit === 'branch' || /^s_(barrier|endpgm|trap)/.test(last.decoded.mnemonic)) return false;
      last = this.instructions.at(last.address + last.sizeBytes);
    }
    return false;
  }

  /** The same on every thread and in every run, since waves take turns at the ends of blocks. */
  private endsBefore({ instructions }: BlockWriter, next: LoadedInstruction): boolean {
    if (this.granularity === 'instruction' || instructions.length === MOST_BLOCK_INSTRUCTIONS) return true;
    return (this.granularity === 'stretch' && isObservable(next)) || next.mayBeBranchedTo;
  }
}
