import {
  type Value,
  add,
  and,
  bitcast,
  constant,
  field,
  i32,
  less,
  or,
  shiftLeft,
  shiftRight,
  u32,
} from '../../isa/builder/index.ts';
import { fileIndicesOf } from '../../isa/instruction-traits.ts';
import type { RegisterOperand } from '../../isa/instruction.ts';
import { type LaneAccess, type Transfer, naturalAlignment } from '../../isa/semantics/memory.ts';
import { Fixed } from '../memory/layout.ts';
import { NO_LDS_LIMIT, ldsRoutine } from '../routines/lds.ts';
import { type Place, addressOf, fixedPlace, load, placeAfter } from '../wasm/inputs.ts';
import { VECTOR_BYTES } from '../wasm/lane-loop.ts';
import type { BlockWriter } from './block-writer.ts';
import { type AccessRoutines, VectorAddresses } from './vector-addresses.ts';
import { registerSetOf } from './vector-liveness.ts';

/**
 * Calls the routine of an access, given the addresses of its data vectors and, if not all that are active, the lanes.
 * The registers have been flushed.
 */
export type Perform = (vectors: Value[], lanes?: Value) => void;

export interface TransferRegisters {
  readonly destination?: RegisterOperand | undefined;
  readonly data?: RegisterOperand | undefined;
  /** An atomic's second operand. By default it follows the first. */
  readonly second?: RegisterOperand | undefined;
}

export const staged = fixedPlace(Fixed.staged);

/** The address of a vector operand, or of zeros if there is none. */
export const vectorAddress = (
  { registers }: BlockWriter,
  operand: RegisterOperand | undefined,
  dword: number = 0,
): Value => addressOf(operand ? registers.placeOf(operand, dword) : fixedPlace(Fixed.zeros));

export function performAt(block: BlockWriter, places: readonly Place[], perform: Perform): void {
  block.registers.flush();
  block.announce();
  perform(places.map(addressOf));
}

/** The half of a D16 load goes into `old`. */
export function withHalf(old: Value, value: Value, half: 'low' | 'high'): Value {
  return half === 'low' ? or(and(old, ~0xffff), and(value, 0xffff)) : or(and(old, 0xffff), shiftLeft(value, 16));
}

function extended(loaded: Value, { signExtends, sizeBytes }: Transfer): Value {
  return signExtends ? bitcast(u32, field(bitcast(i32, loaded), 0, 8 * sizeBytes)) : loaded;
}

/** What the other half of its register holds after a D16 load. With SRAM ECC, that is 0 (CDNA3 manual, section 9.1.6). */
export function besideHalf(
  { registers, instruction }: BlockWriter,
  destination: RegisterOperand,
  dword: number,
): Value {
  return instruction.sramEcc ? constant(u32, 0) : registers.vector(destination, dword);
}

/** Routines know nothing of signs and halves. */
export function finishLoad(
  block: BlockWriter,
  access: Transfer,
  destination: RegisterOperand,
  loaded: readonly Value[],
): void {
  for (const [dword, bits] of loaded.entries()) {
    const value = extended(bits, access);
    block.registers.setVector(
      destination,
      dword,
      access.half ? withHalf(besideHalf(block, destination, dword), value, access.half) : value,
    );
  }
}

/** Where a routine finds the data of a store, once the registers have been flushed. */
function storedPlace({ registers }: BlockWriter, { half }: Transfer, data: RegisterOperand): Place {
  if (half !== 'high') return registers.placeOf(data);
  registers.setVectorAt(staged, shiftRight(registers.vector(data), 16));
  return staged;
}

/** Flushes the registers that the store needs, or could disturb. Returns where each operand lies. */
export function prepareStore(block: BlockWriter, access: Transfer, data: readonly RegisterOperand[]): Place[] {
  const { registers } = block;
  const places = data.map((operand) => storedPlace(block, access, operand));
  const stored = registerSetOf(data.flatMap((operand) => fileIndicesOf(registers.file, operand)));
  registers.flushForStore(stored, block.neededAfterInstruction());
  return places;
}

/** A load or a store whose addresses are those in its registers, plus something that the routines add. */
export function writeAddressedTransfer(
  block: BlockWriter,
  access: Transfer,
  address: RegisterOperand,
  { destination, data }: TransferRegisters,
  routines: AccessRoutines,
): void {
  const addresses = new VectorAddresses(block, address, destination?.dwords ?? 0);
  if (access.kind === 'load') finishLoad(block, access, destination!, addresses.load(access, routines));
  else addresses.store(prepareStore(block, access, [data!])[0], routines);
}

/** Connects any access to its registers. */
export function writeTransfer(
  block: BlockWriter,
  access: LaneAccess,
  { destination, data, second }: TransferRegisters,
  perform: Perform,
): void {
  const { registers } = block;
  if (access.kind === 'atomic') {
    const result = destination ? registers.placeOf(destination) : fixedPlace(Fixed.discarded);
    const first = registers.placeOf(data!);
    const following = placeAfter(first, (data!.dwords - access.sizeBytes / 4) * VECTOR_BYTES);
    return performAt(block, [result, first, second ? registers.placeOf(second) : following], perform);
  }
  if (access.kind === 'store') return performAt(block, [storedPlace(block, access, data!)], perform);
  if (!access.signExtends && !access.half) return performAt(block, [registers.placeOf(destination!)], perform);
  performAt(block, [staged], perform);
  finishLoad(block, access, destination!, [registers.loop.read(staged)]);
}

/** Each lane's place in LDS, from the first's. Lanes of 12 bytes are 16 apart (CDNA4 manual, section 9.1.9). */
const ldsOffsets = ({ registers }: BlockWriter, sizeBytes: number): Value =>
  shiftLeft(registers.loop.laneId, Math.log2(naturalAlignment(sizeBytes)));

/** Accesses whole dwords of LDS for each lane, by its id, from the u32 address `start` on. */
export function ldsByLane(block: BlockWriter, access: Transfer, start: Value, vector: Place): void {
  const { registers, wave } = block;
  const addresses = fixedPlace(Fixed.addresses);
  registers.setVectorAt(addresses, ldsOffsets(block, access.sizeBytes));
  performAt(block, [addresses, vector], ([lanesAt, data]) =>
    block.call(ldsRoutine(access), [wave, registers.exec, lanesAt, start, NO_LDS_LIMIT, data]),
  );
}

/** Like `writeTransfer`, for an instruction whose data is in LDS, from the u32 address `start` on. */
export function writeLdsTransfer(block: BlockWriter, access: Transfer, start: Value, perform: Perform): void {
  const { registers } = block;
  const sizeBytes = Math.max(access.sizeBytes, 4);
  if (access.kind === 'store') {
    ldsByLane(block, { kind: 'load', sizeBytes }, start, staged);
    return performAt(block, [staged], perform);
  }
  performAt(block, [staged], (vectors) => {
    // A lane whose place in LDS is out of range reads no memory, and so cannot fault (section 3.11 of each manual).
    const fits = less(add(ldsOffsets(block, sizeBytes), start), load(block.field('ldsBytes')));
    perform(vectors, registers.loop.run(registers.exec, [], [fits])[0]);
  });
  if (access.signExtends) registers.setVectorAt(staged, extended(registers.loop.read(staged), access));
  ldsByLane(block, { kind: 'store', sizeBytes }, start, staged);
}
