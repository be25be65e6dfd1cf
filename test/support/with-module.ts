import { createSimulation, type HostProcess, type Module, type SimulationOptions } from '../../src/index.ts';
import { defaultConfigs } from '../../src/runtime/launch/code-source.ts';

/** Loads a file on the GPU for `target` and calls `use`. Returns what its kernels printed. */
export async function withModule(
  source: string | Uint8Array,
  target: string,
  use: (host: HostProcess, module: Module) => Promise<void> | void,
  options: SimulationOptions = {},
) {
  let printed = '';
  const onPrint = (text: string) => void (printed += text);
  const config = defaultConfigs[target.split(':')[0]];
  const simulation = await createSimulation({ config, mode: 'functional', onPrint, ...options });
  try {
    const host = simulation.createProcess();
    await use(host, await host.loadModule(source));
    await host.synchronize();
  } finally {
    simulation.close();
  }
  return printed;
}
