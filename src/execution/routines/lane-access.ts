import {
  type Value,
  add,
  and,
  bool,
  constant,
  convert,
  equal,
  high,
  join,
  lessOrEqual,
  low,
  max,
  or,
  u32,
  u64,
  xor,
} from '../../isa/builder/index.ts';
import { type Combine, atomics } from '../../isa/semantics/atomics.ts';
import { type LaneAccess, alignmentMask } from '../../isa/semantics/memory.ts';
import { Fixed } from '../memory/layout.ts';
import type { FunctionWriter, Label } from '../wasm/function-writer.ts';
import {
  type Place,
  broadcast,
  fixedPlace,
  gatherQuad,
  laneOf,
  load,
  loadQuad,
  packLaneBits,
  placeAfter,
  placeAt,
  quadConstant,
  shuffleQuads,
} from '../wasm/inputs.ts';
import { type LaneLoop, QUAD_BYTES, QUAD_OFFSETS, VECTOR_BYTES, forEachBit, laneIn } from '../wasm/lane-loop.ts';

/** Where the lanes of a quad reach in the store. */
export interface Reach {
  /** A u64. */
  readonly base: Value;
  /** Each lane's distance from the base. */
  readonly offsets: Value;
  /** A lane may go there if that is at most the u32 `last`, and its u32 of `flaws` is 0. */
  readonly last?: Value;
  readonly flaws: Value | undefined;
  /** The base fits a u32. */
  readonly isOnChip?: boolean;
  /** From one dword of a lane to its next. */
  readonly dwordStride: number;
}

export const keyOf = (access: LaneAccess): string =>
  access.kind === 'atomic'
    ? `${access.name}${access.sizeBytes} ${access.flushes?.sources} ${access.flushes?.results}`
    : `${access.kind}${access.sizeBytes} ${alignmentMask(access)}`;

/** Narrows the bool `condition` to where a u32 address has the alignment that the access needs. */
export function andAligned(condition: Value, access: LaneAccess, address: Value): Value {
  const mask = alignmentMask(access);
  return mask === 0 ? condition : and(condition, equal(and(address, mask), 0));
}

/** The bits of a u32 address that must be 0, if there are any. */
export function misalignmentOf(access: LaneAccess, address: Value): Value | undefined {
  const mask = alignmentMask(access);
  return mask === 0 ? undefined : and(address, mask);
}

function isValid({ offsets, last, flaws }: Pick<Reach, 'offsets' | 'last' | 'flaws'>): Value {
  const conditions = [last && lessOrEqual(offsets, last), flaws && equal(flaws, 0)];
  return conditions.filter((condition) => condition !== undefined).reduce((a, b) => and(a, b));
}

const dwordsOf = ({ sizeBytes }: LaneAccess): number[] =>
  Array.from({ length: Math.ceil(sizeBytes / 4) }, (_, at) => at);
const QUAD_LANES = [0, 1, 2, 3];
const NOTHING = broadcast(constant(u32, 0));
const UNROLLED_QUADS = 4;

const areAdjacent = (offsets: Value): Value =>
  equal(offsets, add(shuffleQuads(offsets, offsets, [0, 0, 0, 0]), quadConstant([0, 4, 8, 12])));

/**
 * Moves data between memory and vectors, for the routines of every memory space. `vectors` holds the addresses of the
 * result of a load, or the data of a store, or an atomic's result, data and second data.
 */
export class LaneAccessWriter {
  constructor(
    private readonly code: FunctionWriter,
    private readonly loop: LaneLoop,
    private readonly access: LaneAccess,
    private readonly vectors: readonly Value[],
  ) {}

  /** Serves the valid ones among `lanes`, from the lowest, and returns the rest. */
  serve(lanes: Value, reach: Reach): Value {
    const { code } = this;
    const missed = code.keep(constant(u64, 0));
    code.block((done) => {
      if (this.access.kind !== 'atomic') code.when(equal(lanes, -1), () => this.serveAllIfValid(reach, done));
      this.serveSome(lanes, reach, missed);
    });
    return missed;
  }

  /** Whether `serveRegular` can take lanes whose addresses are `step` apart. */
  suits(step: Value): Value {
    const { kind, sizeBytes } = this.access;
    const adjacent = and(equal(step, 4), constant(bool, Number(kind !== 'atomic' && sizeBytes === 4)));
    return kind === 'load' ? or(adjacent, equal(step, 0)) : adjacent;
  }

