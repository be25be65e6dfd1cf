import { type Value, constantNumber, f32, f64 } from '../../isa/builder/index.ts';
import type { Input } from './inputs.ts';
import type { InstructionWriter } from './instruction-writer.ts';
import { Op, SimdOp, extractOps, simdOps, splatOps } from './opcodes.ts';
import { unsignedStep, writeScalarOperation } from './scalar-operation.ts';

/** Puts operands on the stack. An operation that pushes one more than once says `keep`. */
export interface QuadSource {
  pushScalar(value: Value, keep?: boolean): void;
  pushQuad(value: Value, part: number, keep?: boolean): void;
}

const EVEN_DWORDS = [0, 2, 4, 6];
const ODD_DWORDS = [1, 3, 5, 7];
const SIGN_BITS_64 = Uint32Array.of(0, 2 ** 31, 0, 2 ** 31);

/** Computes one v128 of a varying value. */
export function writeQuadOperation(code: InstructionWriter, value: Value, part: number, source: QuadSource): void {
  const written =
    value.operator === 'input'
      ? writeInput(code, value, part, source)
      : value.operator === 'convert'
        ? writeConversion(code, value, part, source)
        : writeReshape(code, value, part, source) ||
          writeWideProduct(code, value, part, source) ||
          writeLanewise(code, value, part, source);
  if (!written) writeLaneByLane(code, value, part, source);
}

function writeInput(code: InstructionWriter, { detail, operands }: Value, part: number, source: QuadSource): boolean {
  const input = detail as Input;
  switch (input.source) {
    case 'broadcast':
      source.pushQuad(operands[0], part);
      return true;
    case 'quad-constant':
      code.simdConstant(Int32Array.from(input.dwords));
      return true;
    case 'quad-load':
    case 'broadcast-load':
      source.pushScalar(operands[0]);
      code.simd(input.source === 'quad-load' ? SimdOp.load : SimdOp.loadSplat).memoryOffset(input.offset, operands[0]);
      return true;
    case 'truncate':
      source.pushQuad(operands[0], 0);
      code.simd(SimdOp.relaxedSingleToInteger);
      return true;
    case 'byte-maximum':
      for (const operand of operands) source.pushQuad(operand, 0);
      code.simd(SimdOp.unsignedByteMaximum);
      return true;
    case 'gather':
      writeGather(code, input.offset, (lane) => source.pushScalar(operands[lane]));
      return true;
    case 'indexed-load':
      writeGather(code, 0, (lane) => {
        source.pushQuad(operands[0], 0, true);
        code.simd(extractOps.i32).byte(lane).byte(Op.extend);
      });
      return true;
    case 'shuffle':
      for (const operand of operands) source.pushQuad(operand, 0);
      code.shuffle(input.lanes);
      return true;
    default:
      return false;
  }
}

function writeGather(code: InstructionWriter, offset: number, pushAddress: (lane: number) => void): void {
  // `load_lane` takes its address below the vector that it fills.
  for (const lane of [3, 2, 1, 0]) pushAddress(lane);
  code.simd(SimdOp.loadFirstLane).memoryOffset(offset);
  for (const lane of [1, 2, 3]) code.simd(SimdOp.loadLane).memoryOffset(offset).byte(lane);
}

/** Leaves the two lanes of a 32-bit value that belong to `part` in the dwords that `dwords` names for them. */
function pushSpread(code: InstructionWriter, value: Value, part: number, dwords: number[], source: QuadSource): void {
  source.pushQuad(value, 0, true);
  source.pushQuad(value, 0, true);
  code.shuffle(dwords.map((lane) => lane + 2 * part));
}

function writeConversion(
  code: InstructionWriter,
  { type, operands }: Value,
  part: number,
  source: QuadSource,
): boolean {
  const [operand] = operands;
  const from = operand.type;
  const unsigned = Number(type.kind === 'unsigned' || from.kind === 'unsigned');
  if (type === f64 && from.bits === 32) {
    pushSpread(code, operand, part, [0, 1, 0, 1], source);
    code.simd(from === f32 ? SimdOp.promote : SimdOp.integerToDouble + unsigned);
  } else if (type === f32 && from === f64) {
    for (const half of [0, 1]) {
      source.pushQuad(operand, half);
      code.simd(SimdOp.demote);
    }
    code.shuffle([0, 1, 4, 5]);
  } else if (type.bits === 32 && from.bits === 32) {
    source.pushQuad(operand, 0);
    code.simd((type === f32 ? SimdOp.integerToSingle : SimdOp.singleToInteger) + unsigned);
  } else {
    return false;
  }
  return true;
}

