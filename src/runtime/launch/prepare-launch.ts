import { inspect } from 'node:util';
import { InputError } from '../../base/errors.ts';
import type { Kernel } from '../../code-object/code-object.ts';
import type { Extent, LaunchOptions, ModuleKernel } from '../api.ts';
import { checkOptions, checkWholeNumber } from '../checks.ts';
import { RuntimeBuffer } from '../memory/device-buffer.ts';
import type { ProcessContext } from '../platform/process-context.ts';
import { writeHiddenArguments } from './hidden-arguments.ts';
import { copyArguments, packArguments, type PackedArguments } from './kernel-arguments.ts';
import { checkExtent, checkGeometry, checkGlobalOffset, checkWorkGroup, volume } from './launch-geometry.ts';
import { RuntimeKernel } from './module.ts';
import { checkWholeWorkGroups, largestWholeWorkGroup } from './partial-work-groups.ts';
import type { PreparedLaunch } from './prepared-launch.ts';

/** Each lane's share of the 4 GiB that a wave's scratch offset can span. */
const MAX_STACK_BYTES = 2 ** 26;
const OPTIONS: readonly (keyof LaunchOptions)[] = [
  'grid',
  'workgroup',
  'args',
  'argumentBytes',
  'globalOffset',
  'dynamicLdsBytes',
  'stackBytes',
  'gpus',
  'allowPartialWorkGroups',
];

/** Checks a launch, and lays out its arguments. It changes nothing. */
export function prepareLaunch(
  context: ProcessContext,
  target: ModuleKernel,
  options: LaunchOptions,
  queueAddress: number,
): PreparedLaunch {
  if (!(target instanceof RuntimeKernel)) {
    throw new InputError(`launch takes a kernel from module.kernel(name), not ${inspect(target, { depth: -1 })}.`);
  }
  const { program, kernel } = target.loadedBy(context);
  checkOptions('launch', options, OPTIONS);
  const { dynamicLdsBytes = 0, stackBytes, allowPartialWorkGroups = false } = options;
  if (typeof allowPartialWorkGroups !== 'boolean') {
    throw new InputError(
      `${kernel.name}: allowPartialWorkGroups is true or false, not ${inspect(allowPartialWorkGroups)}.`,
    );
  }
  checkWholeNumber(`${kernel.name}: dynamicLdsBytes`, dynamicLdsBytes);
  if (stackBytes !== undefined) checkWholeNumber(`${kernel.name}: stackBytes`, stackBytes, 0, MAX_STACK_BYTES);
  const { bytes, groupSegmentBytes } = argumentsOf(context, kernel, options, dynamicLdsBytes);
  const addedLdsBytes = groupSegmentBytes - kernel.descriptor.groupSegmentBytes;
  const needsWholeGroups = kernel.assumesWholeWorkGroups && !allowPartialWorkGroups;
  const gridToDivide = needsWholeGroups ? options.grid : undefined;
  const { workgroup = automaticWorkGroup(target, kernel, addedLdsBytes, gridToDivide) } = options;
  const { grid = automaticGrid(target, kernel, workgroup, groupSegmentBytes) } = options;
  const geometry = checkGeometry(kernel, grid, workgroup);
  const globalOffset = checkGlobalOffset(kernel, options.globalOffset ?? 0);
  const needs = target.needs(volume(geometry.workGroupSize), groupSegmentBytes, stackBytes);
  target.checkFits(needs);
  if (needsWholeGroups) checkWholeWorkGroups(kernel, geometry);
  writeHiddenArguments(kernel, bytes, { geometry, globalOffset, dynamicLdsBytes, queueAddress });
  const packet = {
    kind: 'dispatch',
    ...geometry,
    privateSegmentBytes: needs.privateBytes,
    groupSegmentBytes,
    kernelObject: program.kernelObject(kernel),
  } as const;
  return { index: context.launchCount, program, kernel, kernargBytes: bytes, packet };
}

function argumentsOf(
  context: ProcessContext,
  kernel: Kernel,
  { args, argumentBytes }: LaunchOptions,
  dynamicLdsBytes: number,
): PackedArguments {
  if (argumentBytes === undefined) {
    return packArguments(kernel, args ?? [], dynamicLdsBytes, (argument) =>
      argument instanceof RuntimeBuffer ? argument.addressFor(context) : undefined,
    );
  }
  if (args !== undefined) throw new InputError(`${kernel.name}: give either args or argumentBytes, not both.`);
  return copyArguments(kernel, argumentBytes, dynamicLdsBytes);
}

function automaticWorkGroup(
  target: RuntimeKernel,
  kernel: Kernel,
  addedLdsBytes: number,
  gridToDivide?: Extent,
): Extent {
  const required = kernel.requiredWorkGroupSize;
  if (required) return required.slice(0, Math.max(required.findLastIndex((size) => size > 1) + 1, 1));
  const { workGroupSize } = target.suggestLaunch(addedLdsBytes);
  if (gridToDivide === undefined) return workGroupSize;
  return largestWholeWorkGroup(checkExtent(kernel, 'grid', gridToDivide)[0], workGroupSize);
}

/** Fills the device along x. */
function automaticGrid(target: RuntimeKernel, kernel: Kernel, workgroup: Extent, ldsBytes: number): Extent {
  const workGroups = Math.max(target.workGroupsPerDevice(volume(checkWorkGroup(kernel, workgroup)), ldsBytes), 1);
  return [workgroup].flat().map((size, axis) => (axis === 0 ? size * workGroups : size));
}