  /** Serves all lanes, from a place in the store on. */
  serveRegular(first: Value, step: Value): void {
    const { code, access } = this;
    const copy = (): void => (access.sizeBytes === 4 ? this.copyVectors(first) : undefined);
    if (access.kind !== 'load') return copy();
    const spread = (): void => {
      for (const dword of dwordsOf(access)) {
        const quad = code.keep(broadcast(load(placeAt(first, 4 * dword), Math.min(access.sizeBytes, 4))));
        for (const offset of QUAD_OFFSETS)
          code.storeQuad(placeAt(this.vectors[0], dword * VECTOR_BYTES + offset), quad);
      }
    };
    code.when(equal(step, 0), spread, copy);
  }

  /** Like `serveRegular`, for any step. A load of adjacent dwords moves nothing, and sets the local `data` to `first`. */
  serveInSteps(first: Value, step: Value, data: Value): void {
    const { code, loop, access } = this;
    const strided = (): void => {
      const [address, distance] = code.keepAll([first, convert(u64, step)], true);
      loop.forAllQuads(() => {
        const addresses = QUAD_LANES.map(() => {
          const current = code.keep(address);
          code.assign(address, add(address, distance));
          return current;
        });
        this.serveScattered(addresses, 4);
      });
    };
    const copied = (): void => code.when(this.suits(step), () => this.serveRegular(first, step), strided);
    if (access.kind === 'load' && access.sizeBytes === 4)
      code.when(equal(step, 4), () => code.assign(data, first), copied);
    else copied();
  }

  /** Moves whole vectors, which lie in the store as they do in registers. */
  copyVectors(first: Value): void {
    const { code, access } = this;
    if (access.kind === 'atomic') return;
    const [to, from] = access.kind === 'load' ? [this.vectors[0], first] : [first, this.vectors[0]];
    for (let offset = 0; offset < (access.sizeBytes / 4) * VECTOR_BYTES; offset += QUAD_BYTES) {
      code.storeQuad(placeAt(to, offset), loadQuad(placeAt(from, offset)));
    }
  }

  /** Gives the result of an access that is out of range. */
  returnZeros(lanes: Value): void {
    if (this.access.kind === 'store') return;
    const zero = constant(u32, 0);
    const writes = dwordsOf(this.access).map((at) => ({
      place: placeAt(this.vectors[0], at * VECTOR_BYTES),
      value: zero,
    }));
    this.loop.run(lanes, writes);
  }

  /** Checks all lanes first, so that the loop that moves their data has no branches. Leaves for `done` if it has run. */
  private serveAllIfValid(reach: Reach, done: Label): void {
    const { code, loop } = this;
    const { base, offsets, last, flaws, isOnChip } = reach;
    const [highest, allFlaws] = code.keepAll([NOTHING, NOTHING], true);
    const place = loop.currentQuad(fixedPlace(Fixed.laneOffsets));
    // Without a limit, the offsets may depend on the lane's id.
    loop.forAllQuads(
      () => {
        const stored = isOnChip ? add(offsets, low(base)) : offsets;
        const kept = code.keepAll([stored, max(highest, offsets), flaws ? or(allFlaws, flaws) : allFlaws], true);
        code.storeQuad(place, kept[0]);
        code.assign(highest, kept[1]);
        code.assign(allFlaws, kept[2]);
      },
      last ? UNROLLED_QUADS : 1,
    );
    const addressOf = (lane: number): Value => {
      const stored = convert(u64, load(placeAfter(place, 4 * lane)));
      return isOnChip ? stored : add(base, stored);
    };
    const areAllAdjacent = (): Value => {
      const adjacent = code.keep(areAdjacent(loadQuad(fixedPlace(Fixed.laneOffsets))));
      code.when(equal(packLaneBits(adjacent), 0xf), () =>
        loop.forAllQuads(() => code.assign(adjacent, and(adjacent, areAdjacent(loadQuad(place))))),
      );
      return adjacent;
    };
    code.usually(equal(packLaneBits(isValid({ offsets: highest, last, flaws: allFlaws })), 0xf), () => {
      this.serveQuads(areAllAdjacent, addressOf, reach.dwordStride, (serveQuad) => loop.forAllQuads(serveQuad, 2));
      code.jump(done);
    });
  }

  /** Adds the lanes that are not valid to the local `missed`. */
  private serveSome(lanes: Value, reach: Reach, missed: Value): void {
    const { code, loop } = this;
    const { base, dwordStride } = reach;
    const place = fixedPlace(Fixed.laneOffsets);
    loop.forEachQuad(lanes, (active) => {
      const [offsets, served] = code.keepAll([reach.offsets, and(packLaneBits(isValid(reach)), active)], true);
      const oneByOne = (): void => {
        loop.addLanes(missed, xor(active, served));
        code.storeQuad(place, offsets);
        forEachBit(code, served, (lane) =>
          this.serveLane(code.keep(add(base, convert(u64, load(laneIn(place, lane))))), lane, dwordStride),
        );
      };
      const addressOf = (lane: number): Value => add(base, convert(u64, laneOf(offsets, lane)));
      const wholeQuad = (): void =>
        this.serveQuads(
          () => areAdjacent(offsets),
          addressOf,
          dwordStride,
          (serveQuad) => serveQuad(),
        );
      if (this.access.kind === 'atomic') oneByOne();
      else code.when(equal(served, 0xf), wholeQuad, oneByOne);
    });
  }

