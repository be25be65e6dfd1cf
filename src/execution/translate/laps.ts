import { type Value, add, constant, greater, less, not, u32 } from '../../isa/builder/index.ts';
import { COUNT_BITS, Fixed } from '../memory/layout.ts';
import type { FunctionWriter, Label } from '../wasm/function-writer.ts';
import { fixedPlace, load } from '../wasm/inputs.ts';

/** Lets a block that branches to its own start go round again by itself, for as long as the dispatcher would have it. */
export class Laps {
  /** A u32: the instructions of this call's earlier laps. */
  readonly earlierInstructions: Value;
  private start: Label | undefined;

  constructor(private readonly code: FunctionWriter) {
    this.earlierInstructions = code.keep(constant(u32, 0));
  }

  /** Takes what writes the block. */
  write(body: () => void): void {
    this.code.loop((start) => {
      this.start = start;
      body();
    });
  }

  /** All registers must be in memory. */
  repeatIf(taken: Value, lapInstructions: number): void {
    const { code, earlierInstructions } = this;
    const executed = add(load(fixedPlace(Fixed.executed)), lapInstructions);
    code.block((leave) => {
      code.jump(leave, not(taken));
      code.jump(leave, greater(earlierInstructions, 2 ** COUNT_BITS - 1 - 2 * lapInstructions));
      code.jump(leave, not(less(executed, load(fixedPlace(Fixed.executedLimit)))));
      code.store(fixedPlace(Fixed.executed), executed);
      code.assign(earlierInstructions, add(earlierInstructions, lapInstructions));
      code.jump(this.start!);
    });
  }
}
