import type { Kernel } from '../code-object/code-object.ts';
import type { LoadedProgram } from '../execution/loaded-program.ts';
import { decode } from '../isa/decode.ts';
import type { PreparedLaunch } from './prepare-launch.ts';

const AXES = ['x', 'y', 'z'];

/**
 * Whether a kernel seems to load an argument. Any scalar load's base counts as the pointer to the arguments, plus the
 * constant that was last added to it: compilers add one before they load a hidden argument in a later block.
 */
function loadsArgumentAt(argumentOffset: number, kernel: Kernel, { codeObject, image }: LoadedProgram): boolean {
  const code = codeObject.symbols.findLast(({ kind, offset }) => kind === 'function' && offset === kernel.entryOffset);
  const addedTo = new Map<number, number>();
  for (let offset = kernel.entryOffset; offset < kernel.entryOffset + (code?.sizeBytes ?? 0);) {
    const instruction = decode(codeObject.target, image, offset);
    offset += instruction?.sizeBytes ?? 4;
    if (instruction?.encoding === 'SOP2' && instruction.mnemonic === 's_add_u32') {
      const [, added] = instruction.sources;
      addedTo.set(
        instruction.destination!.index,
        added.kind === 'integer' || added.kind === 'literal' ? added.value : NaN,
      );
    } else if (instruction?.encoding === 'SMEM' && instruction.base && instruction.data) {
      const start = instruction.offset + (addedTo.get(instruction.base.index) ?? 0);
      if (start <= argumentOffset && argumentOffset < start + 4 * instruction.data.dwords) return true;
      addedTo.delete(instruction.data.index);
    }
  }
  return false;
}

/** Warns, once for each kernel, of a launch whose partial work-group the kernel will leave out of the grid's size. */
export class PartialWorkGroupWarner {
  private readonly examined: Map<Kernel, Set<string>> = new Map();

  constructor(private readonly warn: (text: string) => void) {}

  noteLaunch({ kernel, program, packet: { gridSize, workGroupSize } }: PreparedLaunch): void {
    if (!kernel.assumesWholeWorkGroups) return;
    for (const [axis, name] of AXES.entries()) {
      if (gridSize[axis] % workGroupSize[axis] === 0 || this.examined.get(kernel)?.has(name)) continue;
      this.examined.set(kernel, new Set(this.examined.get(kernel)).add(name));
      const count = kernel.arguments.find(({ kind }) => kind === `hidden_block_count_${name}`);
      if (!count || !loadsArgumentAt(count.offset, kernel, program)) continue;
      this.examined.set(kernel, new Set(AXES));
      this.warn(
        `${kernel.name}: its grid of ${gridSize[axis]} along ${name} is not a multiple of ${workGroupSize[axis]}, and ` +
          'it was compiled for whole work-groups, so the size of the grid that it reads leaves out the last one. ' +
          'Round the grid up, or compile OpenCL with -cl-std=CL2.0.\n',
      );
    }
  }
}
