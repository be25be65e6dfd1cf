import { chmodSync, linkSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { expect } from 'chai';
import { InputError, OutputError } from '../../src/base/errors.ts';
import { checkWritable, identityOf, writeAtomicallySync } from '../../src/base/output-file.ts';
import { scratchFolder } from '../support/scratch-folder.ts';

describe('an output file', () => {
  const folder = scratchFolder();

  it('is known again through links, also before it exists', () => {
    const file = folder.write('real/a', '');
    symlinkSync(file, folder.path('soft'));
    linkSync(file, folder.path('hard'));
    symlinkSync(folder.path('real'), folder.path('linked'));
    const countOf = (...names) => new Set(names.map((name) => identityOf(folder.path(name)))).size;
    expect(countOf('real/a', 'soft', 'hard', 'linked/a')).to.equal(1);
    expect(countOf('real/new', 'linked/new')).to.equal(1);
    expect(countOf('real/a', 'real/new', 'new', 'real')).to.equal(4);
  });

  it('is refused if it has no name, is a folder, or lies in none', () => {
    for (const file of ['', folder.path(), folder.path('missing/a'), `${folder.write('plain', '')}/a`])
      expect(() => checkWritable(file, 'it'), file).to.throw(InputError);
  });

  const read = (name) => readFileSync(folder.path(name), 'utf8');

  it('takes text and bytes in pieces, in their order', () => {
    const long = 'é'.repeat(100_000);
    writeAtomicallySync(folder.path('pieces'), 'it', ['a', Buffer.from('b'), long, 'c', Buffer.from('d'), 'e']);
    expect(read('pieces')).to.equal(`ab${long}cde`);
  });

  it('is written through a chain of links, also one that leads to no file yet', () => {
    folder.write('deep/inner/other', '');
    symlinkSync('deep/inner', folder.path('short'));
    symlinkSync('../end', folder.path('short/second'));
    symlinkSync('short/second', folder.path('first'));
    for (const contents of ['new', 'again']) {
      writeAtomicallySync(folder.path('first'), 'it', contents);
      expect(read('deep/end')).to.equal(contents);
    }
    expect(lstatSync(folder.path('first')).isSymbolicLink()).to.equal(true);
  });

  it('is refused behind a link that leads in a circle or into no folder', () => {
    symlinkSync('circle', folder.path('circle'));
    symlinkSync('nowhere/a', folder.path('astray'));
    for (const name of ['circle', 'astray']) {
      expect(() => checkWritable(folder.path(name), 'it')).to.throw(InputError, name);
      expect(() => writeAtomicallySync(folder.path(name), 'it', '')).to.throw(OutputError, name);
    }
  });

  it('keeps the mode of the old file, whatever the umask', () => {
    for (const mode of [0o600, 0o666, 0o755]) {
      chmodSync(folder.write('mode', ''), mode);
      writeAtomicallySync(folder.path('mode'), 'it', 'new');
      expect(statSync(folder.path('mode')).mode & 0o777).to.equal(mode);
    }
  });

  it('can have the longest name that a folder takes, and no longer', () => {
    writeAtomicallySync(folder.path('n'.repeat(255)), 'it', 'new');
    expect(read('n'.repeat(255))).to.equal('new');
    expect(() => checkWritable(folder.path('n'.repeat(256)), 'it')).to.throw(InputError, 'too long');
  });

  it('stays as it was, with no draft beside it, if making the contents fails', () => {
    const file = folder.write('alone/a', 'old');
    function* contents() {
      yield Buffer.from('new');
      throw new SyntaxError(file);
    }
    expect(() => writeAtomicallySync(file, 'it', contents())).to.throw(SyntaxError);
    expect([readdirSync(folder.path('alone')), read('alone/a')]).to.deep.equal([['a'], 'old']);
  });
});
