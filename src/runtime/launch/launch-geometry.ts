import { inspect } from 'node:util';
import { alignUp } from '../../base/align.ts';
import { InputError } from '../../base/errors.ts';
import type { Kernel } from '../../code-object/code-object.ts';
import { WAVEFRONT_LANES } from '../../isa/target.ts';
import type { Dimensions, WorkGroupNeeds } from '../../protocol/kernel/launch.ts';
import type { Extent } from '../api.ts';

export const MAX_WORK_GROUP_SIZE = 1024;
/** A dispatch packet has 32 bits for each dimension of the grid. */
const MAX_GRID_SIZE = 2 ** 32 - 1;
const MAX_WORK_GROUPS = 2 ** 32 - 1;

export interface LaunchGeometry {
  readonly dimensions: number;
  readonly gridSize: Dimensions;
  readonly workGroupSize: Dimensions;
}

export function volume([x, y, z]: Dimensions): number {
  return x * y * z;
}

export function maxWorkGroupSizeOf(kernel: Kernel): number {
  return Math.min(kernel.maxWorkGroupSize, MAX_WORK_GROUP_SIZE);
}

/**
 * The default stack is only for a kernel that declares a dynamic one, which clang omits for recursive OpenCL. It takes
 * the place of the stack that the compiler assumed.
 */
export function workGroupNeeds(
  kernel: Kernel,
  workItems: number,
  ldsBytes: number,
  defaultStackBytes: number,
  stackBytes: number = kernel.descriptor.usesDynamicStack ? defaultStackBytes - kernel.assumedStackBytes : 0,
): WorkGroupNeeds {
  const { vgprs, sgprs, privateSegmentBytes } = kernel.descriptor;
  const privateBytes = alignUp(privateSegmentBytes + stackBytes, 4);
  return { waves: Math.ceil(workItems / WAVEFRONT_LANES), vgprs, sgprs, ldsBytes, privateBytes };
}

export function checkGeometry(kernel: Kernel, grid: Extent, workgroup: Extent): LaunchGeometry {
  const gridSize = checkExtent(kernel, 'grid', grid);
  const workGroupSize = checkWorkGroup(kernel, workgroup);
  const dimensions = typeof grid === 'number' ? 1 : grid.length;
  if (workGroupSize.some((size, axis) => axis >= dimensions && size > 1)) {
    throw new InputError(
      `${kernel.name}: the work-group ${inspect(workgroup)} has more dimensions than the grid ${inspect(grid)}. ` +
        'Give the grid in work-items, with a size for each dimension.',
    );
  }
  const workGroups = gridSize.reduce((count, size, axis) => count * Math.ceil(size / workGroupSize[axis]), 1);
  if (workGroups > MAX_WORK_GROUPS) {
    throw new InputError(
      `${kernel.name}: the grid ${inspect(grid)} has ${workGroups} work-groups, and the limit is ${MAX_WORK_GROUPS}. ` +
        'Split it into several launches.',
    );
  }
  return { dimensions, gridSize, workGroupSize };
}

export function checkWorkGroup(kernel: Kernel, workgroup: Extent): Dimensions {
  const size = checkExtent(kernel, 'workgroup', workgroup);
  const required = kernel.requiredWorkGroupSize;
  if (required?.some((requiredSize, axis) => requiredSize !== size[axis])) {
    throw new InputError(
      `${kernel.name} was compiled for a work-group of ${inspect(required)} (reqd_work_group_size), not ` +
        `${inspect(workgroup)}. Launch it with that size.`,
    );
  }
  const workItems = volume(size);
  const limit = maxWorkGroupSizeOf(kernel);
  if (workItems > limit) {
    const advice =
      workItems > MAX_WORK_GROUP_SIZE
        ? `No GPU takes more than ${MAX_WORK_GROUP_SIZE}: use a smaller one.`
        : `Use a smaller one, or compile it with __attribute__((amdgpu_flat_work_group_size(1, ${workItems}))).`;
    throw new InputError(
      `${kernel.name}: a work-group of ${workItems} work-items is too large, since the kernel allows ${limit}. ${advice}`,
    );
  }
  return size;
}

export function checkGlobalOffset(kernel: Kernel, offset: Extent): Dimensions {
  const offsets = checkExtent(kernel, 'globalOffset', offset, 0);
  const isRead = (axis: number): boolean =>
    kernel.arguments.some(({ kind }) => kind === `hidden_global_offset_${'xyz'[axis]}`);
  if (offsets.every((value, axis) => value === 0 || isRead(axis))) return offsets;
  throw new InputError(
    `${kernel.name} has no hidden argument for a global offset, so it would ignore ${inspect(offset)}. Leave it out.`,
  );
}

/** An axis that is left out is `lowest`. */
export function checkExtent(kernel: Kernel, option: string, extent: Extent, lowest: number = 1): Dimensions {
  const sizes = typeof extent === 'number' ? [extent] : extent;
  const isSize = (size: number): boolean => Number.isInteger(size) && size >= lowest && size <= MAX_GRID_SIZE;
  if (!Array.isArray(sizes) || sizes.length < 1 || sizes.length > 3 || !Array.from<number>(sizes).every(isSize)) {
    throw new InputError(
      `${kernel.name}: ${option} is ${inspect(extent)}. It must be 1 to 3 whole numbers of work-items, each from ` +
        `${lowest} to ${MAX_GRID_SIZE}, such as [256] or [16, 16].`,
    );
  }
  return [sizes[0], sizes[1] ?? lowest, sizes[2] ?? lowest];
}
