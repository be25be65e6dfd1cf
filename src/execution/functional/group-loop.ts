// The first turn of many work-groups in one call of WebAssembly. For a short kernel, setting up and scheduling the waves
// from JavaScript would take longer than running them.
import {
  type Value,
  add,
  and,
  constant,
  convert,
  equal,
  isBitSet,
  less,
  mul,
  not,
  notEqual,
  or,
  select,
  shiftLeft,
  shiftRight,
  sub,
  u32,
  u64,
} from '../../isa/builder/index.ts';
import { Fixed, Stop, WaveField } from '../memory/layout.ts';
import { stopOf, writeDispatch } from '../program/block-table.ts';
import type { FunctionWriter } from '../wasm/function-writer.ts';
import { type Place, fixedPlace, load, loadQuad, placeAt } from '../wasm/inputs.ts';
import { QUAD_BYTES } from '../wasm/lane-loop.ts';

/** Per wave. Most work-groups end within their first turn, while their registers are still in the host's cache. */
export const TURN_INSTRUCTIONS = 4096;

/** The dwords through which JavaScript and the loop talk. */
// prettier-ignore
export const LoopField = {
  // Of the launch: where its waves run and where their first state lies, and the SGPRs of a group's position.
  frame: 0, patterns: 1, lds: 2, waves: 3, registerBytes: 4, patternBytes: 5, ldsBytes: 6, positionOffsets: 7,
  /** What a turn may take before it ends at a barrier. */
  turnInstructions: 10,
  // What is running: an entry's address, a wave's index, and `Fixed.executed` as it was when the turn began.
  entry: 11, wave: 12, turnStart: 13,
  // Of a group that has not ended: a bit for each wave that has not either, and for each that waits at the barrier.
  live: 14, waiting: 15, barriersPassed: 16,
  /** Of the launch again: how much of a wave's block its numbered SGPRs take. */
  sgprBytes: 17,
} as const;
export const LOOP_FIELDS = 32;

/** The dwords of a work-group in the loop's list. The loop fills in the last. */
export const EntryField = { position: 0, unitId: 3, die: 4, instructions: 5 } as const;
export const ENTRY_FIELDS = 6;

/** A wave's block is a multiple of this. */
const COPY_STEP_BYTES = 128;

/** The step of a wave's block that holds FLAT_SCRATCH. No code can reach the SGPRs between the numbered ones and this. */
const NAMED_SGPRS_FROM = 384;

/** A bit for each. */
const TURN_ENDING_STOPS = (1 << Stop.end) | (1 << Stop.barrier) | (1 << Stop.sleep) | (1 << Stop.none);

const wide = (value: Value): Value => convert(u64, value);

/**
 * Takes the addresses of the first entry and of the end of the list, and a budget. It stops early after a group that has
 * spent that, or has not ended. `settle` does what a block leaves to JavaScript, but for barriers and the wave's end.
 */
export class GroupLoopWriter {
  /** In this call so far. */
  private readonly executed: Value;
  private readonly entry: Value;

  constructor(
    private readonly code: FunctionWriter,
    private readonly fields: number,
    private readonly settle: () => void,
  ) {
    this.executed = code.keep(constant(u32, 0));
    this.entry = code.keep(code.parameters[0]);
  }

  write(): void {
    const { code, entry, executed } = this;
    const [, listEnd, budget] = code.parameters;
    code.repeat(() => {
      const turnStart = code.keep(executed);
      this.set('entry', entry);
      this.set('turnStart', turnStart);
      this.setUpGroup();
      const live = this.giveTurn(turnStart);
      code.store(this.entryField(EntryField.instructions), sub(executed, turnStart));
      code.assign(entry, add(entry, 4 * ENTRY_FIELDS));
      return and(equal(live, 0), less(entry, listEnd), less(executed, budget));
    });
    code.finish(executed);
  }

  private get(name: keyof typeof LoopField, skip: number = 0): Value {
    return load(fixedPlace(this.fields + 4 * (LoopField[name] + skip)));
  }

  private set(name: keyof typeof LoopField, value: Value): void {
    this.code.store(fixedPlace(this.fields + 4 * LoopField[name]), value);
  }

  private entryField(field: number): Place {
    return placeAt(wide(this.entry), 4 * field);
  }

