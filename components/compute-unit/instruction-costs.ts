import type { ExecutionUnit, Instruction, ProgramInstruction, VectorRate, Wavefront } from 'gcnsim/component';
import type { CommonContext, CommonParameters } from './common-declaration.ts';
import type { ComputeUnitParameters } from './declaration.ts';
import { countsOf, sgprsOf } from './instruction-counts.ts';
import { heldByOf, type InterlockParameters, locksOf } from './interlocks.ts';
import type { Counts } from './tally.ts';

/**
 * In one turn, a SIMD issues at most one instruction to each slot but `internal`. Scalar memory shares `scalar`.
 * `matrix` has waves of its own, and issues in the place of `vector`.
 */
export enum Slot {
  vector = 0,
  scalar = 1,
  branch = 2,
  vectorMemory = 3,
  lds = 4,
  internal = 5,
  matrix = 6,
}
export const slotUnits: readonly ExecutionUnit[] = ['vector', 'scalar', 'branch', 'vector-memory', 'lds', 'internal'];

/** What the compute unit does after an instruction issues, besides counting its cycles. */
export enum Effect {
  none = 0,
  memory = 1,
  barrier = 2,
  priority = 3,
  end = 4,
  matrix = 5,
}

export const ANY_COUNT = -1;

const SLEEP_UNIT_CYCLES = 64;
/** By generation: the counter has four bits in GCN 3, and six from Vega on. */
const MOST_VMCNT = { 8: 15, 9: 63 } as const;

/** What a kind of compute unit makes of an instruction. */
export interface IssueModel extends InterlockParameters {
  /** How long it holds its wave. */
  readonly cyclesOf: (instruction: ProgramInstruction) => number;
  readonly dualIssue: readonly string[];
  /** For a kind whose SIMDs take turns. */
  readonly turnCycles?: number;
}

const rateParameters = {
  full: 'full',
  'integer-multiply': 'integerMultiply',
  'integer-64': 'integer64',
  transcendental: 'transcendental',
  'fma-f32': 'fmaF32',
  'add-f64': 'addF64',
  'multiply-f64': 'multiplyF64',
  'transcendental-f64': 'transcendentalF64',
  'convert-f64': 'convertF64',
  'convert-block': 'convertBlock',
} as const satisfies Record<VectorRate, keyof ComputeUnitParameters['vectorCycles']>;

/** All that the issue loop needs of one instruction of a stretch. What every issue reads is assigned first. */
export class InstructionCost {
  readonly slot: Slot;
  readonly effect: Effect;
  /** Only if it is within a stretch and takes one turn, and this one that follows waits for nothing. */
  plainSuccessor: InstructionCost | undefined;
  /** Another wave may issue to its slot in the same turn: it is internal, or dual issue halves it. */
  readonly sharesTurn: boolean;
  /** Its wave offered no stretch, so it is issued on its own. */
  isAlone: boolean;
  /** The next of its stretch. */
  following: InstructionCost | undefined;
  /** Only at the head of a stretch: what all of it adds to a tally, and how many stretches were met before it. */
  counts: Counts | undefined;
  serial: number;
  /** Until its wave can issue again. For a matrix instruction, how long it holds a matrix unit. */
  readonly cycles: number;
  /** For how long it holds the vector ALU. */
  readonly aluCycles: number;
  /** As in `Interlocked`. */
  readonly locks: number;
  readonly heldBy: number;
  /** Where it starts and ends in its code object. */
  readonly start: number;
  readonly end: number;
  /** It issues only once no more than `vmcnt` and `lgkmcnt` operations are outstanding. */
  readonly waits: boolean;
  /** `ANY_COUNT` where the counter cannot keep it waiting. */
  readonly vmcnt: number;
  readonly lgkmcnt: number;
  /** Where its code object starts. */
  readonly codeAddress: number;
  readonly instruction: ProgramInstruction;

  constructor(instruction: ProgramInstruction, model: IssueModel, limits: CounterLimits) {
    const { unit, control, decoded, matrix } = instruction;
    const { sgprReads, sgprWrites } = sgprsOf(instruction);
    const isPlain = sgprReads + sgprWrites === 0 && !selectsLanesOrBytes(decoded);
    const isHalved = isPlain && model.dualIssue.includes(decoded.mnemonic);
    const allowed = (asked: number, counts: boolean, limit: number): number => {
      if (control === 'end') return 0;
      if (control === 'wait') return asked < limit ? asked | 0 : ANY_COUNT;
      // An instruction that would overflow a counter waits for room in it.
      return counts && effectOf(instruction) === Effect.memory ? limit - 1 : ANY_COUNT;
    };
    this.slot = matrix ? Slot.matrix : unit === 'scalar-memory' ? Slot.scalar : slotUnits.indexOf(unit);
    this.effect = effectOf(instruction);
    this.plainSuccessor = undefined;
    this.sharesTurn = isHalved || this.slot === Slot.internal;
    this.isAlone = false;
    this.following = this.counts = undefined;
    this.serial = 0;
    this.cycles = model.cyclesOf(instruction);
    this.aluCycles = unit !== 'vector' || matrix ? 0 : isHalved ? Math.ceil(this.cycles / 2) : this.cycles;
    this.end = instruction.offset + instruction.sizeBytes;
    this.waits = control === 'wait' || control === 'end' || this.effect === Effect.memory;
    this.locks = locksOf(instruction, sgprWrites > 0, model);
    this.heldBy = heldByOf(instruction, model);
    this.start = instruction.offset;
    this.vmcnt = allowed(instruction.vmcnt, instruction.countsOnVmcnt, limits.vmcnt);
    this.lgkmcnt = allowed(instruction.lgkmcnt, instruction.countsOnLgkmcnt, limits.lgkmcnt);
    this.codeAddress = instruction.address - instruction.offset;
    this.instruction = instruction;
  }
}

