// A host program's own state cannot be saved. A restore therefore runs the program again from its start, skips its
// launches up to the checkpoint, and gives it back what it read from the device the first time.
import { createHash, type Hash } from 'node:crypto';
import { InputError } from '../../base/errors.ts';
import { checkWritable } from '../../base/output-file.ts';
import type { LoadedProgram } from '../../execution/program/loaded-program.ts';
import type { LongRunOptions, SimulationOptions } from '../api.ts';
import { checkOptions, checkWholeNumber } from '../checks.ts';
import type { PreparedLaunch } from '../launch/prepared-launch.ts';
import type { PlatformProcess } from '../platform/platform-process.ts';
import type { CheckpointState, Region } from './checkpoint-encoding.ts';
import { MAX_CHECKPOINT_BYTES, readCheckpoint, writeCheckpoint } from './checkpoint-file.ts';
import { WriteDigest } from './write-digest.ts';

const CHUNK_BYTES = 2 ** 16;
const ZEROS = Buffer.alloc(CHUNK_BYTES);

type Window = (offset: number, sizeBytes: number) => Uint8Array;
type Span = Pick<Region, 'address' | 'sizeBytes'>;

/** Follows a process up to the launch at which a checkpoint is saved or restored. */
export abstract class Checkpointing {
  /** The host has made the launch. The device gets there later. */
  isReached: boolean = false;
  /** Until the device gets there, a restored run only goes over what was simulated before, so nothing is timed. */
  isReplaying: boolean;
  protected readonly hostWrites: WriteDigest = new WriteDigest();
  private readonly history: Hash = createHash('sha256');
  private readonly hashedPrograms: WeakSet<object> = new WeakSet();
  private readCount: number = 0;

  protected constructor(
    protected readonly file: string,
    readonly launchIndex: number,
    readonly restores: boolean,
  ) {
    this.isReplaying = restores;
  }

  skips(index: number): boolean {
    return this.restores && index < this.launchIndex;
  }

  /** Call it for each launch, before it is queued. */
  noteLaunch(context: PlatformProcess, { index, program, kernargBytes, packet, kernel }: PreparedLaunch): void {
    if (this.isReached) return;
    if (index < this.launchIndex) {
      const { codeObject, image } = program;
      const hashCode = ({ offset, sizeBytes }: (typeof codeObject.codeRanges)[number]): Hash =>
        this.history.update(new Uint8Array(image.buffer, image.byteOffset + offset, sizeBytes));
      if (!this.hashedPrograms.has(program)) codeObject.codeRanges.forEach(hashCode);
      this.hashedPrograms.add(program);
      const explicitEnd = kernel.arguments.find(({ kind }) => kind.startsWith('hidden_'))?.offset;
      this.history.update([kernel.name, packet.gridSize, packet.workGroupSize].join());
      this.history.update(kernargBytes.subarray(0, explicitEnd));
      return;
    }
    this.isReached = true;
    const spans = context.programMemory().map(({ address, sizeBytes }) => ({ address, sizeBytes }));
    const windowOf =
      ({ address }: Span): Window =>
      (offset, sizeBytes) =>
        context.memory.bytes(address + offset, sizeBytes);
    context.whenDrained(this.actionAt(context, this.history.digest(), spans, windowOf));
  }

  /** Call it as the host asks for bytes of the device, and its result once they have arrived in `bytes`. */
  noteHostRead(): ((bytes: Uint8Array) => void) | undefined {
    if (this.isReached) return undefined;
    const ordinal = this.readCount++;
    return (bytes) => this.hostRead(ordinal, bytes);
  }

  /** The same for bytes that the host gives the device. A restore would silently replace them with the saved ones. */
  noteHostWrite(): ((bytes: Uint8Array) => void) | undefined {
    return this.isReached ? undefined : this.hostWrites.expect();
  }

  checkReached(launches: number): void {
    if (this.isReached) return;
    throw new InputError(
      `${this.file}: the checkpoint is before launch ${this.launchIndex}, counting from 0, and the program made only ` +
        `${launches}. ${this.restores ? 'Restore it with the program that saved it.' : 'Choose an earlier one.'}`,
    );
  }

  protected abstract hostRead(ordinal: number, bytes: Uint8Array): void;

  /** What to do with the process's memory once all its earlier work is done. */
  protected abstract actionAt(
    context: PlatformProcess,
    history: Buffer,
    spans: readonly Span[],
    windowOf: (span: Span) => Window,
  ): () => void;
}

class Saving extends Checkpointing {
  private readonly hostReads: Region[] = [];
  private keptBytes: number = 0;
  private hasFailed: boolean = false;

  constructor(
    { file, beforeLaunch }: NonNullable<LongRunOptions['checkpoint']>,
    private readonly onError: SimulationOptions['onOutputError'],
  ) {
    super(file, checkWholeNumber("The checkpoint's launch", beforeLaunch, 0, 2 ** 32 - 1), false);
    checkWritable(file, 'the checkpoint');
  }

  override checkReached(launches: number): void {
    this.attempt(() => super.checkReached(launches));
  }

  protected hostRead(ordinal: number, bytes: Uint8Array): void {
    // The host may change its array later, so this one is copied.
    const copy: Window = (offset, sizeBytes) => Buffer.from(bytes.subarray(offset, offset + sizeBytes));
    this.attempt(() => (this.hostReads[ordinal] = this.capture({ address: 0, sizeBytes: bytes.length }, copy)));
  }

