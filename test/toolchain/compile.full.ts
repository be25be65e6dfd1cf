import { existsSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { packagePath } from '../../src/base/package-root.ts';
import { selectCodeObject } from '../../src/code-object/read.ts';
import { compile } from '../../src/toolchain/compile.ts';
import { kernelPath } from '../code-object/fixtures.ts';
import { gcnsim } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch-folder.ts';
import { requireCompiler } from '../support/tools.ts';

describe('gcnsim compile', () => {
  const folder = scratchFolder();
  const run = (...args: string[]) => gcnsim(['compile', ...args], { cwd: folder.path() });
  const built = (name: string) => selectCodeObject(readFileSync(folder.path(name)), name);

  before(async function () {
    await requireCompiler(this);
  });

  it('passes the target, the version and flags on, and takes file names as text', async () => {
    const name = '@a $(touch b); c.cl';
    folder.write(name, '\ufeffkernel void NAME(global float *x) {\r\n  x[0] = sin(x[1]);\r\n}\r\n');
    const options = ['--target', 'gfx906:xnack-', '--code-object-version', '4', '-o', 'k.co'];
    expect(run(name, ...options, '--', '-DNAME=wave')).to.deep.equal({ status: 0, stdout: '', stderr: '' });
    expect(await built('k.co')).to.include({ targetId: 'gfx906:xnack-', version: 4 });
    expect((await built('k.co')).kernels[0].name).to.equal('wave');
    expect(existsSync(folder.path('b'))).to.equal(false);
  });

  it('names the output after the source', async () => {
    expect(run(kernelPath('preload.s'), '--target', 'gfx942').status).to.equal(0);
    expect((await built('preload.hsaco')).kernels[0].name).to.equal('preload');
  });

  it('keeps a printf that is in a header, and shows each warning once', async () => {
    folder.write('log.h', '#warning careful\n#define LOG(x) printf("%d", x)\n');
    folder.write('log.cl', '#include "log.h"\nkernel void k(int x) { LOG(x); }\n');
    expect(run('log.cl').stderr.match(/warning: careful/g)).to.have.length(1);
    expect((await built('log.hsaco')).printfFormats).to.deep.equal(['1:1:4:%d']);
  });

  it("shows the compiler's errors, and writes nothing", () => {
    folder.write('bad.cl', 'kernel void k(void) { oops; }\n');
    const { status, stderr } = run('bad.cl');
    expect(status).to.equal(2);
    expect(stderr).to.include("bad.cl:1:23: error: use of undeclared identifier 'oops'");
    expect(existsSync(folder.path('bad.hsaco'))).to.equal(false);
  });

  it('builds the same HIP code object wherever the source is', async () => {
    const text = readFileSync(packagePath('test', 'code-object', 'program.hip'));
    const build = (name: string) =>
      compile({ source: folder.write(name, text), target: 'gfx942', flags: ['-DUNIT=2'] });
    const [first, second] = [await build('one/k.hip'), await build('other/k.hip')];
    expect((await selectCodeObject(first.bytes, 'k')).kernels[0].name).to.equal('reverse2');
    expect(Buffer.compare(first.bytes, second.bytes)).to.equal(0);
  });
});
