import {
  createSimulation,
  type HostProcess,
  type Module,
  type Simulation,
  type TypedArray,
} from '../../../src/index.ts';
import { defaultConfigs } from '../../../src/runtime/launch/code-source.ts';

const BUILD_TIMEOUT_MS = 300_000;

/**
 * Call it in a `describe`, whose tests then share one module. The function that comes back runs a kernel
 * `(input, output)` on `items` work-items, and gives `outputsEach` elements of the input's type for each of them.
 */
export function moduleUnderTest(target: string, build: () => Promise<string>) {
  let simulation: Simulation | undefined;
  let host: HostProcess;
  let module: Module;
  before(async function () {
    this.timeout(BUILD_TIMEOUT_MS);
    const codeObject = await build();
    simulation = await createSimulation({ config: defaultConfigs[target], mode: 'functional', set: { 'cu.count': 4 } });
    host = simulation.createProcess();
    module = await host.loadModule(codeObject);
  });
  after(() => simulation?.close());

  return async <Data extends TypedArray>(kernel: string, data: Data, items: number, outputsEach: number) => {
    const input = host.upload(data);
    const output = host.allocate(input.type, items * outputsEach);
    host.launch(module.kernel(kernel), { grid: items, workgroup: 64, args: [input, output] });
    return output.read();
  };
}
