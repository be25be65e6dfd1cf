// A grid that is not a multiple of the work-group size ends in a partial work-group. A kernel that was compiled for
// whole ones reads wrong sizes there: get_local_size, get_global_size, get_num_groups and HIP's gridDim.
import { InputError } from '../../base/errors.ts';
import type { Kernel } from '../../code-object/code-object.ts';
import type { LaunchGeometry } from './launch-geometry.ts';

export function checkWholeWorkGroups(kernel: Kernel, { gridSize, workGroupSize }: LaunchGeometry): void {
  const axis = gridSize.findIndex((size, index) => size % workGroupSize[index] !== 0);
  if (axis < 0) return;
  const [size, groupSize] = [gridSize[axis], workGroupSize[axis]];
  throw new InputError(
    `${kernel.name}: the grid is not a multiple of the work-group size (${size} and ${groupSize} along ` +
      `${'xyz'[axis]}), and the kernel was compiled for whole work-groups, so it would read wrong sizes. Round the ` +
      `grid up to ${Math.ceil(size / groupSize) * groupSize}, or build the kernel with gcnsim compile or "source:" ` +
      '(with clang itself: -cl-std=CL2.0 or later for OpenCL, -fno-offload-uniform-block for HIP). If it reads ' +
      "neither the grid's size nor the work-group's, allowPartialWorkGroups: true on the launch runs it as it is.",
  );
}

/** The largest work-group of at most `limit` work-items that leaves no partial one. */
export function largestWholeWorkGroup(gridSize: number, limit: number): number {
  let size = limit;
  while (size > 1 && gridSize % size !== 0) size--;
  return size;
}
