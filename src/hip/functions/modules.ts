import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError } from '../../base/errors.ts';
import type { DeviceBuffer } from '../../runtime/api.ts';
import type { Call, HipFunction, HipFunctions } from '../call.ts';
import { readImage } from '../fat-binaries.ts';
import { type StatusName, fail } from '../status.ts';

/** Gives the simulator's explanation of a mistake the status that HIP has for it. */
export async function orStatus<Result>(status: StatusName, action: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await action();
  } catch (error) {
    if (error instanceof InputError) fail(status, error.message);
    throw error;
  }
}

async function load(call: Call, source: string | Uint8Array): Promise<void> {
  call.host.selectGpu(call.device().gpu);
  const module = await orStatus('InvalidKernelFile', () => call.host.loadModule(source));
  call.setWord(0, call.process.modules.add({ module, functions: new Map() }));
}

const loadData: HipFunction = (call) => load(call, readImage(call.memory, call.word(1)));
const variableAt = (call: Call): Promise<DeviceBuffer> =>
  call.process.fatBinaries.variable(call.word(1), call.device().gpu);
const register: HipFunction = (call) => call.process.fatBinaries.register(call.word(0), call.word(1), call.string(3));

export const moduleFunctions: HipFunctions = {
  // The wrapper has a magic number and a version, then the address of the bundle.
  __hipRegisterFatBinary: (call) => call.process.fatBinaries.add(call.memory.words(call.word(0), 2)[1]),
  // It runs as the program ends, and is the last chance for what kernels print to reach it.
  __hipUnregisterFatBinary: (call) => call.process.waitFor(call.host.synchronize()),
  __hipRegisterFunction: register,
  __hipRegisterVar: register,
  async __hipRegisterManagedVar(call) {
    const { memory, process, thread } = call;
    const [initialValue, sizeBytes] = [call.word(2), call.word(4)];
    if (call.host.devices.length === 0) return call.setWord(1, initialValue);
    const address = await process.allocations.allocateShared(thread, sizeBytes, 'managed', 0);
    process.allocations.keepThroughReset(address);
    memory.write(address, memory.read(initialValue, sizeBytes));
    call.setWord(1, address);
    process.fatBinaries.registerManaged(call.word(0), call.string(3), address);
  },
  hipGetSymbolAddress: async (call) => call.setWord(0, (await variableAt(call)).address),
  hipGetSymbolSize: async (call) => call.setWord(0, (await variableAt(call)).sizeBytes),
  hipKernelNameRefByPtr: (call) =>
    call.process.constantString(call.thread, call.process.fatBinaries.nameOf(call.word(0)) ?? ''),
  hipKernelNameRef: (call) => call.process.constantString(call.thread, call.process.functions.get(call.word(0)).name),

  hipModuleLoad(call) {
    const path = resolve(call.memory.workingFolder, call.string(1));
    return existsSync(path) ? load(call, path) : fail('FileNotFound', `there is no ${path}`);
  },
  hipModuleLoadData: loadData,
  hipModuleLoadDataEx: loadData,
  hipModuleUnload(call) {
    for (const handle of call.process.modules.take(call.word(0)).functions.values())
      call.process.functions.take(handle);
  },
  async hipModuleGetFunction(call) {
    const { module, functions } = call.process.modules.get(call.word(1));
    const name = call.string(2);
    if (!functions.has(name))
      functions.set(name, call.process.functions.add(await orStatus('NotFound', () => module.kernel(name))));
    call.setWord(0, functions.get(name)!);
  },
  async hipModuleGetGlobal(call) {
    const { module } = call.process.modules.get(call.word(2));
    const { address, sizeBytes } = await orStatus('NotFound', () => module.symbol(call.string(3), 'u8'));
    if (call.word(0) !== 0) call.setWord(0, address);
    if (call.word(1) !== 0) call.setWord(1, sizeBytes);
  },
};
