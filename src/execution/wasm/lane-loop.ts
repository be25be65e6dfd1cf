import {
  type Value,
  add,
  and,
  convert,
  countTrailingZeros,
  equal,
  low,
  max,
  notEqual,
  or,
  select,
  shiftLeft,
  shiftRight,
  sub,
  u32,
  u64,
} from '../../isa/builder/index.ts';
import type { FunctionWriter, Label } from './function-writer.ts';
import { type Input, type Place, loadQuad, packLaneBits, quadConstant, unpackLaneBits } from './inputs.ts';
import type { Outliner } from './outliner.ts';
import { TripCheck } from './trip-check.ts';

export const QUAD_BYTES = 16;
/** A dword for each of 64 lanes. */
export const VECTOR_BYTES = 256;
export const QUAD_OFFSETS = Array.from({ length: VECTOR_BYTES / QUAD_BYTES }, (_, quad) => quad * QUAD_BYTES);

export interface VectorWrite {
  readonly place: Place;
  readonly value: Value;
}

interface LoopWork {
  readonly writes: readonly VectorWrite[];
  readonly conditions: readonly Value[];
  /** For each condition, the u64 local that gathers it. */
  readonly ballots: readonly Value[];
  /** Undefined where guards always take their exact form. */
  readonly check: TripCheck | undefined;
}

/** An unrolled loop has about this many operations at most. */
const UNROLLED_OPERATIONS = 64;
const MOST_UNROLLED_QUADS = 4;

const valuesOf = ({ writes, conditions }: Pick<LoopWork, 'writes' | 'conditions'>): Value[] => [
  ...writes.map((write) => write.value),
  ...conditions.map(packLaneBits),
];

/** The position of the first quad that has one of the u64 `lanes`. */
const firstQuadOf = (lanes: Value): Value => shiftLeft(and(countTrailingZeros(lanes), 60), 2);

/** Runs expressions over the lanes of a wave, a quad at a time. One serves all the loops of a function. */
export class LaneLoop {
  /** 0 to 63. */
  readonly laneId: Value;
  /** The first lane of the current quad. */
  readonly firstLane: Value;
  private readonly positionedBases: Map<Value, Value> = new Map();

  constructor(
    private readonly code: FunctionWriter,
    /** Without it, guards always take their exact form. */
    private readonly outliner?: Outliner,
    /** How far the current quad is into a vector, in bytes. */
    private readonly position: Value = code.declare(u64),
    /** The lanes from the current quad on, from bit 0. */
    private readonly remaining: Value = code.declare(u64),
  ) {
    this.firstLane = shiftRight(low(this.position), 2);
    this.laneId = add(quadConstant([0, 1, 2, 3]), this.firstLane);
  }

  /** Each lane's dword of the vector at `place`, as it is before the loop writes to that lane. */
  read(place: Place): Value {
    return loadQuad(this.currentQuad(place));
  }

  /** Each lane's bit of a u64. */
  bitOf(mask: Value): Value {
    return unpackLaneBits(low(shiftRight(mask, this.firstLane)));
  }

  /** Does the writes in the lanes of the u64 `lanes`. Returns for each condition the lanes, among those, where it holds. */
  run(lanes: Value, writes: readonly VectorWrite[], conditions: readonly Value[] = []): Value[] {
    const { code, outliner } = this;
    const ballots = conditions.map(() => code.declare(u64));
    for (const ballot of ballots) code.assign(ballot, 0);
    // The check looks only under varying values, and a condition's packed bits are not one.
    const check = outliner && new TripCheck([...writes.map(({ value }) => value), ...conditions]);
    const work = { writes, conditions, ballots, check };
    if (outliner) {
      code.block((done) => {
        code.assign(this.position, 0);
        code.block((unusual) => {
          code.seldomJump(unusual, notEqual(lanes, -1));
          this.computeAllLanes(work, unusual);
          code.jump(done);
        });
        code.jump(done, equal(lanes, 0));
        this.outline(lanes, work);
      });
    } else {
      this.start(lanes, () => this.compute(work));
    }
    for (const ballot of ballots) code.assign(ballot, and(ballot, lanes));
    return ballots;
  }

