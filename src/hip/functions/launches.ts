import type { ModuleKernel, Stream } from '../../runtime/api.ts';
import { Call, type HipFunction, type HipFunctions } from '../call.ts';
import { Status, fail } from '../status.ts';
import { orStatus } from './modules.ts';

interface Launch {
  readonly kernel: ModuleKernel;
  readonly stream: Stream;
  /** In work-items. */
  readonly grid: readonly number[];
  readonly workgroup: readonly number[];
  readonly dynamicLdsBytes: number;
  readonly argumentBytes: Buffer;
}

const LaunchParameter = { bufferPointer: 1, bufferSize: 2 } as const;
const MOST_ARGUMENT_BYTES = 2 ** 20;
const CONFIGURATION_WORDS = 6;

/** A handle from the module API, or the host's address of a `__global__` function. */
async function kernelAt(call: Call, position: number, gpu: number = call.device().gpu): Promise<ModuleKernel> {
  const { functions, fatBinaries } = call.process;
  const handle = call.word(position);
  return functions.has(handle) ? functions.get(handle) : fatBinaries.kernel(handle, gpu);
}

/** From an array with a pointer to each argument. */
function gatherArguments({ memory }: Call, { parameters }: ModuleKernel, array: number): Buffer {
  const last = parameters.at(-1);
  const bytes = Buffer.alloc(last ? last.offset + last.sizeBytes : 0);
  for (const [index, pointer] of memory.words(array, parameters.length).entries()) {
    const { offset, sizeBytes } = parameters[index];
    memory.readInto(pointer, bytes.subarray(offset, offset + sizeBytes));
  }
  return bytes;
}

/** From the `extra` list of the module API. */
function packedArguments({ memory }: Call, list: number): Buffer {
  const [firstKey, first, secondKey, second] = memory.words(list, 4);
  const values = { [firstKey]: first, [secondKey]: second };
  const [sizeBytes] = memory.words(values[LaunchParameter.bufferSize] ?? 0, 1);
  if (sizeBytes > MOST_ARGUMENT_BYTES) fail('InvalidValue');
  return memory.read(values[LaunchParameter.bufferPointer] ?? 0, sizeBytes);
}

async function launch(call: Call, { kernel, stream, ...options }: Launch, eventsAt?: number): Promise<void> {
  const { allocations, events } = call.process;
  const stackBytes = kernel.attributes.dynamicStack ? call.process.stackBytes : undefined;
  const { argumentBytes, dynamicLdsBytes } = options;
  const [start, stop] = [0, 1].map((which) =>
    eventsAt && call.word(eventsAt + which) ? events.get(call.word(eventsAt + which)) : undefined,
  );
  const [ldsBytes, { ldsBytesPerCu }] = [kernel.attributes.ldsBytes + dynamicLdsBytes, call.device()];
  if (ldsBytes > ldsBytesPerCu)
    fail('InvalidValue', `${kernel.name} needs ${ldsBytes} bytes of LDS, of ${ldsBytesPerCu}`);
  for (const { offset, sizeBytes } of kernel.parameters) {
    if (sizeBytes !== 8 || offset + 8 > argumentBytes.length) continue;
    const pointer = Number(argumentBytes.readBigUInt64LE(offset));
    if (allocations.mirrorAt(pointer))
      argumentBytes.writeBigUInt64LE(BigInt(allocations.deviceAddressOf(pointer)), offset);
  }
  allocations.push();
  if (start) start.recorded = stream.record();
  await orStatus('InvalidConfiguration', () => stream.launch(kernel, { ...options, stackBytes }));
  if (stop) stop.recorded = stream.record();
  await call.process.noteLaunch();
  // As in ROCm 5. Programs ask hipGetLastError how a launch went, without first clearing errors that they handled.
  call.thread.lastStatus = Status.Success;
}

const inWorkItems = (groups: readonly number[], workgroup: readonly number[]): number[] =>
  groups.map((count, axis) => count * workgroup[axis]);

/** (function, grid, block, arguments, shared bytes, stream), then perhaps two events. */
const launchesByAddress =
  (takesEvents: boolean): HipFunction =>
  async (call) => {
    const stream = call.stream(7);
    const kernel = await kernelAt(call, 0, stream.gpu);
    const workgroup = call.dim3(3);
    const argumentBytes = gatherArguments(call, kernel, call.word(5));
    const grid = inWorkItems(call.dim3(1), workgroup);
    await launch(
      call,
      { kernel, stream, grid, workgroup, dynamicLdsBytes: call.word(6), argumentBytes },
      takesEvents ? 8 : undefined,
    );
  };

/** The extended form gives the grid in work-items, and takes two events. */
const launchesFromModule =
  (isExtended: boolean): HipFunction =>
  async (call) => {
    const [kernel, stream] = [await kernelAt(call, 0), call.stream(8)];
    const [size, block] = [1, 4].map((first) => [0, 1, 2].map((axis) => call.unsigned(first + axis)));
    // As ROCm does, so that a small grid is one whole block.
    const workgroup = isExtended ? block.map((items, axis) => Math.min(items, size[axis])) : block;
    const argumentBytes = call.word(10)
      ? packedArguments(call, call.word(10))
      : gatherArguments(call, kernel, call.word(9));
    const grid = isExtended ? size : inWorkItems(size, workgroup);
    await launch(
      call,
      { kernel, stream, grid, workgroup, dynamicLdsBytes: call.unsigned(7), argumentBytes },
      isExtended ? 11 : undefined,
    );
  };

