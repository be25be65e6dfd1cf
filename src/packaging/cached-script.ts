/// <reference lib="es2024.arraybuffer" />
import { createRequire } from 'node:module';
import type { Script } from 'node:vm';

// An `import` of one of Node's modules would also load all that it offers on demand.
const { closeSync, fstatSync, openSync, readSync } = process.getBuiltinModule('node:fs');
const { crc32 } = process.getBuiltinModule('node:zlib');
const vm = process.getBuiltinModule('node:vm');

/** What the bundle's one function takes. A script has neither `import.meta` nor `import()`. */
export const SCRIPT_PARAMETERS = 'module, require, __filename, importMeta, importModule';

/** Only the Node that wrote a code cache can read it. Under any other, the script is compiled as usual. */
export const codeCacheOf = (file: string): string => `${file}.${process.version}-${process.arch}.cache`;

const CHECKSUM_BYTES = 4;

/** V8 does not check the contents of a cache, and crashes on a damaged one. */
export function withChecksum(cache: Buffer): Buffer {
  const sealed = Buffer.concat([cache, Buffer.alloc(CHECKSUM_BYTES)]);
  sealed.writeUInt32LE(crc32(cache), cache.length);
  return sealed;
}

/** Far more than a script or its cache takes. */
const MOST_FILE_BYTES = 2 ** 28;

/** The bytes take memory only until `release`. Those of a plain buffer would until the next full collection. */
function readReleasable(file: string): Buffer {
  const descriptor = openSync(file, 'r');
  try {
    const { size } = fstatSync(descriptor);
    const bytes = Buffer.from(new ArrayBuffer(size, { maxByteLength: MOST_FILE_BYTES }), 0, size);
    for (let done = 0; done < size;) {
      const count = readSync(descriptor, bytes, done, size - done, done);
      if (count === 0) throw new Error(`${file} has become shorter`);
      done += count;
    }
    return bytes;
  } finally {
    closeSync(descriptor);
  }
}

const release = ({ buffer }: Buffer): void => (buffer as ArrayBuffer).resize(0);

/** Undefined if it is missing, unreadable or damaged. */
export function readCodeCache(file: string): Buffer | undefined {
  try {
    const sealed = readReleasable(file);
    const cache = sealed.subarray(0, -CHECKSUM_BYTES);
    return crc32(cache) === sealed.readUInt32LE(cache.length) ? cache : undefined;
  } catch {
    return undefined;
  }
}

/** Uses up the cache, which must come from `readCodeCache`. */
export function compileScript(file: string, cachedData?: Buffer): Script {
  // The code cache keeps this name. Even a piece cut from `file` would bring the whole path of the build with it.
  const filename = 'gcnsim/dist/cli-*.js';
  const bytes = readReleasable(file);
  const source = bytes.toString('latin1');
  release(bytes);
  const script = new vm.Script(source, { filename, cachedData });
  if (cachedData) release(cachedData);
  return script;
}

/** Runs the command line to its end, as if it were the module that `meta` describes. */
export async function runScript(script: Script, meta: ImportMeta): Promise<void> {
  const module = { exports: { finished: undefined as Promise<void> | undefined } };
  const start = script.runInThisContext() as (...parameters: unknown[]) => void;
  start(module, createRequire(meta.url), meta.filename, meta, (name: string) => import(name));
  await module.exports.finished;
}
