import { readFileSync } from 'node:fs';
import { packagePath } from '../../base/package-root.ts';

const EXAMPLE_MNEMONIC = 'v_hamming_u32';
/** With the code object, so that the first run needs no compiler. */
const KERNEL_FILES = ['workload.yaml', 'hamming.cl', 'hamming.gfx803.hsaco'];

export function mnemonicOf(name: string): string {
  return `v_${name.replace(/^v_/, '').replaceAll('-', '_')}`;
}

function testText(name: string): string {
  return `import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { createSimulation } from 'gcnsim';

const beside = (file: string): string => fileURLToPath(new URL(file, import.meta.url));

describe('${name}', () => {
  for (const mode of ['functional', 'timing'] as const) {
    it(\`takes part in running a kernel in \${mode} mode\`, async () => {
      const simulation = await createSimulation({ config: beside('config.yaml'), mode });
      const host = simulation.createProcess();
      const module = await host.loadModule(beside('hamming.gfx803.hsaco'));
      const [codes, totals] = [host.upload(Uint32Array.of(0b000, 0b110)), host.allocate('u32', 2)];
      host.launch(module.kernel('distances'), { grid: 2, workgroup: 2, args: [codes, totals, 3] });
      // The distances to the keys 0, 1 and 2.
      expect([...(await totals.read())]).to.deep.equal([0 + 1 + 1, 2 + 3 + 1]);
    });
  }
});
`;
}

/** An instruction needs a kernel that uses it, so its starter is the example plugin under another mnemonic. */
export function instructionFiles(name: string): Record<string, string | Uint8Array> {
  const example = (file: string): Buffer => readFileSync(packagePath('samples', 'plugins', 'new-instruction', file));
  return {
    ...Object.fromEntries(KERNEL_FILES.map((file) => [file, example(file)])),
    [`${name}.ts`]: example('new-instruction.ts').toString().replace(EXAMPLE_MNEMONIC, mnemonicOf(name)),
    [`${name}.test.ts`]: testText(name),
  };
}
