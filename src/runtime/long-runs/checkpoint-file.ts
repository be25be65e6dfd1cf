import protobuf from 'protobufjs';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { InputError } from '../../base/errors.ts';
import { readRegularFile } from '../../base/input-file.ts';
import { writeAtomicallySync } from '../../base/output-file.ts';
import { packagePath } from '../../base/package-root.ts';
import { encodeCheckpoint, type CheckpointState, type Region } from './checkpoint-encoding.ts';

const FORMAT_VERSION = 1;
/** Of memory that is not zero. */
export const MAX_CHECKPOINT_BYTES = 2 ** 30;
const MAX_FILE_BYTES = 1.5 * MAX_CHECKPOINT_BYTES;

interface Envelope {
  readonly formatVersion: number;
  readonly state: Uint8Array;
  readonly sha256: Uint8Array;
}

const { root } = protobuf.parse(readFileSync(packagePath('proto', 'checkpoint.proto'), 'utf8'));
const envelopeType = root.lookupType('Checkpoint');
const stateType = root.lookupType('State');

function sha256(bytes: Uint8Array): Buffer {
  return createHash('sha256').update(bytes).digest();
}

/** It does not yield, so `state` may hold live windows on memory. */
export function writeCheckpoint(file: string, state: CheckpointState): void {
  writeAtomicallySync(file, 'the checkpoint', encodeCheckpoint(FORMAT_VERSION, state));
}

export function readCheckpoint(file: string): CheckpointState {
  const refuse = (problem: string, cause?: unknown): InputError => new InputError(`${file}: ${problem}`, { cause });
  const damaged = (cause?: unknown): InputError =>
    refuse('it is not a checkpoint, or is damaged or cut short. Save it again with --checkpoint.', cause);
  const decode = <Result>(type: protobuf.Type, bytes: Uint8Array): Result => {
    try {
      return type.toObject(type.decode(bytes), { longs: Number, defaults: true }) as Result;
    } catch (cause) {
      throw damaged(cause);
    }
  };
  let bytes: Uint8Array;
  try {
    bytes = readRegularFile(file, MAX_FILE_BYTES);
  } catch (cause) {
    throw refuse(`cannot read the checkpoint (${(cause as Error).message}). Check its path.`, cause);
  }
  const envelope = decode<Envelope>(envelopeType, bytes);
  if (!sha256(envelope.state).equals(envelope.sha256)) throw damaged();
  if (envelope.formatVersion !== FORMAT_VERSION) {
    throw refuse(`it has format version ${envelope.formatVersion}, and this gcnsim reads ${FORMAT_VERSION}. Upgrade.`);
  }
  const state = decode<CheckpointState>(stateType, envelope.state);
  const isSound = ({ sizeBytes, chunks }: Region): boolean =>
    chunks.every(({ offset, data }) => offset + data.length <= sizeBytes);
  if (![...state.memory, ...state.hostReads].every(isSound)) throw damaged();
  return state;
}
