import { inspect } from 'node:util';
import { InputError, SimulationError } from '../../base/errors.ts';
import type { Dimensions } from '../../protocol/kernel/launch.ts';
import type { LaunchOptions } from '../api.ts';
import type { Platform } from '../platform/platform.ts';
import { volume } from './launch-geometry.ts';
import type { LaunchPart, PreparedLaunch } from './prepared-launch.ts';

/** Each work-group's index is listed for its GPU. */
const MAX_SPREAD_WORK_GROUPS = 2 ** 26;

/** Divides a launch among the GPUs that it asks for. A GPU that gets no work-group has no part. */
export function divideLaunch(
  platform: Platform,
  { kernel, packet }: PreparedLaunch,
  streamGpu: number,
  wanted: LaunchOptions['gpus'],
): LaunchPart[] {
  const gpus = chooseGpus(platform, kernel.name, wanted) ?? [streamGpu];
  if (gpus.length === 1) return [{ gpu: gpus[0] }];
  const [x, y, z] = packet.gridSize.map((size, axis) => Math.ceil(size / packet.workGroupSize[axis]));
  const workGroups: Dimensions = Object.freeze([x, y, z] as const);
  // The policy may be a plugin's.
  const launch = Object.freeze({
    kernelName: kernel.name,
    workGroups,
    workGroupCount: volume(workGroups),
    parts: gpus.length,
  });
  if (launch.workGroupCount > MAX_SPREAD_WORK_GROUPS) {
    throw new InputError(
      `${kernel.name}: a launch over several GPUs can have ${MAX_SPREAD_WORK_GROUPS} work-groups, and this has ` +
        `${launch.workGroupCount}. Split it into several launches.`,
    );
  }
  const { partition } = platform;
  if (!partition) throw new InputError(`${kernel.name}: the config has no commandProcessor.partition to spread it by.`);
  const indices = gpus.map((): number[] => []);
  for (let index = 0; index < launch.workGroupCount; index++) {
    const part = partition.partOf(index, launch);
    if (part in indices) indices[part].push(index);
    else
      throw new SimulationError(`commandProcessor.partition chose part ${inspect(part)}, of 0 to ${gpus.length - 1}.`);
  }
  return gpus.flatMap((gpu, part) => (indices[part].length > 0 ? partOf(gpu, Uint32Array.from(indices[part])) : []));
}

function partOf(gpu: number, indices: Uint32Array): LaunchPart {
  return { gpu, workGroups: { count: indices.length, gridIndexOf: (index) => indices[index] } };
}

function chooseGpus(platform: Platform, kernelName: string, wanted: LaunchOptions['gpus']): number[] | undefined {
  const isList = Array.isArray(wanted) && wanted.length > 0 && new Set(wanted).size === wanted.length;
  if (wanted !== undefined && wanted !== 'all' && !isList) {
    throw new InputError(`${kernelName}: gpus is ${inspect(wanted)}. Give 'all', or a list of different GPUs.`);
  }
  const listed = typeof wanted === 'object' ? wanted.map((gpu) => platform.checkGpu(gpu)) : undefined;
  return wanted === 'all' || platform.model.unifiesGpus ? [...platform.gpus.keys()] : listed;
}
