import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { packagePath } from '../../src/base/package-root.ts';
import { gcnsim } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch-folder.ts';

describe('--slowdown', () => {
  const folder = scratchFolder();

  it('keeps the report of the shared run when a run alone cannot start', () => {
    folder.write('gone.yaml', 'extends: r9nano');
    const options = { cwd: folder.path(), env: { ...process.env, XDG_CACHE_HOME: packagePath('.cache') } };
    const flags = ['--slowdown', '--config=gone.yaml', '--report=r.json'];
    const { status, stderr } = gcnsim(['exec', ...flags, '--', 'rm', 'gone.yaml', ':::', 'true'], options);
    expect(status, stderr).to.equal(2);
    expect(stderr).to.contain('no config file gone.yaml');
    const { partial, processes, sharing } = JSON.parse(readFileSync(folder.path('r.json'), 'utf8'));
    expect([partial, processes.length, sharing]).to.deep.equal([false, 2, undefined]);
  }).timeout(120_000);
});
