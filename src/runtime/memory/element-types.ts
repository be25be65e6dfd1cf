import { getFloat16, setFloat16 } from '@petamoriken/float16';
import { InputError } from '../../base/errors.ts';

interface ElementArrays {
  i8: Int8Array;
  u8: Uint8Array;
  i16: Int16Array;
  u16: Uint16Array;
  i32: Int32Array;
  u32: Uint32Array;
  i64: BigInt64Array;
  u64: BigUint64Array;
  /** The bits of each value, since Node 20 has no Float16Array. */
  f16: Uint16Array;
  f32: Float32Array;
  f64: Float64Array;
}

/** The name of a buffer's type of element, such as `'f32'`. */
export type ElementType = keyof ElementArrays;
/** The typed array that holds elements of a type, such as `Float32Array` for `'f32'`. */
export type ElementArray<Type extends ElementType> = ElementArrays[Type];
/** Any typed array that a buffer can be copied to or from. */
export type TypedArray = ElementArrays[ElementType];
export type ElementTypeOf<Data extends TypedArray> = {
  [Type in Exclude<ElementType, 'f16'>]: Data extends ElementArrays[Type] ? Type : never;
}[Exclude<ElementType, 'f16'>];

const arrayClasses = {
  i8: Int8Array,
  u8: Uint8Array,
  i16: Int16Array,
  u16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
  i64: BigInt64Array,
  u64: BigUint64Array,
  f16: Uint16Array,
  f32: Float32Array,
  f64: Float64Array,
} as const;

export const elementTypes = Object.keys(arrayClasses) as readonly ElementType[];

export function isElementType(name: unknown): name is ElementType {
  return typeof name === 'string' && Object.hasOwn(arrayClasses, name);
}

export function elementBytes(type: ElementType): number {
  return arrayClasses[type].BYTES_PER_ELEMENT;
}

export function createElementArray<Type extends ElementType>(type: Type, length: number): ElementArray<Type> {
  return new arrayClasses[type](length) as ElementArray<Type>;
}

/** `bytes` must be aligned for the type. */
export function viewAsElements<Type extends ElementType>(type: Type, bytes: Uint8Array): ElementArray<Type> {
  const length = bytes.length / elementBytes(type);
  return new arrayClasses[type](bytes.buffer as ArrayBuffer, bytes.byteOffset, length) as ElementArray<Type>;
}

export function isElementArray<Type extends ElementType>(type: Type, data: unknown): data is ElementArray<Type> {
  return data instanceof arrayClasses[type];
}

/** Undefined for anything but a typed array. */
export function elementTypeOf(data: unknown): ElementType | undefined {
  return elementTypes.find((type) => isElementArray(type, data));
}

export function bytesOf(data: TypedArray): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

/** Stores one little-endian value. A float is rounded to the nearest; any other loss is an InputError. */
export function writeElement(view: DataView, offset: number, type: ElementType, value: number | bigint): void {
  if (typeof value !== 'number' && typeof value !== 'bigint') {
    throw new InputError(`a value of type ${type} must be a number or a bigint.`);
  }
  if (type[0] === 'f') writeFloat(view, offset, type, Number(value));
  else writeInteger(view, offset, type, value);
}

function writeFloat(view: DataView, offset: number, type: ElementType, value: number): void {
  let stored = value;
  if (type === 'f64') {
    view.setFloat64(offset, value, true);
  } else if (type === 'f32') {
    view.setFloat32(offset, value, true);
    stored = Math.fround(value);
  } else {
    setFloat16(view, offset, value, true);
    stored = getFloat16(view, offset, true);
  }
  if (Number.isFinite(value) && !Number.isFinite(stored)) throw new InputError(`${value} is too large for ${type}.`);
}

function writeInteger(view: DataView, offset: number, type: ElementType, value: number | bigint): void {
  if (typeof value === 'number' && !Number.isInteger(value)) {
    throw new InputError(`${value} is not a whole number, as ${type} needs.`);
  }
  const sizeBytes = elementBytes(type);
  const lowest = type[0] === 'i' ? -(2 ** (8 * sizeBytes - 1)) : 0;
  const limit = lowest + 2 ** (8 * sizeBytes);
  if (value < lowest || value >= limit) {
    throw new InputError(`${value} does not fit in ${type}, which holds ${BigInt(lowest)} to ${BigInt(limit) - 1n}.`);
  }
  if (typeof value === 'number' && !Number.isSafeInteger(value)) {
    throw new InputError(`${value} is past 2^53, where a number loses digits. Give it as a bigint.`);
  }
  if (sizeBytes === 8) view.setBigUint64(offset, BigInt(value), true);
  else if (sizeBytes === 4) view.setUint32(offset, Number(value), true);
  else if (sizeBytes === 2) view.setUint16(offset, Number(value), true);
  else view.setUint8(offset, Number(value));
}
