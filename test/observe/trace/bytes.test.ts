import { expect } from 'chai';
import fc from 'fast-check';
import protobuf from 'protobufjs/minimal.js';
import { pieceOf, putDecimal, putVarint } from '../../../src/observe/trace/bytes.ts';
import { Chunk } from '../../../src/observe/trace/chunk.ts';
import { PendingRequests } from '../../../src/observe/trace/pending-requests.ts';

function encoded(put, value) {
  const view = new DataView(new ArrayBuffer(32));
  return Buffer.from(view.buffer, 0, put(view, 0, value));
}

describe('the parts of a trace writer', () => {
  it('write whole numbers as protobufjs and String do', () => {
    const powers = (base, count) => Array.from({ length: count }, (_, exponent) => base ** exponent);
    const edges = [...powers(2, 53), ...powers(10, 16), 9e15].flatMap((power) => [power - 1, power, power + 1]);
    for (const value of [...edges, Number.MAX_SAFE_INTEGER, ...fc.sample(fc.maxSafeNat(), { seed: 1, numRuns: 200 })]) {
      expect([...encoded(putVarint, value)]).to.deep.equal([...protobuf.Writer.create().uint64(value).finish()]);
      expect(encoded(putDecimal, value).toString()).to.equal(String(value));
    }
  });

  it('take an entry that is larger than a chunk', () => {
    let written = '';
    const chunk = new Chunk((bytes) => (written += Buffer.from(bytes).toString()));
    const entries = ['a', 'b'.repeat(300_000), 'c'];
    for (const entry of entries) chunk.addPiece(pieceOf(entry));
    chunk.flush();
    expect(written).to.equal(entries.join(''));
  });

  it('find a request however many have been sent since', () => {
    const lost = [];
    const pending = new PendingRequests((note) => lost.push(note));
    const ids = [5, 5 + 2 ** 14, 5 + 2 ** 20, 5 + 2 ** 40];
    for (const id of ids) pending.add({ id }, id);
    const answer = (causeId) => pending.answer({ causeId });
    expect([ids[1], ids[3], ids[1], ids[3], 6].map(answer)).to.deep.equal([
      ids[1],
      ids[3],
      undefined,
      undefined,
      undefined,
    ]);
    pending.giveUp();
    expect(lost).to.deep.equal([ids[0], ids[2]]);
  });
});
