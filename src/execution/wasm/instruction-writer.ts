import type { Value } from '../../isa/builder/index.ts';
import { ByteWriter } from './byte-writer.ts';
import type { LocalInput } from './inputs.ts';
import type { BranchHint, Callable, FunctionBody, ModuleWriter } from './module-writer.ts';
import { Op, SimdOp, type WasmType, scalarType, typeCodes } from './opcodes.ts';

/** Moves the accesses that have one of some bases, so that one expression serves several quads of an unrolled loop. */
export interface Skew {
  readonly bases: ReadonlySet<Value>;
  readonly bytes: number;
}

/** The instructions and locals of one function. */
export class InstructionWriter extends ByteWriter {
  private readonly localTypes: WasmType[] = [];
  private readonly spareLocals: Record<WasmType, number[]> = { i32: [], i64: [], f32: [], f64: [], v128: [] };
  /** Where locals that another function declared lie in this one. */
  readonly adoptedLocals: Map<LocalInput, number> = new Map();
  skew: Skew | undefined = undefined;
  private readonly hints: BranchHint[] = [];

  constructor(
    readonly module: ModuleWriter,
    private readonly parameterCount: number,
  ) {
    super();
  }

  takeLocal(type: WasmType): number {
    return this.spareLocals[type].pop() ?? this.parameterCount + this.localTypes.push(type) - 1;
  }

  returnLocal(index: number): void {
    this.spareLocals[this.localTypes[index - this.parameterCount]].push(index);
  }

  indexOf(local: LocalInput): number {
    return this.adoptedLocals.get(local) ?? local.index;
  }

  /** For the branch that comes next. */
  hint(isLikely: boolean): this {
    this.hints.push({ offset: this.bytes.length, isLikely });
    return this;
  }

  simd(opcode: number): this {
    return this.byte(Op.simd).unsigned(opcode);
  }

  /** What follows a load or a store: no promise of alignment, and the constant offset. */
  memoryOffset(offset: number, base?: Value): this {
    return this.byte(0).unsigned(base && this.skew?.bases.has(base) ? offset + this.skew.bytes : offset);
  }

  simdConstant(lanes: ArrayBufferView): this {
    return this.simd(SimdOp.constant).all(new Uint8Array(lanes.buffer));
  }

  /** Picks four dwords out of the eight in the top two operands. */
  shuffle(dwords: readonly number[]): this {
    this.simd(SimdOp.shuffle);
    for (const dword of dwords) this.bytes.push(4 * dword, 4 * dword + 1, 4 * dword + 2, 4 * dword + 3);
    return this;
  }

  /** The operands are on the stack. */
  call(callable: Callable, operands: readonly Value[], result: WasmType | undefined): this {
    const parameters = operands.map((operand) => scalarType(operand.type.carrier));
    const index = this.module.functionIndex(callable, { parameters, results: result ? [result] : [] });
    return this.byte(Op.call).unsigned(index);
  }

  body(): FunctionBody {
    const header = new ByteWriter().unsigned(this.localTypes.length);
    for (const type of this.localTypes) header.byte(1).byte(typeCodes[type]);
    const hints = this.hints.map(({ offset, isLikely }) => ({ offset: header.bytes.length + offset, isLikely }));
    return { bytes: header.bytes.concat(this.bytes, Op.end), hints };
  }
}