  /** Like `run`, for a loop that most kernels never reach. */
  runRarely(lanes: Value, writes: readonly VectorWrite[]): void {
    const work = { writes, conditions: [], ballots: [] };
    this.code.assign(this.position, 0);
    this.code.when(notEqual(lanes, 0), () => this.outline(lanes, { ...work, check: new TripCheck(valuesOf(work)) }));
  }

  /** Runs `body` for each quad from the first of `lanes` to the last, with the quad's four bits of `lanes`. */
  forEachQuad(lanes: Value, body: (active: Value) => void): void {
    this.start(lanes, () => this.loop(body));
  }

  /** Runs `body` for all sixteen quads. If it is unrolled, it must not depend on `laneId` or `firstLane`. */
  forAllQuads(body: () => void, unrolled: number = 1): void {
    this.code.assign(this.position, 0);
    this.repeatToEnd(unrolled, () => this.forUnrolled(unrolled, body));
  }

  /** Adds four bits, for the current quad, to the u64 local `mask`. */
  addLanes(mask: Value, bits: Value): void {
    this.code.assign(mask, or(mask, shiftLeft(convert(u64, bits), this.firstLane)));
  }

  currentQuad({ base, offset }: Place): Place {
    let positioned = this.positionedBases.get(base);
    if (!positioned) this.positionedBases.set(base, (positioned = add(base, this.position)));
    return { base: positioned, offset };
  }

  /** Moves to the first quad that has one of `lanes`, and skips `body` if there is none. */
  private start(lanes: Value, body: (done: Label) => void): void {
    const { code } = this;
    code.block((done) => {
      code.jump(done, equal(lanes, 0));
      code.assign(this.position, firstQuadOf(lanes));
      code.assign(this.remaining, shiftRight(lanes, this.firstLane));
      body(done);
    });
  }

  private repeatToEnd(quads: number, body: () => void): void {
    const { code, position } = this;
    code.repeat(() => {
      body();
      code.assign(position, add(position, quads * QUAD_BYTES));
      return notEqual(position, VECTOR_BYTES);
    });
  }

  private forUnrolled<Result>(quads: number, body: (quad: number) => Result): Result[] {
    const bases = new Set(this.positionedBases.values());
    const results: Result[] = [];
    for (let quad = 0; quad < quads; quad++) {
      results.push(this.code.skewed({ bases, bytes: quad * QUAD_BYTES }, () => body(quad)));
      // The body may have asked for its places only now.
      for (const base of this.positionedBases.values()) bases.add(base);
    }
    return results;
  }

  /** How many quads share a round of the loop, and its check. */
  private unrollingFor(roots: readonly Value[]): number {
    const reached = new Set(roots);
    let operations = 0;
    for (const value of reached) {
      if (value === this.position || operations > UNROLLED_OPERATIONS / 2) return 1;
      if (value.varying && value.operator !== 'guard' && value.operator !== 'bitcast') operations++;
      if (value.operator === 'input' && (value.detail as Input).source === 'quad-load') continue;
      for (const operand of value.operands) reached.add(operand);
    }
    return operations * MOST_UNROLLED_QUADS <= UNROLLED_OPERATIONS ? MOST_UNROLLED_QUADS : 2;
  }

  /** Guards take their plain form. Nothing of a round is written before its check, so another loop can take over. */
  private computeAllLanes(work: LoopWork, suspect: Label): void {
    const { code } = this;
    const { writes, ballots } = work;
    const { signs, sharedSuspicion } = work.check!;
    if (sharedSuspicion) code.seldomJump(suspect, sharedSuspicion);
    const roots = [...valuesOf(work), ...signs.map((sign) => sign.value)];
    const places = writes.map(({ place }) => this.currentQuad(place));
    const quads = this.unrollingFor(roots);
    this.repeatToEnd(quads, () => {
      const kept = this.forUnrolled(quads, () => code.keepAll(roots, false));
      const column = (index: number): Value[] => kept.map((results) => results[index]);
      const suspects = signs.map(({ combine, suspects }, index) =>
        suspects(column(writes.length + ballots.length + index).reduce((a, b) => combine(a, b))),
      );
      if (signs.length > 0) code.seldomJump(suspect, notEqual(packLaneBits(suspects.reduce((a, b) => or(a, b))), 0));
      this.forUnrolled(quads, (quad) => places.forEach((place, index) => code.storeQuad(place, kept[quad][index])));
      for (const [index, ballot] of ballots.entries()) {
        const bits = column(writes.length + index).map((each, quad) => shiftLeft(each, 4 * quad));
        this.addLanes(
          ballot,
          bits.reduce((a, b) => or(a, b)),
        );
      }
      code.discard(kept.flat());
    });
  }

