import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { packagePath } from '../../src/package-root.ts';
import { cliPath } from '../support/cli.ts';

describe('the code cache of the command line', () => {
  it('is one that V8 accepts', () => {
    const script = join(dirname(cliPath()), /cli-\w+\.js/.exec(readFileSync(cliPath(), 'utf8'))![0]);
    const program = `import { compileScript } from '${pathToFileURL(packagePath('src', 'packaging', 'cached-script.ts')).href}';
console.log(compileScript(process.argv[1]).cachedDataRejected);`;
    const args = ['--import', 'tsx', '--input-type=module', '--eval', program, script];
    expect(spawnSync(process.execPath, args, { cwd: packagePath(), encoding: 'utf8' }).stdout).to.equal('false\n');
  });
});