  protected actionAt(
    context: PlatformProcess,
    history: Buffer,
    spans: readonly Span[],
    windowOf: (span: Span) => Window,
  ): () => void {
    const { file, launchIndex } = this;
    const target = context.targetName;
    return () =>
      this.attempt(() => {
        const memory = spans.map((span) => this.capture(span, windowOf(span)));
        const hostReads = this.hostReads.splice(0);
        writeCheckpoint(file, { target, launchIndex, history, memory, hostReads, hostWrites: this.hostWrites.bytes });
      });
  }

  /** With a handler for its failure, a checkpoint that cannot be saved is given up, and the run goes on. */
  private attempt(action: () => unknown): void {
    if (this.hasFailed) return;
    try {
      action();
    } catch (error) {
      if (!this.onError || !(error instanceof InputError)) throw error;
      this.hasFailed = true;
      this.hostReads.length = 0;
      this.onError(error);
    }
  }

  private capture({ address, sizeBytes }: Span, window: Window): Region {
    const chunks: Region['chunks'][number][] = [];
    for (let offset = 0; offset < sizeBytes; offset += CHUNK_BYTES) {
      const bytes = window(offset, Math.min(CHUNK_BYTES, sizeBytes - offset));
      if (isZero(bytes)) continue;
      chunks.push({ offset, data: bytes });
      if ((this.keptBytes += bytes.length) <= MAX_CHECKPOINT_BYTES) continue;
      throw new InputError(
        `${this.file}: a checkpoint holds at most ${MAX_CHECKPOINT_BYTES / 2 ** 30} GiB of memory and of what the ` +
          'host has read. Fast-forward with --time-kernels instead.',
      );
    }
    // A list that grew by pushes has room for many more, which adds up over many small reads.
    return { address, sizeBytes, chunks: chunks.slice() };
  }
}

class Restoring extends Checkpointing {
  constructor(
    file: string,
    private state: CheckpointState,
  ) {
    super(file, state.launchIndex, true);
  }

  protected hostRead(ordinal: number, bytes: Uint8Array): void {
    const region = this.state.hostReads.at(ordinal);
    if (region?.sizeBytes !== bytes.length) throw this.mismatch('reads other data from the device');
    restore(region, windowOn(bytes));
  }

  protected actionAt(
    context: PlatformProcess,
    history: Buffer,
    spans: readonly Span[],
    windowOf: (span: Span) => Window,
  ): () => void {
    const { memory, hostWrites } = this.state;
    const describe = (list: readonly Span[]): string => list.map((span) => [span.address, span.sizeBytes]).join();
    if (describe(spans) !== describe(memory)) throw this.mismatch('has other buffers');
    if (!history.equals(this.state.history)) throw this.mismatch('makes other launches');
    return () => {
      if (hostWrites.length > 0 && !this.hostWrites.bytes.equals(hostWrites)) throw this.mismatch('has other inputs');
      const programs = new Map(context.device.programs.map((program) => [program.baseAddress, program]));
      for (const region of memory) {
        const program = programs.get(region.address);
        if (!program || holdsCodeOf(program, region)) restore(region, windowOf(region));
        // The same code at other offsets, as when only its metadata differs. Its variables cannot be found in that.
        else if (hasWritableVariables(program)) throw this.mismatch('has another build of its code');
      }
      // The host's reads are not needed for the rest of the run.
      this.state = { ...this.state, memory: [], hostReads: [] };
      this.isReplaying = false;
    };
  }

  private mismatch(difference: string): InputError {
    return new InputError(
      `${this.file}: this program ${difference} than the one that saved the checkpoint. Restore it with the same ` +
        'workload and parameters.',
    );
  }
}

export function openCheckpointing(
  { checkpoint, restore: file, onOutputError }: SimulationOptions,
  target: string,
): Checkpointing {
  if (checkpoint) {
    checkOptions('checkpoint', checkpoint, ['file', 'beforeLaunch']);
    return new Saving(checkpoint, onOutputError);
  }
  const state = readCheckpoint(file!);
  if (state.target === target) return new Restoring(file!, state);
  throw new InputError(`${file}: it was saved on a ${state.target}, and the config is a ${target}. Use one that fits.`);
}

function holdsCodeOf({ codeObject, image }: LoadedProgram, saved: Region): boolean {
  const savedImage = Buffer.alloc(saved.sizeBytes);
  restore(saved, windowOn(savedImage));
  return codeObject.codeRanges.every(({ offset, sizeBytes }) =>
    savedImage
      .subarray(offset, offset + sizeBytes)
      .equals(new Uint8Array(image.buffer, image.byteOffset + offset, sizeBytes)),
  );
}

/** The linker puts constants before the code, and the rest after it. HIP adds an id there that nothing writes. */
function hasWritableVariables({ codeObject: { symbols, codeRanges } }: LoadedProgram): boolean {
  return symbols.some(
    ({ kind, name, offset }) => kind === 'variable' && offset > codeRanges[0].offset && !name.startsWith('__hip_cuid'),
  );
}

function windowOn(bytes: Uint8Array): Window {
  return (offset, sizeBytes) => bytes.subarray(offset, offset + sizeBytes);
}

function isZero(bytes: Uint8Array): boolean {
  return ZEROS.subarray(0, bytes.length).equals(bytes);
}

function restore({ sizeBytes, chunks }: Region, window: Window): void {
  for (let offset = 0; offset < sizeBytes; offset += CHUNK_BYTES) {
    const bytes = window(offset, Math.min(CHUNK_BYTES, sizeBytes - offset));
    // Writing to pages that nothing has touched would make the host back them.
    if (!isZero(bytes)) bytes.fill(0);
  }
  for (const { offset, data } of chunks) window(offset, data.length).set(data);
}
