import {
  type Value,
  add,
  and,
  convert,
  countTrailingZeros,
  equal,
  low,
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
import { type Place, loadQuad, packLaneBits, quadConstant, unpackLaneBits } from './inputs.ts';
import type { Outliner } from './outliner.ts';
import { tripCondition } from './trip-check.ts';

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
}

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
    const { code, outliner, position, remaining } = this;
    const ballots = conditions.map(() => code.declare(u64));
    for (const ballot of ballots) code.assign(ballot, 0);
    const work = { writes, conditions, ballots };
    const values = [...writes.map((write) => write.value), ...conditions];
    const trips = outliner && tripCondition(values);
    this.start(lanes, (done) => {
      if (!trips) return this.compute(work);
      // Nothing of a quad is written before its check, so the exact loop can take over from that quad on.
      code.block((tripped) => {
        this.compute(work, { trips, tripped });
        code.jump(done);
      });
      outliner.call(code, {
        reads: [position, remaining, ...values, ...writes.map(({ place }) => place.base)],
        changes: ballots,
        write: (exactCode) => new LaneLoop(exactCode, undefined, position, remaining).compute(work),
      });
    });
    for (const ballot of ballots) code.assign(ballot, and(ballot, lanes));
    return ballots;
  }

  /** Runs `body` for each quad from the first of `lanes` to the last, with the quad's four bits of `lanes`. */
  forEachQuad(lanes: Value, body: (active: Value) => void): void {
    this.start(lanes, () => this.loop(body));
  }

  /** Runs `body` for all sixteen quads. */
  forAllQuads(body: () => void): void {
    const { code, position } = this;
    code.assign(position, 0);
    code.repeat(() => {
      body();
      code.assign(position, add(position, QUAD_BYTES));
      return notEqual(position, VECTOR_BYTES);
    });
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
      code.assign(this.position, shiftLeft(and(countTrailingZeros(lanes), 60), 2));
      code.assign(this.remaining, shiftRight(lanes, this.firstLane));
      body(done);
    });
  }

  /** From the current quad on. With a `check`, guards take their plain form, until the loop leaves for `tripped`. */
  private compute({ writes, conditions, ballots }: LoopWork, check?: { trips: Value; tripped: Label }): void {
    const { code } = this;
    const values = [...writes.map((write) => write.value), ...conditions.map(packLaneBits)];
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
