import { linkSync, symlinkSync } from 'node:fs';
import { expect } from 'chai';
import { InputError } from '../../../src/base/errors.ts';
import { findConfigFiles } from '../../../src/jobs/config-files.ts';
import { checkOutputs } from '../../../src/jobs/outputs.ts';
import { createWorkloadJob } from '../../../src/jobs/workload-job.ts';
import { itRefuses } from './refusals.ts';
import { LENGTH, saxpyFolder } from './saxpy-folder.ts';

describe('an output that names an input', () => {
  const { folder, workload, run } = saxpyFolder();
  const own = (name) => folder.path(`my kernels/${name}`);
  const check = async (changes, options: any = {}) => {
    const job = await createWorkloadJob(folder.path(workload(changes, 'w.yaml')), {});
    const configFiles = await findConfigFiles(options.config);
    return () => checkOutputs([job], { longRun: {}, ...options }, configFiles);
  };

  before(() => {
    folder.write('my kernels/expected.bin', Buffer.alloc(4 * LENGTH));
    symlinkSync('x.bin', own('soft.bin'));
    linkSync(own('x.bin'), own('hard.bin'));
    symlinkSync('.', own('here'));
    folder.write('my kernels/k.cl', '#include "first.h"');
    folder.write('my kernels/first.h', '#include "first.h"\n  # include <second.h>');
    folder.write('my kernels/headers/second.h', '');
    folder.write('my kernels/top.yaml', 'extends: base.yaml');
    folder.write('my kernels/base.yaml', 'extends: r9nano\nplugins: [./plugin]');
    folder.write('my kernels/plugin.ts', "import './helper';");
    folder.write('my kernels/helper.ts', '');
  });

  for (const save of ['x.bin', 'soft.bin', 'hard.bin', 'here/x.bin', 'expected.bin', 'k.hsaco', 'w.yaml']) {
    it(`is refused for save: ${save}`, async () => {
      expect(await check({ y: { save, expect: 'expected.bin' } })).to.throw(InputError, 'would overwrite an input');
    });
  }

  it('is refused for a source, and for what that includes', async () => {
    const code = { codeObject: undefined, source: 'k.cl', flags: ['-I', own('headers')] };
    for (const save of ['k.cl', 'first.h', 'headers/second.h'])
      expect(await check({ ...code, y: { save } }), save).to.throw(InputError, 'would overwrite an input');
  });

  it('is refused for a config, its base, a plugin and what that imports', async () => {
    const uses = {
      'top.yaml': 'the config',
      'base.yaml': 'the config',
      'plugin.ts': 'a plugin',
      'helper.ts': 'a plugin',
    };
    for (const [name, use] of Object.entries(uses)) {
      const options = { config: own('top.yaml'), instructionTrace: { file: own(name) } };
      expect(await check({}, options), name).to.throw(InputError, `would overwrite ${use}`);
    }
  });

  it('is refused for two outputs that a dangling link joins', async () => {
    symlinkSync('new.bin', own('dangling.json'));
    const options = { report: [own('dangling.json')] };
    expect(await check({ y: { save: 'new.bin' } }, options)).to.throw(InputError, 'would overwrite a buffer');
  });

  it('is not confused with another name', async () => {
    expect((await check({ y: { save: 'y.bin' } }, { config: own('top.yaml') }))()).to.equal(1);
  });

  itRefuses(run, { 'the command line': [() => [workload({ y: { save: 'x.bin' } })], 'x.bin', 'would overwrite'] });
});
