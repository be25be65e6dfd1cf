import { type ContextOf, defineComponent, parameter, type Pipeline, Queue, type Timer } from 'gcnsim/component';
import { commonDeclaration } from './common-declaration.ts';
import { Effect, InstructionCosts, Slot, sleepCyclesOf } from './instruction-costs.ts';
import type { ResidentWave } from './resident-wave.ts';
import { Tally } from './tally.ts';
import { WaveIssuer } from './wave-issuer.ts';

const declaration = {
  ...commonDeclaration,
  name: 'fixed-ipc-compute-unit',
  role: 'compute-unit',
  passive: true,
  description: 'Issues any instruction at one rate, with no fetch. Memory, wait counters and barriers take their time.',
  parameters: {
    ...commonDeclaration.parameters,
    ipc: parameter.number('Wavefront instructions per cycle, while any wave is ready.', {
      default: 1,
      min: 2 ** -10,
      max: 1024,
    }),
  },
} as const;

type FixedIpcContext = ContextOf<typeof declaration>;

/** Past the end of any code object. */
const ALL_CODE_FETCHED = 2 ** 30 - 1;
/** The `bit` of a preempted wave, which is dropped when its turn comes. */
const WITHDRAWN = -1;

/** The ready waves take turns, an instruction each. One wave alone can use the whole rate. */
class FixedIpcComputeUnit extends WaveIssuer<FixedIpcContext> {
  private readonly ready: Queue<ResidentWave> = new Queue();
  /** They are ready to issue a vector memory instruction, for which the L1 has no room. */
  private readonly held: ResidentWave[] = [];
  private readonly sleeping: Pipeline<ResidentWave>;
  private readonly timer: Timer;
  /** When the next instruction can issue, with its fraction of a cycle. */
  private freeCycle: number = 0;

  constructor(context: FixedIpcContext) {
    super(
      context,
      InstructionCosts.for(context, {
        cyclesOf: sleepCyclesOf,
        dualIssue: [],
        scalarResultCycles: 0,
        straddleCycles: 0,
      }),
    );
    this.sleeping = context.pipeline((wave) => this.enqueue(wave));
    this.timer = context.timer(() => this.playCycle());
  }

  vectorPipelineReopened(cycle: number): void {
    for (const wave of this.held.splice(0)) this.sleeping.at(cycle, wave);
  }

  protected admit(wave: ResidentWave): void {
    wave.bufferEnd = ALL_CODE_FETCHED;
  }

  protected withdraw(wave: ResidentWave): void {
    wave.bit = WITHDRAWN;
  }

  protected wake(wave: ResidentWave): void {
    if (wave.readyCycle > this.context.clock.cycle) this.sleeping.at(wave.readyCycle, wave);
    else this.enqueue(wave);
  }

  private enqueue(wave: ResidentWave): void {
    this.ready.push(wave);
    this.timer.noLaterThan(Math.max(Math.floor(this.freeCycle), this.context.clock.cycle));
  }

  private playCycle(): void {
    const { ready } = this;
    const { clock, parameters } = this.context;
    const { cycle } = clock;
    this.freeCycle = Math.max(this.freeCycle, cycle);
    while (ready.length > 0 && this.freeCycle < cycle + 1) {
      const wave = ready.shift()!;
      if (wave.bit === WITHDRAWN) continue;
      if (wave.cost.slot === Slot.vectorMemory && this.memory.vector.isFull) {
        this.held.push(wave);
        continue;
      }
      this.freeCycle += 1 / parameters.ipc;
      this.issue(wave, cycle);
    }
    if (ready.length > 0) this.timer.at(Math.floor(this.freeCycle));
    else this.timer.cancel();
  }

  private issue(wave: ResidentWave, cycle: number): void {
    const { cost, group } = wave;
    const access = this.execute(wave, cycle);
    if (wave.ended) {
      this.end(wave, cycle);
      return this.tryBarrier(group, cycle, cycle);
    }
    if (cost.effect === Effect.matrix) this.countMatrix(wave, cost.instruction.matrix!);
    const cycles = cost.effect === Effect.memory ? this.memory.start(wave, access, cycle) : cost.cycles;
    wave.tally[Tally.execute] += cycles;
    wave.readyCycle = cycle + cycles;
    if (wave.advance().start !== cost.end) wave.tally[Tally.takenBranches]++;
    if (cost.effect === Effect.barrier) {
      group.atBarrier.push(wave);
      this.tryBarrier(group, cycle, cycle);
    } else if (this.prepare(wave, cycle)) {
      this.wake(wave);
    }
  }
}

export const fixedIpcComputeUnit = defineComponent({
  ...declaration,
  create: (context) => new FixedIpcComputeUnit(context),
});
