import { type Term, Value, type ValueType, constant } from '../../isa/builder/index.ts';
import { ExpressionWriter } from './expression-writer.ts';
import { hostFusesMultiplyAdd } from './fused-multiply-add.ts';
import { type LocalInput, type Place, isLocal, local } from './inputs.ts';
import { InstructionWriter, type Skew } from './instruction-writer.ts';
import type { Callable, ModuleWriter, Signature } from './module-writer.ts';
import { ExtendedOp, Op, SimdOp, scalarType, storeOps } from './opcodes.ts';

/** A place that a jump can reach: the end of a block, or the start of a loop. */
export type Label = symbol;

function signatureOf(parameters: readonly ValueType[], result?: ValueType): Signature {
  const wasmTypes = (types: readonly ValueType[]): Signature['results'] =>
    types.map((type) => scalarType(type.carrier));
  return { parameters: wasmTypes(parameters), results: wasmTypes(result ? [result] : []) };
}

/** Writes a function as statements over the builder's values. An expression is evaluated anew by each statement. */
export class FunctionWriter {
  readonly parameters: readonly Value[];
  /** For profilers. */
  name: string | undefined = undefined;
  private readonly code: InstructionWriter;
  private readonly labels: Label[] = [];

  constructor(
    private readonly module: ModuleWriter,
    parameterTypes: readonly ValueType[],
    private readonly hostFuses: boolean = module.memory !== undefined && hostFusesMultiplyAdd(module.memory),
  ) {
    this.parameters = parameterTypes.map((type, index) => local(type, index, false));
    this.code = new InstructionWriter(module, parameterTypes.length);
  }

  /** Adds the function to its module. */
  finish(result?: Value): void {
    if (result) this.push([result]);
    const parameterTypes = this.parameters.map((parameter) => parameter.type);
    this.module.addFunction(signatureOf(parameterTypes, result?.type), this.code.body(), this.name);
  }

  /** A local for `assign`. A varying one is at most 32 bits wide. */
  declare(type: ValueType, varying: boolean = false): Value {
    return local(type, this.code.takeLocal(varying ? 'v128' : scalarType(type.carrier)), varying);
  }

  /** Lets values that were made for another function be used here. Its scalar local starts as 0. */
  adopt({ type, detail }: Value): void {
    this.code.adoptedLocals.set(detail as LocalInput, this.code.takeLocal(scalarType(type.carrier)));
  }

  assign(variable: Value, value: Term): void {
    this.assignAll([variable], [value instanceof Value ? value : constant(variable.type, value)], true);
  }

  /** Evaluates a value now, into a new local. */
  keep(value: Value): Value {
    return this.keepAll([value], true)[0];
  }

  /** Like `keep`, but a constant stays one, so that what is built from it can still fold. */
  pin(value: Value): Value {
    return isLocal(value) || value.operator === 'constant' ? value : this.keep(value);
  }

  /** Evaluates values together, so that they share work. Unless `exact`, their guards take the plain form. */
  keepAll(values: readonly Value[], exact: boolean): Value[] {
    const variables = values.map((value) => this.declare(value.type, value.varying));
    this.assignAll(variables, values, exact);
    return variables;
  }

  /** Lets later statements reuse the locals. */
  discard(variables: readonly Value[]): void {
    for (const variable of variables) this.code.returnLocal(this.indexOf(variable));
  }

  /** Stores an integer: all of it, or its low `sizeBytes`. */
  store({ base, offset }: Place, value: Value, sizeBytes: number = value.type.bits / 8): void {
    this.push([base, value]).byte(storeOps[sizeBytes]).memoryOffset(offset, base);
  }

  storeQuad({ base, offset }: Place, value: Value): void {
    const expressions = this.expressions([base, value], true);
    expressions.pushScalar(base);
    expressions.pushQuad(value, 0);
    expressions.finish();
    this.code.simd(SimdOp.store).memoryOffset(offset, base);
  }

  copyBytes(destination: Value, source: Value, sizeBytes: Value): void {
    this.push([destination, source, sizeBytes]).all([Op.extended, ExtendedOp.memoryCopy, 0, 0]);
  }

  fillBytes(destination: Value, byte: Value, sizeBytes: Value): void {
    this.push([destination, byte, sizeBytes]).all([Op.extended, ExtendedOp.memoryFill, 0]);
  }

  call(callable: Callable, operands: readonly Value[]): void {
    this.push(operands).call(callable, operands, undefined);
  }

