// gfx8 has no aperture registers, so code object version 5 passes the apertures as hidden arguments. In a device
// function, clang 19 loads them from their bare offsets, having left out the pointer to the hidden arguments. All of
// HIP at -O0 does that, so those loads get the values that were meant, and not a fault.
import { type Value, add, constant, less, sub, u32 } from '../../isa/builder/index.ts';
import type { ScalarMemoryInstruction } from '../../isa/instruction.ts';
import { PRIVATE_APERTURE_ADDRESS, SHARED_APERTURE_ADDRESS } from '../../protocol/kernel/memory-access.ts';
import { Fixed } from '../memory/layout.ts';
import { fixedPlace } from '../wasm/inputs.ts';
import type { BlockWriter } from './block-writer.ts';

/** Of `hidden_private_base`. `hidden_shared_base` and `hidden_queue_ptr` follow it. */
const FIRST_OFFSET = 0xc0;
/** Only `s_trap` takes the queue's pointer, and nothing reads it there. */
const DWORDS = [PRIVATE_APERTURE_ADDRESS / 2 ** 32, SHARED_APERTURE_ADDRESS / 2 ** 32, 0, 0];
/** The last load starts at the queue's pointer. */
const SPAN_BYTES = 12;

export function mayReadStrayArgument({ target }: BlockWriter, instruction: ScalarMemoryInstruction): boolean {
  const { mnemonic, offset, offsetRegister } = instruction;
  return target.generation === 8 && /^s_load_dword(x2)?$/.test(mnemonic) && offset === 0 && !offsetRegister;
}

/** Where `address` lies in the store. `locate` finds any that is not a stray argument's. */
export function locateStrayArgument({ code }: BlockWriter, address: Value, locate: () => Value): Value {
  const found = code.keep(sub(address, FIRST_OFFSET));
  code.when(
    less(found, SPAN_BYTES),
    () => {
      DWORDS.forEach((dword, index) => code.store(fixedPlace(Fixed.staged + 4 * index), constant(u32, dword)));
      code.assign(found, add(found, Fixed.staged));
    },
    () => code.assign(found, locate()),
  );
  return found;
}
