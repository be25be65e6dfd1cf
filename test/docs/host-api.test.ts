import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { packagePath } from '../../src/base/package-root.ts';
import { scratchFolder } from '../support/scratch-folder.ts';
import { kernelFile, modes } from '../support/simulate.ts';

describe('the examples in docs/reference/host-api.md', () => {
  const folder = scratchFolder();
  const page = readFileSync(packagePath('docs', 'reference', 'host-api.md'), 'utf8');
  const examples = [...page.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code);

  it('start with a program of at most ten lines', () => {
    expect(examples[0].trim().split('\n')).to.have.length.at.most(10);
  });

  for (const mode of modes) {
    it(`run in ${mode} mode`, async () => {
      const program = examples
        .join('')
        .replace("'gcnsim'", JSON.stringify(pathToFileURL(packagePath('src', 'index.ts'))))
        .replace("'saxpy.hsaco'", `new URL(${JSON.stringify(kernelFile('queues'))})`)
        .replace("mode: 'timing'", `mode: '${mode}'`)
        .replaceAll('console.log', 'lines.push');
      const file = folder.write(`${mode}.mts`, `export const lines = [];\n${program}`);
      const [first, simulatedNs, second, elapsedNs] = (await import(pathToFileURL(file).href)).lines;
      expect([first, second]).to.deep.equal([2.5 * 100, 2 * 100 + 1]);
      expect(Math.min(simulatedNs, elapsedNs)).to.be.above(1000);
    });
  }
});
