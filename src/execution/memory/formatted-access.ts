import type { BufferInstruction } from '../../isa/instruction.ts';
import { BufferFormat, identitySelects } from '../../isa/semantics/buffer-formats.ts';
import type { FormattedTransfer } from '../../isa/semantics/memory.ts';
import { WAVEFRONT_LANES } from '../../isa/target.ts';
import { Fault } from './fault.ts';
import { Fixed } from './layout.ts';
import type { MemoryServices } from './memory-services.ts';

/**
 * Returns the function that does a formatted load or store between `Fixed.addresses` and `Fixed.staged`, which has a
 * vector for each component. It takes the resource's fourth dword and the lanes that are in range. Compilers do not
 * emit these for compute kernels, so they need not be fast.
 */
export function formattedAccess(
  services: MemoryServices,
  { encoding, dataFormat, numberFormat }: BufferInstruction,
  { kind, components, half }: FormattedTransfer,
): (settings: number, inRange: bigint) => void {
  const { store } = services;
  const wordOf = (first: number, vector: number, lane: number): number =>
    (first >> 2) + vector * WAVEFRONT_LANES + lane;
  const registerBits = half ? 16 : 32;
  return (settings, inRange) => {
    const format =
      encoding === 'MTBUF'
        ? new BufferFormat(dataFormat, numberFormat, identitySelects(dataFormat), registerBits)
        : new BufferFormat((settings >> 15) & 15, (settings >> 12) & 7, settings & 0xfff, registerBits);
    if (format.flaw) throw new Fault('Invalid buffer format', `In this access, ${format.flaw}`);
    if (kind === 'store' && format.reorders)
      throw new Fault(
        'Unsupported instruction',
        'A formatted store is not supported with a resource whose DST_SEL reorders the components',
      );
    const { elementBytes } = format;
    for (let lane = 0; lane < WAVEFRONT_LANES; lane++) {
      const [lowDword, highDword] = [0, 1].map((vector) => store.words[wordOf(Fixed.addresses, vector, lane)]);
      const reaches = elementBytes > 0 && ((inRange >> BigInt(lane)) & 1n) === 1n;
      const element = reaches
        ? store.bytes(services.locate(lowDword, highDword, elementBytes, lane), elementBytes)
        : undefined;
      const words = Array.from({ length: components }, (_, vector) => wordOf(Fixed.staged, vector, lane));
      if (kind === 'load') {
        const values = format.unpack(element);
        words.forEach((word, component) => (store.words[word] = values[component]));
      } else if (element) {
        format.pack(
          words.map((word) => store.words[word]),
          element,
        );
      }
    }
  };
}
