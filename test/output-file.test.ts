import { linkSync, symlinkSync } from 'node:fs';
import { expect } from 'chai';
import { InputError } from '../src/engine/errors.ts';
import { checkWritable, identityOf } from '../src/output-file.ts';
import { scratchFolder } from './support/scratch-folder.ts';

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
});
