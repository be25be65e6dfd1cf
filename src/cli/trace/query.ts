import { InputError } from '../../base/errors.ts';
import { identityOf, writeAtomicallySync } from '../../base/output-file.ts';
import { suggest } from '../../base/suggest.ts';
import { formatCounted } from '../../observe/format.ts';
import { followMessage } from '../../observe/trace/causality.ts';
import { MessageFilter, type TraceFilter } from '../../observe/trace/filter.ts';
import { readTrace } from '../../observe/trace/read-trace.ts';
import { formatDiagram, formatLine, formatMermaid } from '../../observe/trace/text.ts';
import { traceEncoderFor } from '../../observe/trace/trace-file.ts';
import type { TracedMessage } from '../../observe/trace/traced-message.ts';
import { summarise } from './summary.ts';

export interface Query {
  readonly filter: TraceFilter;
  readonly follow?: number;
  readonly summary?: boolean;
  readonly format?: 'text' | 'diagram' | 'mermaid';
  readonly limit?: number;
  readonly output?: string;
}

const DEFAULT_LIMIT = 200;
const LINES_PER_WRITE = 1000;

/** Notes the names that go by, to explain a filter that nothing passes. */
class Names {
  private readonly ports: Set<string> = new Set();
  private readonly types: Set<string> = new Set();
  private readonly kernels: Set<string> = new Set();

  *noting(messages: Iterable<TracedMessage>): Generator<TracedMessage> {
    for (const message of messages) {
      this.ports.add(message.from).add(message.to);
      this.types.add(message.type);
      if (message.kernel !== undefined) this.kernels.add(message.kernel);
      yield message;
    }
  }

  check(filter: TraceFilter): void {
    if (this.ports.size === 0) return;
    new MessageFilter(filter).checkComponents([...this.ports]);
    for (const key of ['types', 'kernels'] as const) {
      const unknown = filter[key]?.find((name) => !this[key].has(name));
      if (unknown === undefined) continue;
      throw new InputError(`The trace's ${key} do not include "${unknown}". ${suggest(unknown, this[key])}`);
    }
  }
}

function* passing(
  messages: Iterable<TracedMessage>,
  filter: MessageFilter,
  limit: number,
  onMore: () => void,
): Generator<TracedMessage> {
  let count = 0;
  for (const message of messages) {
    if (!filter.takes(message)) continue;
    if (count++ === limit) return onMore();
    yield message;
  }
}

function convert(messages: Generator<TracedMessage>, file: string, output: string): number {
  if (identityOf(file) === identityOf(output)) {
    throw new InputError(`${output} is the trace that is being read. Choose another name.`);
  }
  const encode = traceEncoderFor(output);
  const first = messages.next();
  if (first.done) return 0;
  let count = 1;
  function* counted(): Generator<TracedMessage> {
    yield first.value as TracedMessage;
    for (const message of messages) {
      count++;
      yield message;
    }
  }
  writeAtomicallySync(output, 'the trace', encode(counted()));
  console.log(`Wrote ${formatCounted(count, 'message')} to ${output}`);
  return count;
}

async function list(messages: Iterable<TracedMessage>): Promise<number> {
  let count = 0;
  let lines = '';
  for (const message of messages) {
    if (count === 0) lines = '   sent ns arrives ns\n';
    lines += `${formatLine(message)}\n`;
    if (++count % LINES_PER_WRITE !== 0) continue;
    if (!process.stdout.write(lines)) await new Promise((resolve) => process.stdout.once('drain', resolve));
    lines = '';
  }
  process.stdout.write(lines);
  return count;
}

function draw(messages: readonly TracedMessage[], format: 'diagram' | 'mermaid'): number {
  if (messages.length > 0) console.log(format === 'mermaid' ? formatMermaid(messages) : formatDiagram(messages));
  return messages.length;
}

export async function queryTrace(file: string, query: Query): Promise<void> {
  const { follow, summary, output, format = follow === undefined ? 'text' : 'diagram' } = query;
  const { limit = output === undefined ? DEFAULT_LIMIT : Infinity } = query;
  const filter = new MessageFilter(query.filter);
  const names = new Names();
  const notes = new Set<string>();
  const read = (): Iterable<TracedMessage> =>
    names.noting(readTrace(file, () => notes.add(`${file} was cut short, so the end of the run is missing.`)));

  const messages = follow === undefined ? read() : followMessage(read, follow);
  if (Array.isArray(messages) && messages.length === 0) {
    throw new InputError(`${file} has no message #${follow}. List its messages to find an id.`);
  }
  const shown = passing(messages, filter, limit, () =>
    notes.add(`These are the first ${limit}. Add a filter, --summary, or --limit with a number or "all".`),
  );

  let count: number;
  if (summary) {
    const lines = summarise(messages, (message) => filter.takes(message));
    for (const line of lines) console.log(line);
    count = lines.length;
  } else if (output !== undefined) count = convert(shown, file, output);
  else count = format === 'text' ? await list(shown) : draw([...shown], format);

  if (count === 0) {
    names.check(query.filter);
    notes.add(`No message fits${output === undefined ? '' : `, so ${output} was not written`}.`);
  }
  for (const note of notes) console.error(note);
}
