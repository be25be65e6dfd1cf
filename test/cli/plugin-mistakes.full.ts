import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { createPlugin } from '../../src/cli/plugin/create-plugin.ts';
import { gcnsim } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch-folder.ts';

const VECTOR_ADD = ['vector-add', '--param', 'length=64'];
const REPLY = 'up.reply(original, new MemoryReply(original));';

/** Each changes one place in a starter. */
const mistakes = {
  'a second reply': [
    'component',
    [REPLY, REPLY + REPLY],
    /^gpu0.mine \(mine, from .*replied twice.*\nIt was thrown in .*mine.ts:\d+/,
  ],
  'a message that a built-in component cannot use': [
    'component',
    ['request.forward()', 'new MemoryReply(request)'],
    /next to mine, from .\/mine.ts\) failed at/,
  ],
  'an exception in an async function': [
    'component',
    ['statistics.requests.add();', 'void (async () => null.x)();'],
    /^A plugin failed outside simulated time.*\nIt was thrown in .*mine.ts:\d+/m,
  ],
  'a line without a size': ['line-storage', ['return bytes', 'bytes'], /whose storage is mine.*gave a line NaN bytes/],
  'a frame out of line': ['frame-allocation', ['return offset', 'return 1'], /driver.frames: a frame's offset/],
  'a placement that returns nothing': [
    'placement',
    ['return [', '['],
    /privateSegment.placement answered undefined/,
    ['private-array', '--param', 'length=64'],
  ],
  'a partition that returns nothing': [
    'partition',
    ['return ((', '(('],
    /commandProcessor.partition chose part undefined/,
    ['unified-memory'],
  ],
};

describe("a plugin's mistake is named, with exit code 3", () => {
  const folder = scratchFolder();

  for (const [title, [kind, [right, wrong], message, workload = VECTOR_ADD]] of Object.entries(mistakes)) {
    it(title, async () => {
      const cwd = folder.path(`${title}/mine`);
      await createPlugin(kind, cwd);
      folder.write(`${title}/mine/mine.ts`, readFileSync(`${cwd}/mine.ts`, 'utf8').replace(right, wrong));
      const { status, stderr } = gcnsim(['run', workload, '--config', 'config.yaml'].flat(), { cwd });
      expect(stderr).to.match(message);
      expect(status).to.equal(3);
    });
  }
});
