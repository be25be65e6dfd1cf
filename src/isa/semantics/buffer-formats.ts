// The data and number formats of buffers (GCN3 manual, sections 8.1.4 and 8.1.7).
import { f16round, getFloat16, setFloat16 } from '@petamoriken/float16';

/** By DATA_FORMAT, the bits of each component from the lowest. The manual names packed formats from the highest. */
// prettier-ignore
const componentBits: readonly (readonly number[])[] = [
  [], [8], [16], [8, 8], [32], [16, 16], [11, 11, 10], [10, 11, 11], [2, 10, 10, 10], [10, 10, 10, 2],
  [8, 8, 8, 8], [32, 32], [16, 16, 16, 16], [32, 32, 32], [32, 32, 32, 32], [],
];

const NumberFormat = { unorm: 0, snorm: 1, uscaled: 2, sscaled: 3, uint: 4, sint: 5, reserved: 6, float: 7 } as const;
const SELECT_ONE = 1;
const SELECT_RED = 4;

/** DST_SEL for a typed instruction, which has no such field: X000, XY00, XYZ0 or XYZW. */
export const identitySelects = (dataFormat: number): number => 0o7654 % 8 ** componentBits[dataFormat].length;

export const elementBytesOf = (dataFormat: number): number =>
  componentBits[dataFormat].reduce((total, bits) => total + bits, 0) / 8;

const scratch = new DataView(new ArrayBuffer(4));

function floatOfBits(bits: number, width: number): number {
  // The 10- and 11-bit floats are f16s with no sign and a shorter fraction.
  scratch.setUint32(0, width < 16 ? bits << (15 - width) : bits, true);
  return width === 32 ? scratch.getFloat32(0, true) : getFloat16(scratch, 0, true);
}

function bitsOfFloat(value: number, width: number): number {
  scratch.setUint32(0, 0);
  if (width === 32) scratch.setFloat32(0, value, true);
  else setFloat16(scratch, 0, f16round(width < 16 ? Math.max(value, 0) : value), true);
  return width < 16 ? (scratch.getUint32(0, true) & 0x7fff) >> (15 - width) : scratch.getUint32(0, true);
}

function roundHalfEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

/** Converts between one element in memory and its components in registers, which are 16 or 32 bits wide. */
export class BufferFormat {
  readonly elementBytes: number;
  private readonly widths: readonly number[];
  private readonly signed: boolean;
  private readonly integer: boolean;

  constructor(
    private readonly dataFormat: number,
    private readonly numberFormat: number,
    private readonly selects: number,
    private readonly registerBits: 16 | 32,
  ) {
    this.elementBytes = elementBytesOf(dataFormat);
    this.widths = componentBits[dataFormat];
    this.signed = numberFormat % 2 === 1;
    this.integer = numberFormat === NumberFormat.uint || numberFormat === NumberFormat.sint;
  }

  /** Why the two formats make no sense together, if they do not. An invalid data format stands for an unbound buffer. */
  get flaw(): string | undefined {
    const { dataFormat, numberFormat, widths } = this;
    const floats = widths.every((width) => width >= 10) && widths.length > 0;
    const valid = numberFormat === NumberFormat.float ? floats : numberFormat !== NumberFormat.reserved;
    return valid || widths.length === 0 ? undefined : `data format ${dataFormat} has no number format ${numberFormat}`;
  }

  /** Some component of the format is not selected into its own place. The manuals do not say what a store then does. */
  get reorders(): boolean {
    return this.selects % 8 ** this.widths.length !== identitySelects(this.dataFormat);
  }

  /** The four register values of an element, or of an access that is out of range. */
  unpack(element: Uint8Array | undefined): number[] {
    if (this.widths.length === 0) return [0, 0, 0, 0];
    const one = this.integer ? 1 : bitsOfFloat(1, this.registerBits);
    let rest = element?.reduceRight((bits, byte) => (bits << 8n) | BigInt(byte), 0n) ?? 0n;
    const components = [0, 0, 0, element ? one : 0];
    for (const [index, width] of this.widths.entries()) {
      components[index] = this.widen(Number(BigInt.asUintN(width, rest)), width);
      rest >>= BigInt(width);
    }
    return [0, 1, 2, 3].map((index) => {
      const select = (this.selects >> (3 * index)) & 7;
      return select >= SELECT_RED ? components[select - SELECT_RED] : select === SELECT_ONE ? one : 0;
    });
  }

  /** Components that the instruction does not give are stored as 0. */
  pack(registers: readonly number[], element: Uint8Array): void {
    let bits = this.widths.reduceRight(
      (higher, width, index) =>
        (higher << BigInt(width)) | BigInt.asUintN(width, BigInt(this.narrow(registers.at(index) ?? 0, width))),
      0n,
    );
    for (let index = 0; index < element.length; index++, bits >>= 8n) element[index] = Number(bits & 0xffn);
  }

  private widen(bits: number, width: number): number {
    const { numberFormat, registerBits } = this;
    if (numberFormat === NumberFormat.float) {
      return width === registerBits ? bits : bitsOfFloat(floatOfBits(bits, width), registerBits);
    }
    const value = this.signed ? (bits << (32 - width)) >> (32 - width) : bits;
    if (this.integer) return registerBits === 16 ? value & 0xffff : value;
    const normalized = numberFormat <= NumberFormat.snorm;
    return bitsOfFloat(normalized ? Math.max(value / this.largest(width), -1) : value, registerBits);
  }

  private narrow(register: number, width: number): number {
    const { numberFormat, registerBits, signed } = this;
    if (numberFormat === NumberFormat.float) {
      return width === registerBits ? register : bitsOfFloat(floatOfBits(register, registerBits), width);
    }
    const largest = this.largest(width);
    const limited = (value: number, least: number): number => Math.min(Math.max(value, signed ? least : 0), largest);
    const unused = 32 - registerBits;
    if (this.integer) return limited(signed ? (register << unused) >> unused : register >>> 0, -largest - 1);
    const value = floatOfBits(register, registerBits) || 0;
    if (numberFormat <= NumberFormat.snorm) return roundHalfEven(limited(value * largest, -largest));
    return Math.trunc(limited(value, -largest - 1));
  }

  private largest(width: number): number {
    return 2 ** (this.signed ? width - 1 : width) - 1;
  }
}
