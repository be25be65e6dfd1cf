import { expect } from 'chai';
import { encodeCheckpoint } from '../../../src/runtime/long-runs/checkpoint-encoding.ts';
import { readCheckpoint, writeCheckpoint } from '../../../src/runtime/long-runs/checkpoint-file.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

const CHUNK_BYTES = 2 ** 16;

describe("a checkpoint's file", () => {
  const folder = scratchFolder();
  const memory = Buffer.alloc(64 * CHUNK_BYTES, 'some bytes!');
  const chunks = Array.from({ length: 64 }, (_, index) => ({
    offset: index * CHUNK_BYTES,
    data: memory.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES),
  }));
  const readOf = (index) => ({ address: 0, sizeBytes: 9, chunks: [{ offset: 0, data: Buffer.from(`${index}`) }] });
  const state = {
    target: 'gfx803',
    launchIndex: 300,
    history: Buffer.alloc(32, 1),
    memory: [
      { address: 2 ** 44, sizeBytes: memory.length, chunks },
      { address: 2 ** 45, sizeBytes: 2 ** 33, chunks: [] },
    ],
    hostReads: Array.from({ length: 10_000 }, (_, index) => readOf(index)),
    hostWrites: Buffer.alloc(32, 2),
  };

  it('is what protobufjs decodes by the schema', () => {
    writeCheckpoint(folder.path('saved'), state);
    const text = (value) =>
      JSON.stringify(value, (_, part) => (part?.type === 'Buffer' ? Buffer.from(part.data).toString('hex') : part));
    const small = { ...state, memory: state.memory.slice(1) };
    const read = readCheckpoint(folder.path('saved'));
    expect(JSON.parse(text({ ...read, memory: read.memory.slice(1) }))).to.deep.equal(JSON.parse(text(small)));
    expect(read.memory[0].chunks.map(({ offset }) => offset)).to.deep.equal(chunks.map(({ offset }) => offset));
    expect(Buffer.concat(read.memory[0].chunks.map(({ data }) => data)).equals(memory)).to.equal(true);
  });

  it('keeps the memory until it is needed, and is refused if it has changed by then', () => {
    writeCheckpoint(folder.path('replaced'), { ...state, hostReads: [] });
    const [chunk] = readCheckpoint(folder.path('replaced')).memory[0].chunks;
    expect(Buffer.from(chunk.data).equals(chunks[0].data)).to.equal(true);
    writeCheckpoint(folder.path('replaced'), { ...state, hostReads: [], launchIndex: 301 });
    expect(() => chunk.data).to.throw(/replaced: cannot read the checkpoint \(it has changed\)/);
  });

  it('is written in few pieces, with no copy of the memory', () => {
    const pieces = [...encodeCheckpoint(1, state)];
    expect(pieces.length).to.be.below(3 * chunks.length);
    const others = new Set(pieces.map(({ buffer }) => buffer).filter((buffer) => buffer !== memory.buffer));
    expect([...others].reduce((sum, { byteLength }) => sum + byteLength, 0)).to.be.below(4 * CHUNK_BYTES);
  });
});
