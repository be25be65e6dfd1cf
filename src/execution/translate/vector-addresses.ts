import {
  type Value,
  bool,
  constant,
  convert,
  countTrailingZeros,
  equal,
  join,
  low,
  u32,
  u64,
} from '../../isa/builder/index.ts';
import type { RegisterOperand } from '../../isa/instruction.ts';
import type { Transfer } from '../../isa/semantics/memory.ts';
import { Fixed } from '../memory/layout.ts';
import { type Place, addressOf, fixedPlace, load, placeAfter, placeAt } from '../wasm/inputs.ts';
import { VECTOR_BYTES, laneIn } from '../wasm/lane-loop.ts';
import type { BlockWriter } from './block-writer.ts';
import type { Location } from '../routines/routines.ts';
import { hasSmallStep, rises } from './progressions.ts';

/** The two routines of one access. Both take the address of its data vectors last. */
export interface AccessRoutines {
  /** Takes the u64 in the address registers of lane 0, and a u32 step. Returns where a load has left its vectors. */
  regular(first: Value, step: Value, data: Value): Value;
  /** Takes the address of the vectors of the address registers. */
  readonly any: (addresses: Value, ...data: Value[]) => void;
  /** The same, where `regular` is likely to do and the routine is large. It is built only if the call is made. */
  readonly anyRarely?: AccessRoutines['any'];
  /** Where at most a vector's bytes lie in the store, from the u64 in the address registers of lane 0. */
  locate(first: Value, sizeBytes: number): Location;
  /** In the private segment, one address holds other data for each lane. */
  readonly mayBePrivate: boolean;
}

interface RegularAddresses {
  /** A bool: all lanes are active, and their addresses rise by `step` from `first`. */
  readonly holds: Value;
  readonly first: Value;
  readonly step: Value;
}

/**
 * The addresses of a load or a store. Where they may be evenly spaced, they are computed for each lane only if they
 * turn out not to be, and what else is pending stays so.
 */
export class VectorAddresses {
  private readonly regular: RegularAddresses | undefined;
  private readonly vectors: Value;
  /** All lanes surely have one address. */
  private readonly isUniform: boolean;

  /** The access will load `loadedDwords` into each lane. */
  constructor(
    private readonly block: BlockWriter,
    operand: RegisterOperand,
    loadedDwords: number,
  ) {
    const { registers, code } = block;
    registers.makeRoomToLoad(loadedDwords);
    const dwords = Array.from({ length: operand.dwords }, (_, dword) => registers.vector(operand, dword));
    this.isUniform = dwords.every((dword) => !dword.varying);
    const isWide = dwords.length > 1;
    const progression = registers.spaced.progressions.of(isWide ? join(dwords[0], dwords[1]) : dwords[0]);
    if (progression) {
      const { first, step = constant(u32, 0), conditions } = progression;
      const holds = code.keep(constant(bool, 0));
      // Routines add the steps in 64 bits, so only a dword must not wrap.
      const all = [equal(registers.exec, -1), ...conditions, ...(isWide ? hasSmallStep : rises)(progression)];
      let kept: Value[] = [];
      code.block((irregular) => {
        kept = code.keepOrJump(irregular, all, [convert(u64, first), convert(u32, step)]);
        code.assign(holds, 1);
      });
      this.regular = { holds, first: kept[0], step: kept[1] };
    }
    if (!progression && registers.isPending(operand)) registers.flush();
    if (!registers.isPending(operand)) {
      this.vectors = addressOf(registers.placeOf(operand));
      return;
    }
    const computed = fixedPlace(Fixed.addresses);
    const writes = dwords.map((value, dword) => ({ place: placeAfter(computed, dword * VECTOR_BYTES), value }));
    const { exec } = registers;
    code.seldom(equal(this.regular!.holds, 0), () => registers.loop.runRarely(exec, writes));
    this.vectors = addressOf(computed);
  }

  /** Returns each dword of the result. */
  load({ sizeBytes }: Transfer, routines: AccessRoutines): Value[] {
    const { registers, code } = this.block;
    const dwords = Math.ceil(sizeBytes / 4);
    const room = registers.takeRoomToLoad(dwords);
    if (this.isUniform && !routines.mayBePrivate) return this.loadScalars(sizeBytes, routines, room);
    // Adjacent dwords are not copied: the loop reads them where they are, before anything can store to them.
    const found = this.regular && sizeBytes === 4 ? code.keep(addressOf(room)) : undefined;
    this.perform(routines, addressOf(room), found);
    return Array.from({ length: dwords }, (_, dword) =>
      registers.loop.read(found ? placeAt(found) : placeAfter(room, dword * VECTOR_BYTES)),
    );
  }

  /** `prepareStore` gives the data. */
  store(data: Place, routines: AccessRoutines): void {
    this.perform(routines, addressOf(data));
  }

  /** As scalars, the dwords are read and checked once, outside the loop over the lanes. */
  private loadScalars(sizeBytes: number, routines: AccessRoutines, room: Place): Value[] {
    const { registers, code, context } = this.block;
    const scalars = Array.from({ length: Math.ceil(sizeBytes / 4) }, () => code.declare(u32));
    const read = (first: Place, strideBytes: number): void =>
      scalars.forEach((scalar, dword) =>
        code.assign(scalar, load(placeAfter(first, dword * strideBytes), Math.min(sizeBytes, 4))),
      );
    code.block((done) => {
      if (this.regular && !context.isRecorded) {
        const { holds, first } = this.regular;
        const { conditions, place } = routines.locate(first, sizeBytes);
        code.block((other) => {
          read(placeAt(code.keepOrJump(other, [holds, ...conditions], [place])[0]), 4);
          code.jump(done);
        });
      }
      this.perform(routines, addressOf(room));
      read(laneIn(room, low(countTrailingZeros(registers.exec))), VECTOR_BYTES);
    });
    return scalars;
  }

  private perform(routines: AccessRoutines, data: Value, found?: Value): void {
    const { block, regular } = this;
    const { code } = block;
    if (!regular) {
      block.announce();
      return routines.any(this.vectors, data);
    }
    const inSteps = (): void => {
      const vectors = routines.regular(regular.first, regular.step, data);
      if (found) code.assign(found, vectors);
    };
    code.block((done) => {
      if (found && !block.context.isRecorded) {
        const { conditions, place } = routines.locate(regular.first, VECTOR_BYTES);
        code.block((other) => {
          code.assign(
            found,
            code.keepOrJump(other, [regular.holds, equal(regular.step, 4), ...conditions], [place])[0],
          );
          code.jump(done);
        });
      }
      block.announce();
      code.when(regular.holds, inSteps, () => (routines.anyRarely ?? routines.any)(this.vectors, data));
    });
  }
}
