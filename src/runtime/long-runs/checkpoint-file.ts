import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import protobuf from 'protobufjs';
import { InputError } from '../../engine/errors.ts';
import { writeAtomically } from '../../output-file.ts';
import { packagePath } from '../../package-root.ts';

const FORMAT_VERSION = 1;
/** Of memory that is not zero. */
export const MAX_CHECKPOINT_BYTES = 2 ** 30;

/** The messages of proto/checkpoint.proto. */
export interface Region {
  readonly address: number;
  readonly sizeBytes: number;
  readonly chunks: readonly { readonly offset: number; readonly data: Uint8Array }[];
}

export interface CheckpointState {
  readonly target: string;
  readonly launchIndex: number;
  readonly history: Uint8Array;
  readonly memory: readonly Region[];
  readonly hostReads: readonly Region[];
  readonly hostWrites: Uint8Array;
}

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

export function writeCheckpoint(file: string, contents: CheckpointState): Promise<void> {
  const state = stateType.encode(contents).finish();
  const envelope: Envelope = { formatVersion: FORMAT_VERSION, state, sha256: sha256(state) };
  return writeAtomically(file, 'the checkpoint', envelopeType.encode(envelope).finish());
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
  let bytes: Uint8Array | undefined;
  try {
    const status = statSync(file);
    bytes = status.isFile() && status.size < 1.5 * MAX_CHECKPOINT_BYTES ? readFileSync(file) : undefined;
  } catch (cause) {
    throw refuse(`cannot read the checkpoint (${(cause as Error).message}). Check its path.`, cause);
  }
  if (!bytes) throw damaged();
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
