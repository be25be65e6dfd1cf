import {
  type Value,
  add,
  and,
  constant,
  convert,
  equal,
  f64,
  less,
  low,
  max,
  min,
  mul,
  notEqual,
  select,
  shiftLeft,
  sub,
  u32,
  u64,
} from '../../isa/builder/index.ts';
import type { ScalarMemoryInstruction } from '../../isa/instruction.ts';
import { atomics } from '../../isa/semantics/atomics.ts';
import { type LaneAccess, laneAccessOf } from '../../isa/semantics/memory.ts';
import { Fixed } from '../memory/layout.ts';
import { BufferResource } from '../routines/buffer.ts';
import { locateInWindow, requireAligned, scalarRoutine } from '../routines/global.ts';
import { type Place, addressOf, fixedPlace, load, placeAt } from '../wasm/inputs.ts';
import type { BlockWriter } from './block-writer.ts';
import { uniformBits } from './operands.ts';
import { locateStrayArgument, mayReadStrayArgument } from './stray-arguments.ts';

/** Where the `sizeBytes` at some distance into an access lie. */
type Locate = (skipBytes: number, sizeBytes: number) => Place;

export function writeScalarMemory(block: BlockWriter, instruction: ScalarMemoryInstruction): void {
  const { code, registers, context } = block;
  const { mnemonic, data, glc, opcode } = instruction;
  // Without data, it maintains a cache or a TLB, which changes no value.
  if (!data) return;
  const access = laneAccessOf(mnemonic);
  if (!access) {
    const clock = mnemonic === 's_memtime' ? context.readCycles : context.readRealTime;
    const count = code.callFor(f64, clock, [constant(u32, block.instructions.length - 1)]);
    return registers.setScalar(data.index, convert(u64, count));
  }

  // Pending values may read the memory that this changes.
  if (access.kind !== 'load') registers.flush();
  const locate = (opcode.flags.has('buffer') ? locateInBuffer : locateAtAddress)(block, instruction, access);
  const { sizeBytes } = access;
  if (access.kind === 'atomic') {
    const dwords = sizeBytes / 4;
    const place = locate(0, sizeBytes);
    const old = code.keep(load(place, sizeBytes));
    const [first, second] = [data.index, data.index + data.dwords - dwords].map((index) =>
      registers.scalar(index, dwords),
    );
    code.store(place, atomics[access.name](old, first, second));
    // A buffer atomic that is out of range has worked on `Fixed.discarded`.
    if (glc) registers.setScalar(data.index, select(equal(place.base, Fixed.discarded), 0, old));
    return;
  }
  const stepBytes = opcode.flags.has('buffer') ? 4 : Math.min(sizeBytes, 8);
  for (let skipBytes = 0; skipBytes < sizeBytes; skipBytes += stepBytes) {
    const [place, index] = [locate(skipBytes, stepBytes), data.index + skipBytes / 4];
    if (access.kind === 'load') registers.setScalar(index, load(place, stepBytes));
    else code.store(place, registers.scalar(index, stepBytes / 4));
  }
}

/** GCN3 drops the two low bits of the sum, and later targets those of each part (Vega manual, section 7.2.1). */
const addressPart = ({ target }: BlockWriter, part: Value): Value => (target.generation === 8 ? part : and(part, -4));

function offsetOf(block: BlockWriter, { mnemonic, offsetRegister, offset }: ScalarMemoryInstruction): Value {
  const fixed = addressPart(block, constant(u64, offset));
  if (!offsetRegister) return fixed;
  const register = convert(u64, uniformBits(block, offsetRegister, u32));
  return add(mnemonic.startsWith('s_scratch') ? shiftLeft(register, 6) : addressPart(block, register), fixed);
}

/** Where a u64 address lies in the store. */
function find(block: BlockWriter, access: LaneAccess, address: Value, sizeBytes: Value): Value {
  block.announce();
  if (access.kind === 'atomic') requireAligned(block.code, block.context.routines.services, address, access.sizeBytes);
  return block.call(scalarRoutine, [block.window, address, sizeBytes]);
}

function locateAtAddress(block: BlockWriter, instruction: ScalarMemoryInstruction, access: LaneAccess): Locate {
  const address = and(add(block.registers.scalar(instruction.base!.index, 2), offsetOf(block, instruction)), -4);
  const locate = (): Value => find(block, access, address, constant(u32, access.sizeBytes));
  const { code } = block;
  const found = code.declare(u64);
  code.block((done) => {
    if (!block.context.isRecorded && access.kind === 'load') {
      const { conditions, place } = locateInWindow(block.window, address);
      code.block((missed) => {
        code.assign(found, code.keepOrJump(missed, conditions, [place])[0]);
        code.jump(done);
      });
    }
    code.assign(
      found,
      mayReadStrayArgument(block, instruction) ? locateStrayArgument(block, address, locate) : locate(),
    );
  });
  return (skipBytes) => placeAt(found, skipBytes);
}

/** Each dword is checked against the buffer's size. */
function locateInBuffer(block: BlockWriter, instruction: ScalarMemoryInstruction, access: LaneAccess): Locate {
  const { code, registers } = block;
  const { index } = instruction.base!;
  const { base, stride, records } = new BufferResource(registers.scalar(index, 2), registers.scalar(index + 2, 2));
  const byteOffset = code.keep(offsetOf(block, instruction));
  const offset = and(byteOffset, -4);
  const bufferBytes = mul(convert(u64, records), convert(u64, max(stride, 1)));
  const remaining = and(add(sub(bufferBytes, offset), 3), -4);
  const validBytes = code.keep(select(less(offset, bufferBytes), low(min(remaining, access.sizeBytes)), 0));
  const found = code.keep(constant(u64, 0));
  const address = and(add(base, byteOffset), -4);
  code.when(notEqual(validBytes, 0), () => code.assign(found, find(block, access, address, validBytes)));
  const nowhere = addressOf(fixedPlace(access.kind === 'load' ? Fixed.zeros : Fixed.discarded));
  return (skipBytes, sizeBytes) => placeAt(select(less(validBytes, skipBytes + sizeBytes), nowhere, found), skipBytes);
}
