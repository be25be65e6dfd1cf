import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect } from 'chai';
import { InputError } from '../../src/base/errors.ts';
import { packagePath } from '../../src/base/package-root.ts';
import { Binary } from '../../src/code-object/binary.ts';
import { ElfFile } from '../../src/code-object/elf.ts';
import { readSourceLines } from '../../src/code-object/source-lines.ts';
import { compileFile } from '../support/compile.ts';
import { requireCompiler, requireTool, runTool } from '../support/tools.ts';

const elfOf = (bytes) => new ElfFile(new Binary(bytes, 'test'));

for (const flags of [['-gdwarf-2'], ['-gdwarf-4'], ['-gdwarf-5'], ['-gdwarf-5', '-O0']]) {
  describe(`the line table of ${flags.join(' ')}`, () => {
    let file;
    before(async function () {
      await requireCompiler(this, 'clang-19', 'gfx803');
      file = await compileFile(packagePath('test', 'kernels', 'geometry-v5.cl'), {
        target: 'gfx803',
        flags: ['-cl-std=CL2.0', ...flags],
      });
    });

    it('gives each address the line that llvm-addr2line gives', async function () {
      const elf = elfOf(readFileSync(file));
      const lines = readSourceLines(elf);
      const { address, sizeBytes } = elf.sections.find(({ name }) => name === '.text');
      const offsets = Array.from({ length: Math.min(sizeBytes / 4, 4000) }, (_, index) => address + 4 * index);
      const args = ['-s', '-e', file, ...offsets.map((offset) => offset.toString(16))];
      const expected = (await runTool(requireTool(this, 'llvm-addr2line-19'), args)).trim().split('\n');
      const found = offsets.map((offset) => lines.findLast((entry) => entry.offset <= offset));
      expect(found.map((entry) => (entry?.line ? `${basename(entry.file)}:${entry.line}` : ''))).to.deep.equal(
        expected.map((text) => text.replace(/ \(discriminator.*/, '').replace(/.*:0$/, '')),
      );
      expect(new Set(expected).size).to.be.above(5);
    });

    it('ends in a result or an InputError, whatever its bytes', () => {
      const bytes = readFileSync(file);
      const { fileOffset, sizeBytes } = elfOf(bytes).sections.find(({ name }) => name === '.debug_line');
      const change = fc.tuple(fc.nat(Math.min(sizeBytes - 1, 200)), fc.nat(255));
      const survives = fc.property(fc.array(change, { maxLength: 4 }), (changes) => {
        const damaged = Uint8Array.from(bytes);
        for (const [at, value] of changes) damaged[fileOffset + at] = value;
        try {
          readSourceLines(elfOf(damaged));
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
        }
      });
      fc.assert(survives, { seed: 1, numRuns: 300 });
    });
  });
}
