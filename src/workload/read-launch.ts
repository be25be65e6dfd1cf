import type { SourceValue } from '../assembly/config/source.ts';
import { readParameter } from '../assembly/config/values.ts';
import { suggest } from '../base/suggest.ts';
import { parameter } from '../declaration/parameter.ts';
import type { Argument, TypedValue } from '../runtime/api.ts';
import { elementTypes } from '../runtime/memory/element-types.ts';
import { Fields } from './fields.ts';
import { parseScalar, readByteCount, readCount, readElement } from './numbers.ts';
import { placeOf } from './place.ts';
import { readValues } from './read-contents.ts';
import type { WorkloadArgument, WorkloadLaunch } from './workload.ts';

const VALUE_KEYS = [...elementTypes, 'lds', 'hex'] as const;

const KEYS = ['kernel', 'grid', 'workgroup', 'args', 'stream', 'gpu'] as const;
const RARE_KEYS = ['gpus', 'globalOffset', 'dynamicLds', 'stack', 'allowPartialWorkGroups'] as const;

function readCounts(source: SourceValue, min: number): number[] {
  const sizes = source.isList ? source.items() : [source];
  // YAML reads [4,096] as two numbers.
  const afterComma = sizes.slice(1).find((size) => /^0\d\d$/.test(size.text));
  afterComma?.fail(`the comma before ${afterComma.text} is ambiguous. Write numbers with no thousands separator`);
  return sizes.map((size) => readCount(size, { min }));
}

/** `auto` leaves it to the runtime, which goes by occupancy. */
function readExtent(fields: Fields<'grid' | 'workgroup'>, key: 'grid' | 'workgroup'): number[] | undefined {
  const source = fields.required(key, '[256]', (value) => value);
  return source.value === 'auto' ? undefined : readCounts(source, 1);
}

function readKeyedValue(argument: SourceValue): Argument {
  const { key, source } =
    new Fields(argument, VALUE_KEYS).oneOf(VALUE_KEYS) ?? argument.fail('expected a value, as in { f32: 2.5 }');
  if (key === 'lds') return { lds: readByteCount(source) };
  if (key === 'hex') return { hex: source.text };
  if (source.isList) return readValues(source, key).make(source.items().length);
  return { [key]: readElement(source, key) } as TypedValue;
}

function readArgument(source: SourceValue, bufferNames: ReadonlySet<string>): WorkloadArgument {
  if (source.isMap) return { value: readKeyedValue(source) };
  if (source.isList) source.fail('a vector needs its type, as in { f32: [1, 2, 3, 4] }');
  if (source.isBlank) source.fail('has no value. For a null pointer, write null');
  if (bufferNames.has(source.text)) return { bufferName: source.text };
  if (source.value === null) return { value: null };
  if (typeof source.value === 'boolean') return { value: { u8: Number(source.value) } };
  const value = parseScalar(source.text);
  if (typeof value !== 'string') return { value };
  if (/^[+-]?\.?\d/.test(source.text)) source.fail(value);
  const advice = bufferNames.size > 0 ? suggest(source.text, bufferNames) : 'Declare it under "buffers"';
  return source.fail(`no buffer named "${source.text}". ${advice}`);
}

export function readLaunch(source: SourceValue, bufferNames: ReadonlySet<string>): WorkloadLaunch {
  const fields = new Fields(source, [...KEYS, ...RARE_KEYS]);
  return {
    place: placeOf(source),
    kernel: fields.required('kernel', 'saxpy', (name) => name.text),
    options: {
      grid: readExtent(fields, 'grid'),
      workgroup: readExtent(fields, 'workgroup'),
      gpus: fields.optional('gpus', (gpus) =>
        gpus.value === 'all' ? 'all' : gpus.items().map((gpu) => readCount(gpu)),
      ),
      globalOffset: fields.optional('globalOffset', (offset) => readCounts(offset, 0)),
      dynamicLdsBytes: fields.optional('dynamicLds', readByteCount),
      stackBytes: fields.optional('stack', readByteCount),
      allowPartialWorkGroups: fields.optional('allowPartialWorkGroups', (flag) =>
        readParameter(parameter.flag(''), flag),
      ),
    },
    args: fields.optional('args', (list) => list.items().map((item) => readArgument(item, bufferNames))) ?? [],
    stream: fields.optional('stream', readCount) ?? 0,
    gpu: fields.optional('gpu', readCount) ?? 0,
  };
}
