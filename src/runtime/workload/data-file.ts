import { extname } from 'node:path';
import { InputError } from '../../engine/errors.ts';
import { readRegularFile } from '../../input-file.ts';
import { writeAtomically } from '../../output-file.ts';
import { bytesOf, type ElementType, type TypedArray } from '../element-types.ts';
import { formatNpy, isNpy, parseNpy } from './npy.ts';
import { atPlace } from './place.ts';

/** Read as raw bytes, these would give nonsense and no error. */
const UNREADABLE_EXTENSIONS = ['.csv', '.tsv', '.json', '.npz'];

export interface DataFile {
  /** Little-endian. */
  readonly bytes: Uint8Array;
  /** Raw files have none. */
  readonly type?: ElementType;
}

function hasNpyName(file: string): boolean {
  return extname(file).toLowerCase() === '.npy';
}

export function checkDataFileName(file: string): void {
  const extension = extname(file).toLowerCase();
  if (!UNREADABLE_EXTENSIONS.includes(extension)) return;
  throw new InputError(`${file}: a buffer's file cannot be ${extension}. Use .npy, or raw little-endian data as .bin.`);
}

function readBytes(file: string): Buffer {
  try {
    return readRegularFile(file);
  } catch (cause) {
    throw new InputError(`cannot read it (${(cause as Error).message}). Paths are relative to the workload file.`);
  }
}

export function readDataFile(file: string): DataFile {
  checkDataFileName(file);
  return atPlace(`${file}:`, () => {
    const bytes = readBytes(file);
    return hasNpyName(file) || isNpy(bytes) ? parseNpy(bytes) : { bytes };
  });
}

export function writeDataFile(file: string, type: ElementType, data: TypedArray): Promise<void> {
  const bytes = bytesOf(data);
  return writeAtomically(file, 'the buffer', hasNpyName(file) ? formatNpy({ type, bytes }) : bytes);
}
