import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { packagePath } from '../../src/base/package-root.ts';
import { withImportedConstants } from '../../src/packaging/inline-constants.ts';
import { cliPath } from '../support/cli.ts';

describe('inlining constants', () => {
  it('works out each from those before it, and keeps the lines', () => {
    expect(withImportedConstants('const BITS = 0x9;\n\nexport const MASK = 2 ** BITS - 1; // why')).to.equal(
      "import { value as BITS } from 'constant:9';\n\nimport { value as MASK } from 'constant:511'; export { MASK };",
    );
  });

  it('leaves what is no plain number, what needs an import, and the text of a template', () => {
    const source = [
      'const BIG = 5n;',
      'const ZERO = -0;',
      'const ROW = LANES * 4;',
      'const ROOT = Math.sqrt(5);',
      'const template = `',
      'const WAYS = 4;',
      '`;',
    ].join('\n');
    expect(withImportedConstants(source)).to.equal(source);
  });

  it("leaves no use of the event queue's constants in the command line", () => {
    const [script] = /cli-\w+\.js/.exec(readFileSync(cliPath(), 'utf8'))!;
    expect(readFileSync(packagePath('src/engine/regions/event-queue.ts'), 'utf8')).to.include('RANK_BITS');
    expect(readFileSync(packagePath('dist', script), 'utf8').includes('RANK_BITS')).to.equal(false);
  });
});