  /** The loop for any lanes, of which there are some, from the current quad on. It is written when it is first reached. */
  private outline(lanes: Value, work: LoopWork): void {
    const { position, remaining } = this;
    const outliner = this.outliner!;
    const rare = {
      reads: [position, lanes, ...valuesOf(work), ...work.writes.map(({ place }) => place.base)],
      changes: work.ballots,
    };
    const writeExact = (code: FunctionWriter): void => new LaneLoop(code, undefined, position, remaining).compute(work);
    const write = (code: FunctionWriter): void => {
      const loop = new LaneLoop(code, undefined, position, remaining);
      const trips = work.check!.lanes;
      code.adopt(remaining);
      code.assign(position, convert(u64, max(low(position), low(firstQuadOf(lanes)))));
      code.assign(remaining, shiftRight(lanes, this.firstLane));
      if (!trips) return loop.compute(work);
      code.block((done) => {
        code.block((tripped) => {
          loop.compute(work, { trips, tripped });
          code.jump(done);
        });
        outliner.call(code, { ...rare, reads: [remaining, ...rare.reads], write: writeExact });
      });
    };
    outliner.call(this.code, { ...rare, write });
  }

  /** From the current quad on. With a `check`, guards take their plain form, until the loop leaves for `tripped`. */
  private compute(work: LoopWork, check?: { trips: Value; tripped: Label }): void {
    const { code } = this;
    const { writes, ballots } = work;
    const values = valuesOf(work);
    this.loop((active) => {
      const kept = code.keepAll(check ? [packLaneBits(check.trips), ...values] : values, !check);
      const results = check ? kept.slice(1) : kept;
      if (check) code.jump(check.tripped, notEqual(and(kept[0], active), 0));
      this.writeQuads(active, writes, results);
      for (const [index, ballot] of ballots.entries()) this.addLanes(ballot, results[writes.length + index]);
      code.discard(kept);
    });
  }

  private loop(body: (active: Value) => void): void {
    const { code, position, remaining } = this;
    code.repeat(() => {
      body(and(low(remaining), 0xf));
      code.assign(position, add(position, QUAD_BYTES));
      code.assign(remaining, shiftRight(remaining, 4));
      return notEqual(remaining, 0);
    });
  }

  private writeQuads(active: Value, writes: readonly VectorWrite[], results: readonly Value[]): void {
    if (writes.length === 0) return;
    const { code } = this;
    code.when(
      equal(active, 0xf),
      () => writes.forEach(({ place }, index) => code.storeQuad(this.currentQuad(place), results[index])),
      () => {
        const enabled = code.keep(unpackLaneBits(active));
        for (const [index, { place }] of writes.entries()) {
          code.storeQuad(this.currentQuad(place), select(enabled, results[index], this.read(place)));
        }
        code.discard([enabled]);
      },
    );
  }
}

/** Runs `body` with the index, as u32, of each set bit of `mask`, from the lowest. */
export function forEachBit(code: FunctionWriter, mask: Value, body: (index: Value) => void): void {
  const rest = code.keep(mask);
  code.when(notEqual(rest, 0), () =>
    code.repeat(() => {
      body(code.keep(convert(u32, countTrailingZeros(rest))));
      code.assign(rest, and(rest, sub(rest, 1)));
      return notEqual(rest, 0);
    }),
  );
}

/** The dword of the vector at `place` that belongs to the lane with a u32 index. */
export function laneIn({ base, offset }: Place, lane: Value): Place {
  return { base: add(base, convert(u64, shiftLeft(lane, 2))), offset };
}