const configure: HipFunction = ({ thread, words }) => {
  thread.configurations.push({ words: words.slice(0, CONFIGURATION_WORDS), argumentBytes: Buffer.alloc(0) });
};

const activeBlocks: HipFunction = async (call) =>
  call.setInt(0, (await kernelAt(call, 1)).occupancy(call.int(2), call.word(3)).workGroupsPerCu);

const bestBlockSize: HipFunction = async (call) => {
  const { workGroups, workGroupSize } = (await kernelAt(call, 2)).suggestLaunch(call.word(3), call.int(4) || undefined);
  call.setInt(0, workGroups);
  call.setInt(1, workGroupSize);
};

/** In the order of `hipFunction_attribute`. */
async function attributesAt(call: Call, position: number): Promise<number[]> {
  const { maxWorkGroupSize, ldsBytes, privateBytes, vgprs } = (await kernelAt(call, position)).attributes;
  const { target, ldsBytesPerCu } = call.device();
  const version = Number(target.slice(3, 5));
  return [maxWorkGroupSize, ldsBytes, 0, privateBytes, vgprs, version, version, 0, ldsBytesPerCu - ldsBytes, 0];
}

/** On AMD GPUs these are hints, and change nothing. */
const takesHint: HipFunction = async (call) => {
  await kernelAt(call, 0);
};

export const launchFunctions: HipFunctions = {
  __hipPushCallConfiguration: configure,
  __hipPopCallConfiguration(call) {
    const { words } = call.thread.configurations.pop() ?? fail('MissingConfiguration');
    const saved = new Call(call.process, call.thread, words);
    for (const position of [0, 1]) call.memory.setInts(call.word(position), ...saved.dim3(2 * position));
    for (const position of [2, 3]) call.setWord(position, saved.word(position + 2));
  },
  hipLaunchKernel: launchesByAddress(false),
  hipExtLaunchKernel: launchesByAddress(true),
  hipModuleLaunchKernel: launchesFromModule(false),
  _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j:
    launchesFromModule(true),
  _Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_:
    launchesFromModule(true),

  hipConfigureCall: configure,
  hipSetupArgument(call) {
    const configuration = call.thread.configurations.at(-1) ?? fail('MissingConfiguration');
    const [sizeBytes, offset] = [call.word(1), call.word(2)];
    const totalBytes = Math.max(configuration.argumentBytes.length, offset + sizeBytes);
    if (totalBytes > MOST_ARGUMENT_BYTES) fail('InvalidValue');
    configuration.argumentBytes = Buffer.concat([configuration.argumentBytes], totalBytes);
    call.memory.readInto(call.word(0), configuration.argumentBytes.subarray(offset, offset + sizeBytes));
  },
  async hipLaunchByPtr(call) {
    const { words, argumentBytes } = call.thread.configurations.pop() ?? fail('MissingConfiguration');
    const saved = new Call(call.process, call.thread, words);
    const [stream, workgroup] = [saved.stream(5), saved.dim3(2)];
    const kernel = await kernelAt(call, 0, stream.gpu);
    const grid = inWorkItems(saved.dim3(0), workgroup);
    await launch(call, { kernel, stream, grid, workgroup, dynamicLdsBytes: saved.word(4), argumentBytes });
  },

  hipOccupancyMaxActiveBlocksPerMultiprocessor: activeBlocks,
  hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags: activeBlocks,
  hipModuleOccupancyMaxActiveBlocksPerMultiprocessor: activeBlocks,
  hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags: activeBlocks,
  hipOccupancyMaxPotentialBlockSize: bestBlockSize,
  hipModuleOccupancyMaxPotentialBlockSize: bestBlockSize,
  hipModuleOccupancyMaxPotentialBlockSizeWithFlags: bestBlockSize,

  hipFuncGetAttribute: async (call) =>
    call.setInt(0, (await attributesAt(call, 2)).at(call.unsigned(1)) ?? fail('InvalidValue')),
  async hipFuncGetAttributes(call) {
    const [threads, ldsBytes, constantBytes, privateBytes, vgprs, version, , cacheMode, dynamicLdsBytes, carveout] =
      await attributesAt(call, 1);
    const [{ memory }, struct] = [call, call.word(0)];
    memory.setInts(struct, version, cacheMode);
    memory.setWords(struct + 8, constantBytes, privateBytes);
    memory.setInts(struct + 24, dynamicLdsBytes, threads, vgprs, carveout, version);
    memory.setWords(struct + 48, ldsBytes);
  },
  hipFuncSetAttribute: takesHint,
  hipFuncSetCacheConfig: takesHint,
  hipFuncSetSharedMemConfig: takesHint,
};
