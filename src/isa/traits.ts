/** The pipeline that an instruction issues to. `internal` ones, such as `s_nop` and `s_waitcnt`, need none. */
export type ExecutionUnit = 'scalar' | 'vector' | 'branch' | 'scalar-memory' | 'vector-memory' | 'lds' | 'internal';

/** Groups of vector opcodes that share a rate. A config gives each its cycles. */
export type VectorRate =
  | 'full'
  | 'integer-multiply'
  | 'integer-64'
  | 'transcendental'
  | 'fma-f32'
  | 'add-f64'
  | 'multiply-f64'
  | 'transcendental-f64'
  | 'convert-f64';

/** What a memory instruction does. */
export type MemoryOperation = 'load' | 'store' | 'atomic' | 'invalidate' | 'write-back';

/** What a timing model needs to know of an instruction. */
export interface InstructionTraits {
  readonly unit: ExecutionUnit;
  readonly rate: VectorRate;
  readonly control?: 'wait' | 'barrier' | 'sleep' | 'nop' | 'end';
  /** The operand of `s_sleep` or `s_nop`. */
  readonly count: number;
  /** For `s_waitcnt`, how many operations may stay outstanding. */
  readonly vmcnt: number;
  readonly lgkmcnt: number;
  /** Absent on a memory unit's instructions that touch no memory, such as `ds_bpermute_b32` and `s_memtime`. */
  readonly memory?: MemoryOperation;
  /** A FLAT instruction counts on both. */
  readonly countsOnVmcnt: boolean;
  readonly countsOnLgkmcnt: boolean;
  readonly glc: boolean;
  readonly slc: boolean;
  /** gfx942's SC1. */
  readonly scc: boolean;
  /** Indices in the register file, where AGPRs follow the VGPRs. */
  readonly vgprsRead: readonly number[];
  readonly vgprsWritten: readonly number[];
}
