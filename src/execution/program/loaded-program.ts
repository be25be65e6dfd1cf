import type { CodeObject, Kernel } from '../../code-object/code-object.ts';
import type { AddressSpace } from '../memory/address-space.ts';

/** Code that names a setting runs under it. Code for "any" runs as the target's card does. */
function runsWithSramEcc({ target, targetId, version }: CodeObject): boolean {
  if (targetId.includes(':sramecc')) return targetId.includes(':sramecc+');
  // Versions before 4 have no "any". The compiler takes ECC to be off in those, and for gfx9-generic.
  return target.sramEcc && version >= 4 && !targetId.startsWith('gfx9-generic');
}

/** A code object, relocated into a process's memory. */
export class LoadedProgram {
  readonly baseAddress: number;
  readonly image: DataView;
  readonly sramEcc: boolean;

  constructor(
    readonly codeObject: CodeObject,
    memory: AddressSpace,
  ) {
    this.sramEcc = runsWithSramEcc(codeObject);
    this.baseAddress = memory.allocate(codeObject.imageBytes, `the code object ${codeObject.origin}`).address;
    codeObject.writeImage(memory.bytes(this.baseAddress, codeObject.imageBytes), this.baseAddress);
    this.image = memory.view(this.baseAddress, codeObject.imageBytes);
  }

  /** The value for an AQL packet's `kernel_object`. */
  kernelObject(kernel: Kernel): number {
    return this.baseAddress + kernel.descriptorOffset;
  }

  holdsCodeAt(address: number): boolean {
    const offset = address - this.baseAddress;
    return this.codeObject.codeRanges.some(
      (range) => offset >= range.offset && offset < range.offset + range.sizeBytes,
    );
  }
}
