import { expect } from 'chai';
import { kernelBytes } from '../../code-object/fixtures.ts';
import { modes, rejection } from '../../support/simulate.ts';
import { withModule } from '../../support/with-module.ts';

describe("gfx803 device functions that load hidden arguments from clang 19's null pointer", () => {
  const run = (first: number, mode: (typeof modes)[number]) =>
    withModule(
      kernelBytes('stray-arguments.gfx803'),
      'gfx803',
      async (host, module) => {
        const values = host.upload(Int32Array.of(first, 20, 300));
        host.launch(module.kernel('through_flat_pointers'), { grid: 3, workgroup: 3, args: [values] });
        expect([...(await values.read())]).to.deep.equal([2 * first, 41, 602]);
      },
      { mode, set: { 'cu.count': 1 } },
    );

  for (const mode of modes) it(`get both apertures in ${mode} mode`, () => run(7, mode));

  it('reach their trap', async () => {
    expect(String(await rejection(run(-1, 'functional')))).to.include('s_trap 2');
  });
});
