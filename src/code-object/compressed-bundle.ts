import { InputError } from '../base/errors.ts';
import { Binary, damaged } from './binary.ts';
import { expandZstd } from './zstd.ts';

export const COMPRESSED_BUNDLE_MAGIC = 'CCOB';
const MAX_BUNDLE_BYTES = 2 ** 31;
const UNBUNDLE = 'Extract the code object with "clang-offload-bundler --unbundle --type=o", and load that.';

interface Expansion {
  readonly bytes: Uint8Array;
  readonly consumedBytes: number;
}

function expandZlib(data: Binary, sizeBytes: number): Expansion {
  const { inflateSync } = process.getBuiltinModule('node:zlib');
  // Node's types do not know that `info` changes the result.
  const result: unknown = inflateSync(data.bytes, { maxOutputLength: sizeBytes, info: true });
  const { buffer, engine } = result as { buffer: Buffer; engine: { bytesWritten: number } };
  return { bytes: buffer, consumedBytes: engine.bytesWritten };
}

/** By the number of the method. */
const EXPANDERS = [expandZlib, expandZstd];

/** Clang's "Offload Bundler" page, "Compression and Decompression". Also returns how much of `data` it took. */
export async function expandBundle(data: Binary): Promise<{ bundle: Binary; consumedBytes: number }> {
  const { origin } = data;
  const [version, method] = [data.u16(4), data.u16(6)];
  const expand = EXPANDERS.at(method);
  if (version < 1 || version > 3 || !expand) {
    throw new InputError(
      `${origin}: a compressed bundle has version ${version} and method ${method}, and only versions 1 to 3 ` +
        `with zlib or zstd are supported. ${UNBUNDLE}`,
    );
  }
  // Version 2 adds the compressed size before the expanded one, and version 3 widens both.
  const sizeBytes = version === 3 ? data.u64(16) : data.u32(4 + 4 * version);
  const hash = data.part([12, 16, 24][version - 1], 8, "a compressed bundle's hash");
  const headerBytes = [20, 24, 32][version - 1];
  if (sizeBytes > MAX_BUNDLE_BYTES) {
    throw new InputError(`${origin}: a bundle expands to ${sizeBytes} bytes, and the limit is 2 GiB. ${UNBUNDLE}`);
  }
  let expansion: Expansion;
  try {
    expansion = await expand(data.rest(headerBytes, 'the compressed data'), sizeBytes);
  } catch (error) {
    throw error instanceof InputError ? error : damaged(origin, `a bundle cannot be decompressed (${String(error)})`);
  }
  const md5 = process.getBuiltinModule('node:crypto').createHash('md5').update(expansion.bytes).digest();
  if (!md5.subarray(0, 8).equals(hash.bytes)) throw damaged(origin, 'a decompressed bundle does not match its hash');
  const bundle = new Binary(expansion.bytes, origin, 'the decompressed bundle');
  return { bundle, consumedBytes: headerBytes + expansion.consumedBytes };
}
