import type { CodeObject } from '../../code-object/code-object.ts';
import type { AddressSpace, Allocation } from '../../execution/memory/address-space.ts';
import { PrintfCall, UNWRITTEN_DWORD } from './printf-call.ts';

/** Per launch. OpenCL guarantees 1 MiB. */
export const PRINTF_BUFFER_BYTES = 2 ** 22;
/** What `__printf_alloc` of the device libraries expects: the bytes of records so far, then the buffer's size. */
const HEADER_BYTES = 8;

export interface PrintfOutput {
  readonly text: string;
  /** Says why the text is not all that the kernel meant to print. */
  readonly warning?: string;
}

/** The memory behind one launch's `hidden_printf_buffer` argument. */
export class PrintfBuffer {
  readonly address: number;
  private readonly allocation: Allocation;

  constructor(
    private readonly memory: AddressSpace,
    private readonly codeObject: Pick<CodeObject, 'printfFormats'>,
  ) {
    this.allocation = memory.allocateInternal(PRINTF_BUFFER_BYTES, 'the printf buffer');
    this.address = this.allocation.address;
    const { buffer, byteOffset } = memory.bytes(this.address, PRINTF_BUFFER_BYTES);
    new Uint32Array(buffer, byteOffset, PRINTF_BUFFER_BYTES / 4).fill(UNWRITTEN_DWORD).set([0, PRINTF_BUFFER_BYTES]);
  }

  /** Formats what the kernel printed, and frees the buffer. */
  finish(): PrintfOutput {
    const { buffer, byteOffset } = this.memory.bytes(this.address, PRINTF_BUFFER_BYTES);
    const output = formatRecords(Buffer.from(buffer, byteOffset, PRINTF_BUFFER_BYTES), this.codeObject.printfFormats);
    this.memory.free(this.allocation);
    return output;
  }
}

function formatRecords(buffer: Buffer, entries: readonly string[]): PrintfOutput {
  const calls = new Map(entries.map((entry) => new PrintfCall(entry)).map((call) => [call.id, call]));
  const end = Math.min(HEADER_BYTES + buffer.readUInt32LE(0), buffer.length);
  const warnings = new Set<string>();
  let text = '';
  for (let at = HEADER_BYTES; at < end;) {
    const call = at + 4 <= end ? calls.get(buffer.readUInt32LE(at)) : undefined;
    if (!call || !(call.recordBytes >= 4 && at + call.recordBytes <= end)) {
      warnings.add('Some printf output is lost: the kernel stopped in a call, or overwrote the printf buffer.');
      break;
    }
    if (!call.valid) {
      warnings.add(
        `printf printed ${JSON.stringify(call.format)} as it stands: a conversion is not one of OpenCL's, ` +
          'or does not match its argument.',
      );
    }
    text += call.print(buffer.subarray(at, at + call.recordBytes));
    at += call.recordBytes;
  }
  // A call that does not fit leaves no trace, so all that can be known is that one would not have fitted.
  if ([...calls.values()].some(({ recordBytes }) => end + recordBytes > buffer.length)) {
    warnings.add(
      `The printf buffer (${PRINTF_BUFFER_BYTES / 2 ** 20} MiB for each launch) is full, and later output is lost. ` +
        'Print from fewer work-items.',
    );
  }
  return { text: Buffer.from(text, 'latin1').toString(), warning: [...warnings].join('\n') || undefined };
}