function writeReshape(code: InstructionWriter, value: Value, part: number, source: QuadSource): boolean {
  const { operator, operands } = value;
  switch (operator) {
    case 'bitcast':
      source.pushQuad(operands[0], part);
      return true;
    case 'low':
    case 'high':
      for (const half of [0, 1]) source.pushQuad(operands[0], half);
      code.shuffle(operator === 'low' ? EVEN_DWORDS : ODD_DWORDS);
      return true;
    case 'join':
      for (const operand of operands) source.pushQuad(operand, 0, true);
      code.shuffle([0, 4, 1, 5].map((lane) => lane + 2 * part));
      return true;
    case 'select':
      source.pushQuad(operands[1], part);
      source.pushQuad(operands[2], part);
      if (value.type.bits === 64) pushSpread(code, operands[0], part, [0, 0, 1, 1], source);
      else source.pushQuad(operands[0], 0);
      code.simd(SimdOp.bitSelect);
      return true;
    default:
      return false;
  }
}

/** The dword that a 64-bit value was extended from, if it was, and whether by its sign. */
function extension(value: Value): { dword: Value; signed: boolean } | undefined {
  const uncast = (cast: Value): Value => (cast.operator === 'bitcast' ? cast.operands[0] : cast);
  const joined = uncast(value);
  if (joined.operator !== 'join') return undefined;
  const [dword, top] = joined.operands.map(uncast);
  if (constantNumber(top) === 0) return { dword, signed: false };
  const isSign = top.operator === 'shr' && top.type.kind === 'signed' && constantNumber(top.operands[1]) === 31;
  return isSign && uncast(top.operands[0]) === dword ? { dword, signed: true } : undefined;
}

/** Hosts multiply 32 by 32 bits in one instruction, but have none for 64 by 64. */
function writeWideProduct(code: InstructionWriter, value: Value, part: number, source: QuadSource): boolean {
  if (value.operator !== 'mul' || value.type.carrier !== 'i64') return false;
  const [a, b] = value.operands.map(extension);
  if (!a || !b || a.signed !== b.signed) return false;
  source.pushQuad(a.dword, 0, true);
  source.pushQuad(b.dword, 0, true);
  code.simd((a.signed ? SimdOp.wideProductSigned : SimdOp.wideProductUnsigned) + part);
  return true;
}

function writeLanewise(code: InstructionWriter, value: Value, part: number, source: QuadSource): boolean {
  const { operator, operands, type } = value;
  const operandType = operands[0].type;
  const opcode = simdOps[operandType.carrier][operator];
  if (opcode === undefined) return false;
  if (operator === 'shl' || operator === 'shr') {
    if (operands[1].varying) return false;
    source.pushQuad(operands[0], part);
    source.pushScalar(operands[1], true);
  } else if (type.kind === 'bool' && operandType.bits === 64) {
    for (const half of [0, 1]) {
      for (const operand of operands) {
        source.pushQuad(operand, half);
        // Flipping the sign bits turns an unsigned order into a signed one.
        if (unsignedStep(value)) code.simdConstant(SIGN_BITS_64).simd(SimdOp.xor);
      }
      code.simd(opcode);
    }
    code.shuffle(EVEN_DWORDS);
    return true;
  } else {
    for (const operand of operands) source.pushQuad(operand, part);
  }
  code.simd(opcode + unsignedStep(value));
  return true;
}

function writeLaneByLane(code: InstructionWriter, value: Value, part: number, source: QuadSource): void {
  const { carrier, bits } = value.type;
  const lanes = bits === 64 ? [2 * part, 2 * part + 1] : [0, 1, 2, 3];
  for (const [position, lane] of lanes.entries()) {
    writeScalarOperation(code, value, (operand) => {
      if (!operand.varying) return source.pushScalar(operand, true);
      const wide = operand.type.bits === 64;
      source.pushQuad(operand, wide ? lane >> 1 : 0, true);
      code.simd(extractOps[operand.type.carrier]).byte(wide ? lane & 1 : lane);
      if (operand.type.kind === 'bool') code.all([Op.i32Const, 1, Op.i32And]);
    });
    if (carrier === 'bool') code.all([Op.i32Const, 0x7f, Op.i32Mul]);
    if (position === 0) code.simd(splatOps[carrier]);
    else code.simd(extractOps[carrier] + 1).byte(position);
  }
}
