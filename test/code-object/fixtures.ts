import { expect } from 'chai';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { deflateSync } from 'node:zlib';
import { InputError } from '../../src/base/errors.ts';
import { packagePath } from '../../src/base/package-root.ts';
import type { CodeObject } from '../../src/code-object/code-object.ts';

export const kernelPath = (name: string) => packagePath('test', 'kernels', name);
export const kernelBytes = (name: string) => readFileSync(kernelPath(`${name}.hsaco`));

const u32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);

/** A copy of a code object with other ELF flags, which name the processor and its features. */
export function withFlags(bytes: Buffer, flags: number) {
  const copy = Buffer.from(bytes);
  copy.writeUInt32LE(flags, 48);
  return copy;
}

/** An offload bundle of code objects by processor, after the empty entry for the host. */
export function bundleOf(codeObjects: Record<string, Buffer>) {
  const entries = Object.entries(codeObjects).map(([id, bytes]) => ({ id: `hipv4-amdgcn-amd-amdhsa--${id}`, bytes }));
  entries.unshift({ id: 'host-x86_64-unknown-linux', bytes: Buffer.alloc(0) });
  let offset = entries.reduce((sum, { id }) => sum + 24 + id.length, 32);
  const table = entries.flatMap(({ id, bytes }) => {
    offset += bytes.length;
    return [u64(offset - bytes.length), u64(bytes.length), u64(id.length), Buffer.from(id)];
  });
  const contents = entries.map(({ bytes }) => bytes);
  return Buffer.concat([Buffer.from('__CLANG_OFFLOAD_BUNDLE__'), u64(entries.length), ...table, ...contents]);
}

/** A zstd frame of stored blocks (RFC 8878). */
function zstdFrame(bytes: Buffer) {
  const parts = [u32(0xfd2fb528), Buffer.of(0xa0), u32(bytes.length)];
  for (let at = 0; at < bytes.length; at += 4096) {
    const block = Buffer.from(bytes.subarray(at, at + 4096));
    parts.push(u32((block.length << 3) | Number(at + 4096 >= bytes.length)).subarray(0, 3), block);
  }
  return Buffer.concat(parts);
}

export function compressedBundle(bundle: Buffer, version: number, method: 'zlib' | 'zstd') {
  const data = method === 'zlib' ? deflateSync(bundle) : zstdFrame(bundle);
  const sizes = {
    1: [u32(bundle.length)],
    2: [u32(24 + data.length), u32(bundle.length)],
    3: [u64(32 + data.length), u64(bundle.length)],
  }[version];
  const hash = createHash('md5').update(bundle).digest().subarray(0, 8);
  return Buffer.concat([Buffer.from('CCOB'), u32(version | (Number(method === 'zstd') << 16)), ...sizes, hash, data]);
}

export function imageOf(codeObject: CodeObject, baseAddress: number) {
  const image = Buffer.alloc(codeObject.imageBytes);
  codeObject.writeImage(image, baseAddress);
  const offsetOf = (symbol: string) => codeObject.symbols.find(({ name }) => name === symbol).offset;
  return { image, offsetOf };
}

/** The message of the InputError with which a promise rejects. */
export async function refusal(promise: Promise<unknown>) {
  const error = await promise.then(
    () => undefined,
    (reason) => reason,
  );
  expect(error).to.be.instanceOf(InputError);
  return error.message;
}
