import { bits, type Binary } from './binary.ts';

const MAX_BLOCK_BYTES = 2 ** 17;

/** Finds where a frame ends (RFC 8878, 3.1.1), since decoders take what follows for another frame. */
function measureFrame(frame: Binary): { sizeBytes: number; blocks: number } {
  const descriptor = frame.u8(4);
  const singleSegment = bits(descriptor, 5, 1);
  const dictionaryIdBytes = [0, 1, 2, 4][bits(descriptor, 0, 2)];
  const contentSizeBytes = [singleSegment, 2, 4, 8][bits(descriptor, 6, 2)];
  let at = 5 + (1 - singleSegment) + dictionaryIdBytes + contentSizeBytes;
  for (let blocks = 1; ; blocks++) {
    const header = frame.u16(at) | (frame.u8(at + 2) << 16);
    const runLength = bits(header, 1, 2) === 1;
    at += 3 + (runLength ? 1 : header >> 3);
    if (header & 1) return { sizeBytes: at + 4 * bits(descriptor, 2, 1), blocks };
  }
}

/** Decompresses the frame at the start of `data`, which should give `sizeBytes`. */
export async function expandZstd(
  data: Binary,
  sizeBytes: number,
): Promise<{ bytes: Uint8Array; consumedBytes: number }> {
  const { sizeBytes: consumedBytes, blocks } = measureFrame(data);
  if (sizeBytes > blocks * MAX_BLOCK_BYTES) throw new Error(`too little data for ${sizeBytes} bytes`);
  // zstd's own decoder, as WebAssembly. Large libraries have matches further back than ports to JavaScript can reach.
  const decoder = new (await import('zstddec')).ZSTDDecoder();
  await decoder.init();
  return { bytes: decoder.decode(data.part(0, consumedBytes, 'the compressed data').bytes, sizeBytes), consumedBytes };
}