  callFor(result: ValueType, callable: Callable, operands: readonly Value[]): Value {
    this.push(operands).call(callable, operands, scalarType(result.carrier));
    return this.popInto(result);
  }

  callThroughTable(result: ValueType, index: Value, operands: readonly Value[]): Value {
    const types = operands.map((operand) => operand.type);
    const type = this.module.typeIndex(signatureOf(types, result));
    this.module.importTable();
    this.push([...operands, index])
      .byte(Op.callIndirect)
      .unsigned(type)
      .byte(0);
    return this.popInto(result);
  }

  when(condition: Value, body: () => void, otherwise?: () => void): void {
    this.push([condition]);
    this.choose(body, otherwise);
  }

  /** Like `when`, for a condition that seldom holds. */
  seldom(condition: Value, body: () => void): void {
    this.push([condition]).hint(false);
    this.choose(body);
  }

  /** Like `when`, for a condition that seldom fails. */
  usually(condition: Value, body: () => void, otherwise?: () => void): void {
    this.push([condition]).hint(true);
    this.choose(body, otherwise);
  }

  block(body: (end: Label) => void): void {
    this.nest(Op.block, body);
  }

  /** Only a jump to `start` makes it repeat. */
  loop(body: (start: Label) => void): void {
    this.nest(Op.loop, body);
  }

  /** Runs `body` once, and again for as long as the condition that it returns holds. */
  repeat(body: () => Value): void {
    this.nest(Op.loop, (start) => this.jump(start, body()));
  }

  jump(label: Label, condition?: Value): void {
    if (condition) this.push([condition]);
    this.code.byte(condition ? Op.branchIf : Op.branch).unsigned(this.depthOf(label));
  }

  seldomJump(label: Label, condition: Value): void {
    this.push([condition]).hint(false).byte(Op.branchIf).unsigned(this.depthOf(label));
  }

  /** Jumps at the first of `conditions` that fails, as few do. If none does, evaluates `values`, which share work with them. */
  keepOrJump(label: Label, conditions: readonly Value[], values: readonly Value[]): Value[] {
    const expressions = this.expressions([...conditions, ...values], true);
    for (const condition of conditions) {
      expressions.pushScalar(condition);
      this.code.byte(Op.i32IsZero).hint(false).byte(Op.branchIf).unsigned(this.depthOf(label));
    }
    const variables = values.map((value) => (expressions.pushScalar(value), this.popInto(value.type)));
    expressions.finish();
    return variables;
  }

  /** The statements of `body` reach memory under a skew. */
  skewed<Result>(skew: Skew, body: () => Result): Result {
    this.code.skew = skew;
    const result = body();
    this.code.skew = undefined;
    return result;
  }

  private depthOf(label: Label): number {
    return this.labels.length - 1 - this.labels.indexOf(label);
  }

  private choose(body: () => void, otherwise?: () => void): void {
    this.nest(Op.if, () => {
      body();
      if (!otherwise) return;
      this.code.byte(Op.else);
      otherwise();
    });
  }

  private nest(opcode: number, body: (label: Label) => void): void {
    const label = Symbol();
    this.code.byte(opcode).byte(Op.noResult);
    this.labels.push(label);
    body(label);
    this.labels.pop();
    this.code.byte(Op.end);
  }

  private expressions(roots: readonly Value[], exact: boolean): ExpressionWriter {
    return new ExpressionWriter(this.code, roots, { exact, hostFuses: this.hostFuses });
  }

  private push(values: readonly Value[]): InstructionWriter {
    const expressions = this.expressions(values, true);
    for (const value of values) expressions.pushScalar(value);
    expressions.finish();
    return this.code;
  }

  private popInto(type: ValueType): Value {
    const variable = this.declare(type);
    this.code.byte(Op.localSet).unsigned(this.indexOf(variable));
    return variable;
  }

  private assignAll(variables: readonly Value[], values: readonly Value[], exact: boolean): void {
    const expressions = this.expressions(values, exact);
    for (const [index, variable] of variables.entries()) {
      if (variable.varying) expressions.pushQuad(values[index], 0);
      else expressions.pushScalar(values[index]);
      this.code.byte(Op.localSet).unsigned(this.indexOf(variable));
    }
    expressions.finish();
  }

  private indexOf(variable: Value): number {
    return this.code.indexOf(variable.detail as LocalInput);
  }
}