interface CounterLimits {
  readonly vmcnt: number;
  readonly lgkmcnt: number;
}

/** Compute units with the same parameters share one table of costs, which stays in the host's cache. */
export class InstructionCosts {
  private static readonly tables: WeakMap<CommonParameters, InstructionCosts> = new WeakMap();
  /** By their ids, the heads of stretches, and the instructions that issue on their own. */
  private readonly ofStretches: (InstructionCost | undefined)[] = [];
  private readonly ofInstructions: (InstructionCost | undefined)[] = [];
  private stretchCount: number = 0;

  private constructor(
    private readonly model: IssueModel,
    private readonly limits: CounterLimits,
  ) {}

  static for({ parameters, config }: CommonContext, model: IssueModel): InstructionCosts {
    const limits = {
      vmcnt: parameters.maxVmcnt ?? MOST_VMCNT[config.target.generation],
      lgkmcnt: parameters.maxLgkmcnt,
    };
    const table = InstructionCosts.tables.get(parameters) ?? new InstructionCosts(model, limits);
    InstructionCosts.tables.set(parameters, table);
    return table;
  }

  /** That of the wave's next instruction, which leads to the rest of its stretch. */
  nextOf(wavefront: Wavefront): InstructionCost {
    const { stretch } = wavefront;
    if (stretch === undefined) return this.alone(wavefront.next);
    return this.ofStretches[stretch.index] ?? this.add(this.ofStretches, stretch.index, stretch.instructions);
  }

  private alone(instruction: ProgramInstruction): InstructionCost {
    const cost = this.ofInstructions[instruction.id];
    if (cost?.instruction === instruction) return cost;
    return Object.assign(this.add(this.ofInstructions, instruction.id, [instruction]), { isAlone: true });
  }

  private add(
    table: (InstructionCost | undefined)[],
    id: number,
    instructions: readonly ProgramInstruction[],
  ): InstructionCost {
    const costs = instructions.map((instruction) => new InstructionCost(instruction, this.model, this.limits));
    const { turnCycles } = this.model;
    costs.forEach((cost, index) => {
      const next = (cost.following = costs.at(index + 1));
      if (index === 0 || next === undefined || cost.cycles !== turnCycles || cost.effect !== Effect.none) return;
      if (!next.waits && next.slot !== Slot.matrix && (cost.locks | next.heldBy) === 0) cost.plainSuccessor = next;
    });
    costs[0].counts = countsOf(instructions);
    costs[0].serial = this.stretchCount++;
    while (table.length <= id) table.push(undefined);
    return (table[id] = costs[0]);
  }
}

function selectsLanesOrBytes(decoded: Instruction): boolean {
  return ('sdwa' in decoded && decoded.sdwa !== undefined) || ('dpp' in decoded && decoded.dpp !== undefined);
}

function effectOf({ unit, control, decoded, matrix }: ProgramInstruction): Effect {
  if (matrix) return Effect.matrix;
  if (unit === 'vector-memory' || unit === 'scalar-memory' || unit === 'lds') return Effect.memory;
  if (control === 'barrier') return Effect.barrier;
  if (control === 'end') return Effect.end;
  return decoded.mnemonic === 's_setprio' ? Effect.priority : Effect.none;
}

export function sleepCyclesOf({ control, count }: ProgramInstruction): number {
  return control === 'sleep' ? count * SLEEP_UNIT_CYCLES : 0;
}

export function gcnCyclesOf(instruction: ProgramInstruction, parameters: ComputeUnitParameters): number {
  const { unit, rate, control, count, decoded, matrix } = instruction;
  const { turnCycles, opcodeCycles } = parameters;
  if (Object.hasOwn(opcodeCycles, decoded.mnemonic)) return opcodeCycles[decoded.mnemonic];
  if (decoded.opcode.cycles !== undefined) return decoded.opcode.cycles;
  if (matrix) return Math.ceil(matrix.cycles / parameters.matrix.rate);
  if (unit === 'vector') return parameters.vectorCycles[rateParameters[rate]];
  // `s_nop N` stands for N + 1 instructions.
  if (control === 'nop') return (count + 1) * turnCycles;
  return unit === 'scalar' ? parameters.scalarCycles : Math.max(turnCycles, sleepCyclesOf(instruction));
}
