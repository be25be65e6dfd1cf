import { expect } from 'chai';
import { exportsOf } from '../packaging/entry-points.ts';
import { lostFrom, storedLines } from './surface.ts';

describe('the stored snapshot', () => {
  it('has lost no command or flag', async () => expect(await lostFrom('command-line.txt')).to.deep.equal([]));
  it('has lost no name of a config or a statistic', async () => expect(await lostFrom('config.txt')).to.deep.equal([]));

  // A line is `ENTRY: NAME .MEMBER .MEMBER`. test/packaging/install.full.ts holds the members.
  it("has lost no export that a release's docs show", () => {
    const lines = storedLines('exports.txt').map((line) => line.split(/:? /));
    expect(lines.filter(([entry, name]) => !exportsOf(entry).includes(name))).to.deep.equal([]);
  });
});