  /** `body` takes the u32 index of a wave, and the distance of its block from the first. */
  private forEachWave(body: (wave: Value, offset: Value) => void): void {
    const { code } = this;
    const wave = code.keep(constant(u32, 0));
    code.repeat(() => {
      body(wave, code.keep(mul(wave, this.get('registerBytes'))));
      code.assign(wave, add(wave, 1));
      return less(wave, this.get('waves'));
    });
  }

  private setUpGroup(): void {
    const { code } = this;
    const ldsBytes = code.keep(this.get('ldsBytes'));
    code.when(notEqual(ldsBytes, 0), () => code.fillBytes(wide(this.get('lds')), constant(u32, 0), wide(ldsBytes)));
    this.forEachWave((_, offset) => {
      const [registers, pattern] = (['frame', 'patterns'] as const).map((name) =>
        code.keep(wide(add(this.get(name), offset))),
      );
      this.copy(registers, pattern, constant(u64, 0), wide(this.get('sgprBytes')));
      this.copy(registers, pattern, constant(u64, NAMED_SGPRS_FROM), wide(this.get('patternBytes')));
      for (const axis of [0, 1, 2]) {
        const sgpr = placeAt(add(registers, wide(this.get('positionOffsets', axis))));
        code.store(sgpr, load(this.entryField(EntryField.position + axis)));
      }
      const hardwareId = or(load(placeAt(pattern, WaveField.hardwareId)), load(this.entryField(EntryField.unitId)));
      code.store(placeAt(registers, WaveField.hardwareId), hardwareId);
      code.store(placeAt(registers, WaveField.die), load(this.entryField(EntryField.die)));
    });
  }

  /** `memory.copy` is a call out of WebAssembly, which costs more than a kilobyte does. */
  private copy(to: Value, from: Value, startOffset: Value, endOffset: Value): void {
    const { code } = this;
    const [destination, source, end] = code.keepAll(
      [add(to, startOffset), add(from, startOffset), add(from, endOffset)],
      true,
    );
    code.repeat(() => {
      for (let offset = 0; offset < COPY_STEP_BYTES; offset += QUAD_BYTES) {
        code.storeQuad(placeAt(destination, offset), loadQuad(placeAt(source, offset)));
      }
      for (const address of [destination, source]) code.assign(address, add(address, COPY_STEP_BYTES));
      return less(source, end);
    });
  }

  /** In the order of `RunningWorkGroup.run`. Returns the bits of the waves that have not ended. */
  private giveTurn(turnStart: Value): Value {
    const { code } = this;
    const one = constant(u32, 1);
    const live = code.keep(sub(shiftLeft(one, this.get('waves')), 1));
    const [waiting, barriersPassed] = [0, 0].map((zero) => code.keep(constant(u32, zero)));
    code.repeat(() => {
      const passedBefore = code.keep(barriersPassed);
      this.forEachWave((wave, offset) => {
        const bit = code.keep(shiftLeft(one, wave));
        code.when(notEqual(and(live, not(waiting), bit), 0), () => {
          this.set('wave', wave);
          const stop = this.runWave(code.keep(add(this.get('frame'), offset)));
          code.assign(live, select(equal(stop, Stop.end), and(live, not(bit)), live));
          code.assign(waiting, select(equal(stop, Stop.barrier), or(waiting, bit), waiting));
          code.when(and(equal(waiting, live), notEqual(live, 0)), () => {
            code.assign(waiting, 0);
            code.assign(barriersPassed, add(barriersPassed, 1));
          });
        });
      });
      const hasBudget = less(sub(this.executed, turnStart), this.get('turnInstructions'));
      return and(notEqual(barriersPassed, passedBefore), hasBudget);
    });
    this.set('live', live);
    this.set('waiting', waiting);
    this.set('barriersPassed', barriersPassed);
    return live;
  }

  /** Returns why it stopped. */
  private runWave(registers: Value): Value {
    const { code, executed } = this;
    const limit = code.keep(add(executed, TURN_INSTRUCTIONS));
    const stop = code.declare(u32);
    code.block((done) =>
      code.repeat(() => {
        code.assign(stop, stopOf(writeDispatch(code, registers, executed, limit)));
        const endsTurn = isBitSet(shiftRight(constant(u32, TURN_ENDING_STOPS), stop), 0);
        code.jump(done, endsTurn);
        code.store(fixedPlace(Fixed.executed), executed);
        code.call(this.settle, []);
        return less(executed, limit);
      }),
    );
    return stop;
  }
}
