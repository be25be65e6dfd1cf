// Encodes proto/checkpoint.proto piece by piece. protobufjs would build the whole message in memory, and then copy it
// into its envelope.
import { createHash } from 'node:crypto';
import protobuf from 'protobufjs';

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

/** Small pieces are joined up to this size, which saves system calls. */
const BATCH_BYTES = 2 ** 16;

const writer = (): protobuf.Writer => protobuf.Writer.create();
const numberTag = (field: number): number => field << 3;
const bytesTag = (field: number): number => (field << 3) | 2;

function sizeOf(pieces: Iterable<Uint8Array>): number {
  let sizeBytes = 0;
  for (const piece of pieces) sizeBytes += piece.length;
  return sizeBytes;
}

function asField(field: number, pieces: readonly Uint8Array[]): Uint8Array[] {
  return [writer().uint32(bytesTag(field)).uint32(sizeOf(pieces)).finish(), ...pieces];
}

function regionPieces({ address, sizeBytes, chunks }: Region): Uint8Array[] {
  return [
    writer().uint32(numberTag(1)).uint64(address).uint32(numberTag(2)).uint64(sizeBytes).finish(),
    ...chunks.flatMap(({ offset, data }) =>
      asField(3, [writer().uint32(numberTag(1)).uint64(offset).uint32(bytesTag(2)).uint32(data.length).finish(), data]),
    ),
  ];
}

function* statePieces(state: CheckpointState): Generator<Uint8Array> {
  yield writer().uint32(bytesTag(1)).string(state.target).uint32(numberTag(2)).uint32(state.launchIndex).finish();
  yield* asField(3, [state.history]);
  for (const region of state.memory) yield* asField(4, regionPieces(region));
  for (const region of state.hostReads) yield* asField(5, regionPieces(region));
  yield* asField(6, [state.hostWrites]);
}

function* batched(pieces: Iterable<Uint8Array>): Generator<Uint8Array> {
  const batch = new Uint8Array(BATCH_BYTES);
  let used = 0;
  for (const piece of pieces) {
    if (used + piece.length > BATCH_BYTES) {
      yield batch.subarray(0, used);
      used = 0;
    }
    if (piece.length >= BATCH_BYTES) yield piece;
    else {
      batch.set(piece, used);
      used += piece.length;
    }
  }
  yield batch.subarray(0, used);
}

/** The bytes of a `Checkpoint`. Each piece holds only until the next is taken, and the large ones are not copies. */
export function* encodeCheckpoint(formatVersion: number, state: CheckpointState): Generator<Uint8Array> {
  const stateBytes = sizeOf(statePieces(state));
  yield writer().uint32(numberTag(1)).uint32(formatVersion).uint32(bytesTag(2)).uint32(stateBytes).finish();
  const hash = createHash('sha256');
  for (const piece of batched(statePieces(state))) {
    hash.update(piece);
    yield piece;
  }
  yield* asField(3, [hash.digest()]);
}
