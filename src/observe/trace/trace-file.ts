import { extname, resolve } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { checkWritable } from '../../base/output-file.ts';
import type { Port } from '../../engine/port.ts';
import { MessageFilter, type TraceFilter } from './filter.ts';
import { JsonlTraceWriter } from './jsonl-writer.ts';
import { PerfettoTraceWriter } from './perfetto-writer.ts';
import { ProtobufTraceWriter } from './protobuf-writer.ts';
import { tapPorts } from './tap.ts';
import { TraceOutput, type OutputErrorHandler, type TraceSink } from './trace-output.ts';
import type { TracedMessage, TraceWriter } from './traced-message.ts';

/** A trace file, and which messages go into it. */
export interface TraceOptions extends TraceFilter {
  /** Its extension chooses the format: `.pb`, `.jsonl` or `.pftrace`. */
  readonly file: string;
}

const WRITERS: ReadonlyMap<string, (output: TraceSink) => TraceWriter> = new Map([
  ['.pb', (output): TraceWriter => new ProtobufTraceWriter(output)],
  ['.jsonl', (output): TraceWriter => new JsonlTraceWriter(output)],
  ['.pftrace', (output): TraceWriter => new PerfettoTraceWriter(output)],
]);

function writerFor(file: string): (output: TraceSink) => TraceWriter {
  const createWriter = WRITERS.get(extname(file).toLowerCase());
  if (createWriter) return createWriter;
  throw new InputError(`${file}: a trace's name must end in one of ${[...WRITERS.keys()].join(', ')}`);
}

/** Refuses a file that cannot hold a trace. The result turns messages into its contents, piece by piece. */
export function traceEncoderFor(file: string): (messages: Iterable<TracedMessage>) => Iterable<Uint8Array> {
  const createWriter = writerFor(file);
  checkWritable(file, 'the trace');
  return function* (messages) {
    const pieces: Uint8Array[] = [];
    const writer = createWriter({ append: (data) => void pieces.push(Buffer.from(data)) });
    for (const message of messages) {
      writer.write(message);
      if (pieces.length > 0) yield* pieces.splice(0);
    }
    writer.finish();
    yield* pieces;
  };
}

/** A trace on its way to disk. */
export class TraceFile {
  private readonly output: TraceOutput;
  private readonly writer: TraceWriter;
  private readonly filter: MessageFilter;
  /** After a refused filter or a failed write, the file must not be marked as complete. */
  private isOpen: boolean = true;
  private isEmpty: boolean = true;
  private readonly isFiltered: boolean;
  /** Types and kernels cannot be checked before the run, so these are the filter's that no message has had yet. */
  private readonly unseen: Set<string | undefined>;
  readonly file: string;

  constructor({ file, ...filter }: TraceOptions, onError?: OutputErrorHandler) {
    const createWriter = writerFor(file);
    checkWritable(file, 'the trace');
    this.file = file;
    this.filter = new MessageFilter(filter);
    this.isFiltered = Object.values(filter).some((value) => value !== undefined);
    this.unseen = new Set([...(filter.types ?? []), ...(filter.kernels ?? [])]);
    this.output = new TraceOutput(file, 'the trace', onError);
    this.writer = createWriter(this.output);
  }

  record({ ports }: { readonly ports: readonly Port[] }): void {
    try {
      tapPorts(ports, this.filter, (message) => this.write(message));
    } catch (error) {
      this.abandon();
      throw error;
    }
  }

  write(message: TracedMessage): void {
    if (this.output.hasFailed) return;
    this.isEmpty = false;
    if (this.unseen.size > 0) for (const name of [message.type, message.kernel]) this.unseen.delete(name);
    try {
      this.writer.write(message);
    } catch (error) {
      this.abandon();
      throw error;
    }
  }

  discard(): void {
    this.output.discard();
  }

  close(): void {
    try {
      if (!this.isOpen || this.output.hasFailed) return;
      this.writer.finish();
      this.warnOfGaps();
    } finally {
      this.abandon();
    }
  }

  private warnOfGaps(): void {
    const { file, unseen } = this;
    if (this.isEmpty && this.isFiltered) console.error(`${file} has no messages, since none fits its filter.`);
    else if (unseen.size > 0) console.error(`${file} has no messages for its filter's ${[...unseen].join(', ')}.`);
  }

  private abandon(): void {
    this.isOpen = false;
    this.output.close();
  }
}

export function openTraceFile(trace: string | TraceOptions, onError?: OutputErrorHandler): TraceFile {
  return new TraceFile(typeof trace === 'string' ? { file: trace } : trace, onError);
}

export function openTraceFiles(traces: readonly (string | TraceOptions)[], onError?: OutputErrorHandler): TraceFile[] {
  const opened = traces.map((trace) => openTraceFile(trace, onError));
  const paths = opened.map(({ file }) => resolve(file));
  const repeated = opened.find((_, index) => paths.indexOf(paths[index]) < index);
  if (repeated) throw new InputError(`${repeated.file} is given for two traces. Choose another name for one.`);
  return opened;
}
