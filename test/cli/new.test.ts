import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { InputError } from 'gcnsim';
import { createPlugin } from '../../src/cli/plugin/create-plugin.ts';
import { gcnsim } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch-folder.ts';

describe('gcnsim new', () => {
  const folder = scratchFolder();
  const run = (...args) => gcnsim(args, { cwd: folder.path() });

  it('starts a plugin that runs where nothing is installed, and whose exception names it', () => {
    const command = [
      'run',
      'vector-add',
      '--param',
      'length=64',
      '--set',
      'cu.count=1',
      '--config',
      'youngest/config.yaml',
    ];
    expect(run('new', 'scheduler', 'youngest').status).to.equal(0);
    const source = folder.path('youngest/youngest.ts');
    writeFileSync(
      source,
      readFileSync(source, 'utf8').replace('return 31', 'return statistics.decisions.value > 9 ? null.x : 31'),
    );
    const { status, stderr } = run(...command);
    expect(status).to.equal(3);
    expect(stderr).to.match(/cu.scheduler \(youngest, from .\/youngest.ts\) failed at \d+ ns: .*\n.*youngest.ts:\d+/);
  });

  it('refuses an unknown kind, a name that is taken or unfit, and a folder with files in it', async () => {
    folder.write('used/notes.txt', 'mine');
    for (const [kind, name, reason] of [
      ['sheduler', 'a', 'Did you mean "scheduler"?'],
      ['replacement', 'lru', 'already uses the name "lru"'],
      ['component', 'l2', 'already uses the name "l2"'],
      ['instruction', 'add-f32', 'already uses the name "add-f32"'],
      ['component', "it's", 'cannot name a plugin'],
      ['component', 'used', 'it is not empty'],
    ]) {
      const error = await createPlugin(kind, folder.path(name)).catch((error) => error);
      expect(error).to.be.instanceOf(InputError).with.property('message').that.includes(reason);
    }
  });
});
