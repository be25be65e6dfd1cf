import protobuf from 'protobufjs';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { InputError } from '../../base/errors.ts';
import { checkRegularFile } from '../../base/input-file.ts';
import { writeAtomicallySync } from '../../base/output-file.ts';
import { packagePath } from '../../base/package-root.ts';
import { encodeCheckpoint, type CheckpointState, type Region } from './checkpoint-encoding.ts';
import { MessageFile, type FileRange } from './message-file.ts';

const FORMAT_VERSION = 1;
/** Of memory that is not zero. */
export const MAX_CHECKPOINT_BYTES = 2 ** 30;
const MAX_FILE_BYTES = 1.5 * MAX_CHECKPOINT_BYTES;
const HASHED_BYTES = 2 ** 16;

type Chunk = Region['chunks'][number];

interface Envelope {
  readonly formatVersion: number;
  readonly sha256: Uint8Array;
}

const { root } = protobuf.parse(readFileSync(packagePath('proto', 'checkpoint.proto'), 'utf8'));

function sha256(file: MessageFile, { start, end }: FileRange): Buffer {
  const hash = createHash('sha256');
  for (let at = start; at < end; at += HASHED_BYTES)
    hash.update(file.read({ start: at, end: Math.min(at + HASHED_BYTES, end) }));
  return hash.digest();
}

/** It does not yield, so `state` may hold live windows on memory. */
export function writeCheckpoint(file: string, state: CheckpointState): void {
  writeAtomicallySync(file, 'the checkpoint', encodeCheckpoint(FORMAT_VERSION, state));
}

class CheckpointReader {
  private readonly file: MessageFile;

  constructor(private readonly name: string) {
    this.file = this.orUnreadable(() => {
      checkRegularFile(name, MAX_FILE_BYTES);
      return new MessageFile(name);
    });
  }

  read(): CheckpointState {
    try {
      return this.state();
    } finally {
      this.file.close();
    }
  }

  private state(): CheckpointState {
    const [envelope, [body]] = this.decode<Envelope>('Checkpoint', this.file.whole, 'state');
    if (!body || !this.orUnreadable(() => sha256(this.file, body)).equals(envelope.sha256)) throw this.damaged();
    if (envelope.formatVersion !== FORMAT_VERSION) {
      throw this.refusal(
        `it has format version ${envelope.formatVersion}, and this gcnsim reads ${FORMAT_VERSION}. Upgrade.`,
      );
    }
    const [state, regions] = this.decode<CheckpointState>('State', body, 'memory');
    const isSound = ({ sizeBytes, chunks }: Region): boolean =>
      chunks.every(({ offset, data }) => offset + data.length <= sizeBytes);
    if (!state.hostReads.every(isSound)) throw this.damaged();
    return { ...state, memory: regions.map((place) => this.region(place)) };
  }

  private region(place: FileRange): Region {
    const [region, chunks] = this.decode<Region>('Region', place, 'chunks');
    return { ...region, chunks: chunks.map((chunk) => this.chunk(chunk, region.sizeBytes)) };
  }

  private chunk(place: FileRange, regionBytes: number): Chunk {
    const [{ offset }, [data = { start: 0, end: 0 }]] = this.decode<Chunk>('Chunk', place, 'data');
    if (offset + data.end - data.start > regionBytes) throw this.damaged();
    const read = (): Uint8Array => this.orUnreadable(() => this.file.read(data));
    return {
      offset,
      get data(): Uint8Array {
        return read();
      },
    };
  }

  private decode<Message>(type: string, range: FileRange, fieldName: string): [Message, FileRange[]] {
    try {
      const { rest, places } = this.file.decodeAround(root.lookupType(type), range, fieldName);
      return [rest as Message, places];
    } catch (cause) {
      throw this.damaged(cause);
    }
  }

  private orUnreadable<Result>(action: () => Result): Result {
    try {
      return action();
    } catch (cause) {
      throw this.refusal(`cannot read the checkpoint (${(cause as Error).message}). Check its path.`, cause);
    }
  }

  private damaged(cause?: unknown): InputError {
    return this.refusal('it is not a checkpoint, or is damaged or cut short. Save it again with --checkpoint.', cause);
  }

  private refusal(problem: string, cause?: unknown): InputError {
    return new InputError(`${this.name}: ${problem}`, { cause });
  }
}

/** The data of `memory` stays in the file until it is asked for, so that a restore does not hold it twice. */
export function readCheckpoint(file: string): CheckpointState {
  return new CheckpointReader(file).read();
}