  private register(vector: number, dword: number): Place {
    return this.loop.currentQuad(placeAt(this.vectors[vector], dword * VECTOR_BYTES));
  }

  private serveLane(address: Value, laneInQuad: Value, dwordStride: number): void {
    const { code, access } = this;
    const inMemory = (dword: number): Place => placeAt(address, dword * dwordStride);
    const inVector =
      (vector: number) =>
      (dword: number): Place =>
        laneIn(this.register(vector, dword), laneInQuad);
    if (access.kind !== 'atomic') {
      for (const dword of dwordsOf(access)) this.move(inMemory(dword), inVector(0)(dword));
      return;
    }
    const wide = access.sizeBytes === 8;
    const read = (placeOf: typeof inMemory): Value =>
      wide ? join(load(placeOf(0)), load(placeOf(1))) : load(placeOf(0));
    const write = (placeOf: typeof inMemory, value: Value): void => {
      code.store(placeOf(0), wide ? low(value) : value);
      if (wide) code.store(placeOf(1), high(value));
    };
    const old = code.keep(read(inMemory));
    const combine: Combine = atomics[access.name];
    write(inMemory, code.keep(combine(old, read(inVector(1)), read(inVector(2)), access.flushes)));
    write(inVector(0), old);
  }

  private move(inMemory: Place, inVector: Place): void {
    const sizeBytes = Math.min(this.access.sizeBytes, 4);
    if (this.access.kind === 'load') this.code.store(inVector, load(inMemory, sizeBytes));
    else this.code.store(inMemory, load(inVector), sizeBytes);
  }

  /** Picks the way to serve whole quads, and has `repeat` apply it. `addressOf` takes a lane of the current quad. */
  private serveQuads(
    checkAdjacent: () => Value,
    addressOf: (lane: number) => Value,
    dwordStride: number,
    repeat: (serveQuad: () => void) => void,
  ): void {
    const { code, access } = this;
    const dwords = dwordsOf(access);
    const scattered = (): void => this.serveScattered(code.keepAll(QUAD_LANES.map(addressOf), true), dwordStride);
    if (access.sizeBytes < 4 || (dwords.length > 1 && dwordStride === 4)) return repeat(scattered);

    const together = (): void => {
      const first = code.keep(addressOf(0));
      for (const dword of dwords) {
        const places = [this.register(0, dword), placeAt(first, dword * dwordStride)];
        const [to, from] = access.kind === 'load' ? places : places.toReversed();
        code.storeQuad(to, loadQuad(from));
      }
    };
    code.when(
      equal(packLaneBits(checkAdjacent()), 0xf),
      () => repeat(together),
      () => repeat(scattered),
    );
  }

  private serveScattered(addresses: Value[], dwordStride: number): void {
    const { code, access } = this;
    const dwords = dwordsOf(access);
    if (dwords.length === 4 && dwordStride === 4) {
      const places = [dwords.map((dword) => this.register(0, dword)), addresses.map((address) => placeAt(address))];
      const [to, from] = access.kind === 'load' ? places : places.toReversed();
      code.keepAll(transpose(from.map(loadQuad)), true).forEach((quad, index) => code.storeQuad(to[index], quad));
    } else if (access.kind === 'load') {
      for (const dword of dwords) {
        const quad = gatherQuad(addresses, dword * dwordStride);
        code.storeQuad(this.register(0, dword), access.sizeBytes < 4 ? and(quad, 256 ** access.sizeBytes - 1) : quad);
      }
    } else {
      for (const [lane, address] of addresses.entries()) {
        for (const dword of dwords) {
          this.move(placeAt(address, dword * dwordStride), placeAfter(this.register(0, dword), 4 * lane));
        }
      }
    }
  }
}

function transpose([a, b, c, d]: readonly Value[]): Value[] {
  return [
    [0, 4, 1, 5],
    [2, 6, 3, 7],
  ].flatMap((interleave) => {
    const [first, second] = [shuffleQuads(a, b, interleave), shuffleQuads(c, d, interleave)];
    return [shuffleQuads(first, second, [0, 1, 4, 5]), shuffleQuads(first, second, [2, 3, 6, 7])];
  });
}
