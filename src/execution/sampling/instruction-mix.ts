import type { ProgramInstruction } from '../../protocol/kernel/program-instruction.ts';

/** The share of an instruction may grow by this factor before it is a surprise, since a few waves are a poor sample. */
const TOLERATED_GROWTH = 3;

/** For each instruction. Well below this, the lines have little part in the time. */
const FEW_LINES = 0.25;

interface Use {
  executions: number;
  /** Of global memory. */
  lines: number;
}

/** A rough price, by which differences are weighed. No time is computed from it. */
const weightOf = ({ executions, lines }: Use): number => executions + lines;

/** How often each instruction of some piece of a launch ran, and how many lines it touched. */
export class InstructionMix {
  readonly uses: Map<ProgramInstruction, Use> = new Map();
  instructions: number = 0;
  lines: number = 0;
  /** Loads that only repeated a recent one, as in a wait for another wave. */
  polls: number = 0;

  get readsClock(): boolean {
    return [...this.uses.keys()].some(({ decoded }) => /^s_mem(real)?time$/.test(decoded.mnemonic));
  }

  add(instruction: ProgramInstruction, executions: number, lines: number): void {
    const use = this.uses.get(instruction) ?? { executions: 0, lines: 0 };
    this.uses.set(instruction, use);
    use.executions += executions;
    use.lines += lines;
    this.instructions += executions;
    this.lines += lines;
  }

  merge(other: InstructionMix): this {
    for (const [instruction, { executions, lines }] of other.uses) this.add(instruction, executions, lines);
    this.polls += other.polls;
    return this;
  }

  /** Gives each instruction the lines that it has in the first of `samples` that knows it. */
  withLinesOf(...samples: InstructionMix[]): InstructionMix {
    const mix = new InstructionMix();
    for (const [instruction, { executions }] of this.uses) {
      const known = samples.find(({ uses }) => uses.has(instruction))?.uses.get(instruction);
      mix.add(instruction, executions, known ? (executions * known.lines) / known.executions : 0);
    }
    return mix;
  }

  /** How many instructions of each kind it has, and how many lines each kind of access touches. */
  totals(): Map<string, number> {
    const totals = new Map<string, number>();
    const add = (key: string, amount: number): unknown => totals.set(key, (totals.get(key) ?? 0) + amount);
    for (const [{ unit, rate, matrix, memory }, { executions, lines }] of this.uses) {
      add(matrix ? 'matrix' : `${unit} ${memory ?? rate}`, executions);
      if (lines > 0) add(`lines ${unit} ${memory}`, lines);
    }
    return totals;
  }

  /** How poor a sample of `whole` this is: the share of its instructions that are of a wrong kind, and of its lines. */
  biasFrom(whole: InstructionMix): number {
    const [own, wanted] = [this.totals(), whole.totals()];
    let bias = 0;
    for (const key of new Set([...own.keys(), ...wanted.keys()])) {
      const excess = (own.get(key) ?? 0) / this.instructions - (wanted.get(key) ?? 0) / whole.instructions;
      bias += Math.abs(excess) / (key.startsWith('lines') ? whole.lines / whole.instructions + FEW_LINES : 2);
    }
    return bias;
  }

  /** The share of this work that `known` does not explain, either by the same code or by code of the same kinds. */
  surpriseAfter(known: InstructionMix): number {
    return this.instructions === 0 ? 0 : Math.min(this.surpriseByCode(known), this.surpriseByKind(known));
  }

  /** For two runs of the same work-groups: the share of their work in which they differ. */
  differenceFrom(other: InstructionMix): number {
    let common = 0;
    for (const [instruction, { executions, lines }] of this.uses) {
      const use = other.uses.get(instruction);
      if (use) common += Math.min(executions, use.executions) + Math.min(lines, use.lines);
    }
    return 1 - common / Math.max(this.instructions + this.lines, other.instructions + other.lines, 1);
  }

  /** Code that is rare in `known`, or that touches other numbers of lines there. */
  private surpriseByCode(known: InstructionMix): number {
    const scale = this.instructions / known.instructions;
    let [unexplained, expectedLines] = [0, 0];
    for (const [instruction, use] of this.uses) {
      const before = known.uses.get(instruction);
      const explained = before ? Math.min(1, (TOLERATED_GROWTH * scale * before.executions) / use.executions) : 0;
      const lines = before ? (use.executions * before.lines) / before.executions : 0;
      unexplained += (1 - explained) * weightOf(use) + explained * Math.abs(use.lines - lines);
      expectedLines += lines;
    }
    return unexplained / (this.instructions + Math.max(this.lines, expectedLines));
  }

  private surpriseByKind(known: InstructionMix): number {
    const [own, others] = [this.demands(), known.demands()];
    let [common, greater] = [0, 0];
    for (const kind of new Set([...own.keys(), ...others.keys()])) {
      const demands = [own.get(kind) ?? 0, others.get(kind) ?? 0];
      common += Math.min(...demands);
      greater += Math.max(...demands);
    }
    return 1 - common / greater;
  }

  /** For each instruction, on average. */
  private demands(): Map<string, number> {
    const demands = new Map([['lines', this.lines / this.instructions]]);
    for (const [{ unit, rate, matrix }, { executions }] of this.uses) {
      const kind = matrix ? 'matrix' : `${unit} ${rate}`;
      demands.set(kind, (demands.get(kind) ?? 0) + executions / this.instructions);
    }
    return demands;
  }
}
