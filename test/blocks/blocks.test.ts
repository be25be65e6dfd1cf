import { expect } from 'chai';
import { CacheLine, Fetch, MissTable, NOT_FOUND, systemOrigin, TagArray, WHOLE_LINE } from 'gcnsim/component';

function lineAt(address: number, processId = 0) {
  const line = new CacheLine();
  line.begin('Write', systemOrigin('store', processId, 0), 64);
  line.moveTo(address);
  return line;
}

describe('a tag array on its own', () => {
  const oneLine = { sets: 1, ways: 1, lineBytes: 64, replacement: () => ({ touch() {}, victim: () => 0 }) };

  it('hands back the address and the process of a dirty line that it evicts', () => {
    const written = [];
    const tags = new TagArray({ ...oneLine, writeBack: (...line) => written.push(line) });
    const dirty = lineAt(2 ** 49 + 2 ** 37 + 128, 3);
    tags.markDirty(tags.insert(dirty), dirty);
    tags.insert(lineAt(0));
    expect(written).to.deep.equal([[2 ** 49 + 2 ** 37 + 128, 3, WHOLE_LINE]]);
    expect(tags.find(dirty)).to.equal(NOT_FOUND);
  });

  it('refuses a dirty line that it could not write back, and a part of a set', () => {
    const tags = new TagArray(oneLine);
    expect(() => tags.markDirty(tags.insert(lineAt(0)), lineAt(0))).to.throw('needs `writeBack`');
    expect(() => new TagArray({ ...oneLine, sets: 1.5 })).to.throw('not 1.5 sets of 1 ways');
  });
});

describe('a miss table on its own', () => {
  it("finds a line's fetch for its own process only, and refuses a line more than it holds", () => {
    const misses = new MissTable(1);
    misses.add(lineAt(64), new Fetch('first'));
    expect(misses.fetchOf(misses.find(lineAt(64))).owner).to.equal('first');
    expect(misses.find(lineAt(64, 1))).to.equal(NOT_FOUND);
    expect(() => misses.add(lineAt(128), new Fetch('second'))).to.throw('all 1 entries');
  });
});
