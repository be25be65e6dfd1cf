import { SimulationError } from '../../base/errors.ts';
import {
  type Value,
  add,
  and,
  constant,
  convert,
  field,
  less,
  notEqual,
  or,
  shiftLeft,
  shiftRight,
  u32,
  u64,
} from '../../isa/builder/index.ts';
import type { ProgramInstruction } from '../../protocol/kernel/program-instruction.ts';
import { COUNT_BITS, Fixed, STOP_BITS, Stop, WaveField } from '../memory/layout.ts';
import { FunctionWriter } from '../wasm/function-writer.ts';
import { fixedPlace, load, placeAt } from '../wasm/inputs.ts';
import { type Callable, ModuleWriter } from '../wasm/module-writer.ts';

/** Instructions that run in one call: a function of a wave's registers and of the `resume` value that led there. */
export interface Block {
  readonly index: number;
  readonly address: number;
  readonly mode: number;
  /** Empty until it is translated. */
  instructions: readonly ProgramInstruction[];
}

const MOST_BLOCKS = 2 ** (31 - COUNT_BITS - STOP_BITS);

/** Every block of a simulation, and the one function through which JavaScript enters them. */
export class BlockTable {
  readonly blocks: Block[] = [];
  /** Writes what each block does before its first instruction. Set it before any is translated. */
  writePrologue: ((code: FunctionWriter, block: Block) => void) | undefined = undefined;
  /** Runs blocks from the wave's `resume` until one stops or the budget is spent. Returns the instructions run. */
  readonly run: (registers: number, budget: number) => number;
  private readonly table: WebAssembly.Table = new WebAssembly.Table({ element: 'anyfunc', initial: 0 });
  private readonly untranslated: Callable;

  constructor(readonly memory: WebAssembly.Memory) {
    const module = this.createModule();
    const dispatcher = new FunctionWriter(module, [u32, u32]);
    const executed = dispatcher.keep(constant(u32, 0));
    writeDispatch(dispatcher, dispatcher.parameters[0], executed, dispatcher.parameters[1]);
    dispatcher.finish(executed);
    const stub = new FunctionWriter(module, [u32, u32]);
    stub.finish(shiftLeft(or(stub.parameters[1], Stop.untranslated), COUNT_BITS));
    const { functions } = module.instantiate();
    this.run = functions[0] as BlockTable['run'];
    this.untranslated = functions[1];
  }

  /** For functions that call `writeDispatch`. */
  createModule(): ModuleWriter {
    return new ModuleWriter(this.memory, this.table);
  }

  add(address: number, mode: number): Block {
    const index = this.blocks.length;
    if (index === MOST_BLOCKS) throw new SimulationError(`The kernels have more than ${MOST_BLOCKS} blocks of code.`);
    if (index === this.table.length) this.table.grow(Math.max(index, 256), this.untranslated);
    const block = { index, address, mode, instructions: [] };
    this.blocks.push(block);
    return block;
  }

  install({ index }: Block, code: Callable): void {
    this.table.set(index, code);
  }
}

export const stopOf = (resume: Value): Value => field(resume, 0, STOP_BITS);

/** Runs a wave's blocks until one stops, or the local `executed` has reached `limit`. Returns its new `resume`. */
export function writeDispatch(code: FunctionWriter, registers: Value, executed: Value, limit: Value): Value {
  const resumePlace = placeAt(convert(u64, registers), WaveField.resume);
  const resume = code.keep(and(load(resumePlace), -(2 ** STOP_BITS)));
  code.store(fixedPlace(Fixed.executedLimit), limit);
  code.block((stopped) =>
    code.repeat(() => {
      code.store(fixedPlace(Fixed.executed), executed);
      const outcome = code.callThroughTable(u32, shiftRight(resume, STOP_BITS), [registers, resume]);
      code.assign(executed, add(executed, field(outcome, 0, COUNT_BITS)));
      code.assign(resume, shiftRight(outcome, COUNT_BITS));
      code.jump(stopped, notEqual(stopOf(resume), Stop.none));
      return less(executed, limit);
    }),
  );
  code.store(resumePlace, resume);
  return resume;
}
