import type { SourceValue } from '../assembly/config/source.ts';
import { Random } from '../engine/random.ts';
import { elementBytes, type ElementType } from '../runtime/memory/element-types.ts';
import { readDataFile, type DataFormat } from './data-file.ts';
import { defaultRange, elementsFromBytes, filledElements, generateElements, randomElements } from './elements.ts';
import { Fields, readPath } from './fields.ts';
import { readCount, readElement } from './numbers.ts';
import { atSource } from './place.ts';
import type { Contents } from './workload.ts';

const DEFAULT_SEED = 0;

/** What a buffer starts with, or must end with. */
export interface DeclaredContents {
  readonly source: SourceValue;
  readonly type: ElementType;
  /** A file and a list have a length of their own. */
  readonly length?: number;
  readonly file?: string;
  readonly isText?: boolean;
  readonly make: Contents;
}

/** `declaredType` may be left to a .npy file. */
export function readFileContents(
  source: SourceValue,
  folder: string,
  declaredType: ElementType | undefined,
  format?: DataFormat,
): DeclaredContents {
  const file = readPath(source, folder);
  const { bytes, type = declaredType, isText } = atSource(source, () => readDataFile(file, declaredType, format));
  if (!type) source.fail(`${file} is raw data or text, so the buffer needs a type, as in type: f32`);
  if (declaredType && type !== declaredType) {
    source.fail(`${file} holds ${type}, and the buffer is ${declaredType}. Change the type, or convert it with astype`);
  }
  const length = bytes.length / elementBytes(type);
  if (!Number.isInteger(length)) {
    source.fail(`${file} has ${bytes.length} bytes, which is not a whole number of ${type} elements. Check the type`);
  }
  return { source, type, length, file, isText, make: () => elementsFromBytes(type, bytes) };
}

function flatten(source: SourceValue): SourceValue[] {
  return source.items().flatMap((item) => (item.isList ? flatten(item) : item));
}

/** Nested lists are the rows of a matrix. */
export function readValues(source: SourceValue, type: ElementType): DeclaredContents {
  const items = flatten(source);
  const data = generateElements(type, items.length, (index) => readElement(items[index], type));
  return { source, type, length: data.length, make: () => data };
}

export function readFill(source: SourceValue, type: ElementType): DeclaredContents {
  const value = readElement(source, type);
  return { source, type, make: (length) => filledElements(type, length, value) };
}

interface RandomSettings {
  readonly seed?: SourceValue;
  readonly min?: SourceValue;
  readonly max?: SourceValue;
}

function readRandomSettings(source: SourceValue): RandomSettings {
  if (source.isMap) {
    const fields = new Fields(source, ['seed', 'min', 'max']);
    const [seed, min, max] = (['seed', 'min', 'max'] as const).map((key) => fields.optional(key, (value) => value));
    return { seed, min, max };
  }
  if (source.value === true) return {};
  if (typeof source.value === 'number') return { seed: source };
  if (source.isList && source.items().length === 2) return { min: source.items()[0], max: source.items()[1] };
  return source.fail('expected true, a seed, [MIN, MAX], or keys as in { seed: 1, min: -1, max: 1 }');
}

/** Buffers with the same seed still differ, since the generator also depends on `name`. */
export function readRandom(source: SourceValue, type: ElementType, name: string): DeclaredContents {
  const settings = readRandomSettings(source);
  const seed = settings.seed ? readCount(settings.seed) : DEFAULT_SEED;
  const [defaultMin, defaultMax] = defaultRange(type);
  const max = settings.max ? readElement(settings.max, type) : defaultMax;
  const impliedMin = settings.max && max >= 0 ? 0 : defaultMin;
  const min = settings.min ? readElement(settings.min, type) : impliedMin;
  if (!Number.isFinite(Number(min)) || !Number.isFinite(Number(max)) || min > max) {
    source.fail(`there is nothing to draw from ${min} to ${max}. Give a finite min and max, the smaller first`);
  }
  return { source, type, make: (length) => randomElements(type, length, min, max, new Random(seed, name)) };
}
