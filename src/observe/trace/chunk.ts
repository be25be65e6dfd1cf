import { put, type Piece } from './bytes.ts';
import { CHUNK_BYTES } from './trace-output.ts';

/** The most that `closeField` can count. */
const MOST_BYTES = 2 ** 28;

/** Writes an entry at an offset, and returns where it ends. It is called again if it runs out of room. */
export type Encoder<Entry> = (view: DataView, at: number, entry: Entry) => number;

/** Gathers entries, and hands them on in chunks. */
export class Chunk {
  private view: DataView = new DataView(new ArrayBuffer(2 * CHUNK_BYTES));
  private length: number = 0;

  /** The bytes that `onFull` gets are valid until it returns. */
  constructor(private readonly onFull: (bytes: Uint8Array) => void) {}

  add<Entry>(encode: Encoder<Entry>, entry: Entry): void {
    try {
      this.length = encode(this.view, this.length, entry);
    } catch (error) {
      // The view checks every offset anyway, which spares the encoders that.
      if (!(error instanceof RangeError) || this.view.byteLength >= MOST_BYTES) throw error;
      this.flush();
      this.view = new DataView(new ArrayBuffer(2 * this.view.byteLength));
      return this.add(encode, entry);
    }
    if (this.length >= CHUNK_BYTES) this.flush();
  }

  addPiece(piece: Piece): void {
    this.add(put, piece);
  }

  flush(): void {
    this.onFull(new Uint8Array(this.view.buffer, 0, this.length));
    this.length = 0;
  }
}
