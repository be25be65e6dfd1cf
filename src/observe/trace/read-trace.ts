import { closeSync, openSync, readSync } from 'node:fs';
import { extname } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { JsonlTraceParser } from './jsonl-parser.ts';
import { ProtobufTraceParser } from './protobuf-parser.ts';
import { checkVersion, type TracedMessage, type TraceParser } from './traced-message.ts';

const READ_BYTES = 1 << 18;
const MAX_ENTRY_BYTES = 1 << 24;

function parserFor(file: string): TraceParser {
  const extension = extname(file).toLowerCase();
  if (extension === '.pb') return new ProtobufTraceParser();
  if (extension === '.jsonl') return new JsonlTraceParser();
  throw new Error(
    extension === '.pftrace' ? 'a .pftrace file is for Perfetto' : 'its name ends in neither .pb nor .jsonl',
  );
}

function* parseFile(file: string, parser: TraceParser): Generator<TracedMessage> {
  const descriptor = openSync(file, 'r');
  try {
    const chunk = Buffer.allocUnsafe(READ_BYTES);
    let rest = Buffer.alloc(0);
    for (let atEnd = false; !atEnd;) {
      const length = readSync(descriptor, chunk);
      atEnd = length === 0;
      const bytes = Buffer.concat([rest, chunk.subarray(0, length)]);
      const messages: TracedMessage[] = [];
      rest = bytes.subarray(parser.parse(bytes, atEnd, messages));
      if (atEnd) checkVersion(parser.formatVersion);
      if (rest.length > MAX_ENTRY_BYTES) throw new Error(`an entry is longer than ${MAX_ENTRY_BYTES} bytes`);
      yield* messages;
    }
  } finally {
    closeSync(descriptor);
  }
}

/** Streams the messages of a .pb or .jsonl trace. `onCutShort` is called at the end of one whose run was killed. */
export function* readTrace(file: string, onCutShort: () => void): Generator<TracedMessage> {
  let parser: TraceParser;
  try {
    parser = parserFor(file);
    yield* parseFile(file, parser);
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const reason = code === 'ENOENT' ? 'there is no such file' : message;
    throw new InputError(`Cannot read ${file}: ${reason}. Give a .pb or .jsonl file that --trace wrote.`, { cause });
  }
  if (!parser.isComplete) onCutShort();
}
