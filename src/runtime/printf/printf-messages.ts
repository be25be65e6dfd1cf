import { formatFloat, formatInteger, formatText, parseFormat, type Conversion } from './conversion.ts';

/** The bits of a message's descriptor, from services.cl in ROCm's device libraries. */
const BEGINS = 1n;
const ENDS = 2n;
const LENGTH_SHIFT = 5n;
const ID_SHIFT = 8n;
const INTEGER_BITS: Readonly<Record<string, number | undefined>> = { hh: 8, h: 16, '': 32 };

export type Channel = 'stdout' | 'stderr';

/** Joins the pieces in which each lane sends a call of HIP's printf, and prints it when the last has come. */
export class PrintfMessages {
  private readonly unfinished: Map<bigint, bigint[]> = new Map();
  private nextId: bigint = 0n;

  constructor(private readonly print: (text: string, channel: Channel) => void) {}

  /** The first word is the descriptor, and is replaced by the next one, or at the end by printf's result. */
  receive(words: BigUint64Array): void {
    const [descriptor] = words;
    const id = descriptor & BEGINS ? this.nextId++ : descriptor >> ID_SHIFT;
    const message = this.unfinished.get(id) ?? [];
    message.push(...words.subarray(1, 1 + Number((descriptor >> LENGTH_SHIFT) & 7n)));
    if (!(descriptor & ENDS)) {
      this.unfinished.set(id, message);
      words[0] = id << ID_SHIFT;
      return;
    }
    this.unfinished.delete(id);
    const reader = new MessageReader(message);
    const channel = reader.word() & 1n ? 'stderr' : 'stdout';
    const bytes = formatMessage(reader);
    words[0] = BigInt(bytes.length);
    this.print(Buffer.from(bytes, 'latin1').toString(), channel);
  }
}

/** Each argument is a word, except that a string lies in the message itself, padded to whole words. */
class MessageReader {
  private readonly bytes: Buffer;
  private at: number = 0;

  constructor(words: readonly bigint[]) {
    this.bytes = Buffer.from(BigUint64Array.from(words).buffer);
  }

  get isSpent(): boolean {
    return this.at >= this.bytes.length;
  }

  word(): bigint {
    return this.isSpent ? 0n : this.bytes.readBigUInt64LE((this.at += 8) - 8);
  }

  /** A byte to a character. */
  text(): string {
    const terminator = this.bytes.indexOf(0, this.at);
    const text = this.bytes.toString('latin1', this.at, terminator < 0 ? undefined : terminator);
    this.at += 8 * Math.ceil((text.length + 1) / 8);
    return text;
  }
}

/** A conversion that C does not define, or that has no argument, is printed as it stands. */
function formatMessage(reader: MessageReader): string {
  return reader.text().replace(/%[^%diouxXfFeEgGaAcsp]*.?/gs, (source) => {
    if (source === '%%') return '%';
    // A negative width reads as the flag `-`, and a negative precision counts as none.
    const explicit = source.replaceAll('*', () => String(BigInt.asIntN(32, reader.word()))).replace(/\.-\d+/, '');
    const conversion = parseFormat(explicit)?.[0];
    return typeof conversion === 'object' && !reader.isSpent ? formatArgument(conversion, reader) : source;
  });
}

function formatArgument(conversion: Conversion, reader: MessageReader): string {
  const { specifier, length } = conversion;
  if (specifier === 's') return formatText(conversion, reader.text());
  const word = reader.word();
  if (specifier === 'c') return formatText(conversion, String.fromCharCode(Number(word & 0xffn)));
  if (specifier === 'p') return word === 0n ? formatText(conversion, '(nil)') : formatInteger(conversion, word, 64);
  if (!/[aefg]/i.test(specifier)) return formatInteger(conversion, word, INTEGER_BITS[length] ?? 64);
  const [value] = new Float64Array(BigUint64Array.of(word).buffer);
  return formatFloat(conversion, word >> 63n === 1n, Math.abs(value));
}
