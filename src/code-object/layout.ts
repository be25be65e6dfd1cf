import { InputError } from '../base/errors.ts';
import { damaged, roundUp, type Binary } from './binary.ts';
import { SHF_ALLOC, SHN_COMMON, type ElfFile, type ElfSection, type ElfSegment, type ElfSymbol } from './elf.ts';

/** Code reaches its globals with 32-bit offsets, and an image is written through one typed array. */
const MAX_IMAGE_BYTES = 2 ** 32;
const GOT_SLOT_BYTES = 8;

export function checkImageSize(origin: string, sizeBytes: number): number {
  if (sizeBytes <= MAX_IMAGE_BYTES) return sizeBytes;
  throw new InputError(
    `${origin}: its code and variables would take ${sizeBytes} bytes, and the limit is 4 GiB. ` +
      'Pass large arrays as buffers. If it has none, the file is corrupt: rebuild it.',
  );
}

/** Where each part of a code object lies in its image: as the linker chose, or one after another if it is unlinked. */
export class Layout {
  sizeBytes: number = 0;
  readonly segments: ElfSegment[] = [];
  /** The global offset table that an unlinked object needs: the offset of each symbol's slot. */
  readonly gotSlots: Map<ElfSymbol, number> = new Map();
  private readonly sectionOffsets: Map<number, number> = new Map();
  private readonly commonOffsets: Map<ElfSymbol, number> = new Map();

  constructor(private readonly elf: ElfFile) {
    const loaded = elf.sections.filter(({ flags }) => flags & SHF_ALLOC);
    if (elf.relocatable) this.placeSections(loaded);
    else this.followSegments(loaded);
  }

  /** Undefined for a section that is not loaded. */
  sectionOffset(index: number): number | undefined {
    return this.sectionOffsets.get(index);
  }

  /** Undefined for a symbol that is not in the image. */
  symbolOffset(symbol: ElfSymbol): number | undefined {
    const sectionOffset = this.sectionOffsets.get(symbol.sectionIndex);
    if (sectionOffset === undefined) return this.commonOffsets.get(symbol);
    return this.elf.relocatable ? sectionOffset + symbol.value : symbol.value;
  }

  gotSlot(symbol: ElfSymbol): number {
    const offset = this.gotSlots.get(symbol) ?? this.append(GOT_SLOT_BYTES, GOT_SLOT_BYTES);
    this.gotSlots.set(symbol, offset);
    return offset;
  }

  /** Initialised bytes of the image, before relocation. */
  read(offset: number, sizeBytes: number, name: string): Binary {
    const segment = this.segments.find(
      ({ address, contents }) => offset >= address && offset + sizeBytes <= address + contents.sizeBytes,
    );
    if (!segment) throw damaged(this.elf.origin, `${name} lies outside the loaded sections`);
    return segment.contents.part(offset - segment.address, sizeBytes, name);
  }

  private placeSections(sections: readonly ElfSection[]): void {
    for (const section of sections) {
      const address = this.append(section.sizeBytes, section.alignment);
      this.sectionOffsets.set(section.index, address);
      this.segments.push({ address, sizeBytes: section.sizeBytes, contents: this.elf.contents(section) });
    }
    for (const symbol of this.elf.symbols()) {
      // A common symbol's value is its alignment.
      if (symbol.sectionIndex === SHN_COMMON)
        this.commonOffsets.set(symbol, this.append(symbol.sizeBytes, symbol.value));
    }
  }

  private followSegments(sections: readonly ElfSection[]): void {
    for (const segment of this.elf.loadedSegments()) {
      this.segments.push(segment);
      this.sizeBytes = checkImageSize(this.elf.origin, Math.max(this.sizeBytes, segment.address + segment.sizeBytes));
    }
    if (this.segments.length === 0) throw damaged(this.elf.origin, 'it has no loadable segment');
    for (const { index, address } of sections) this.sectionOffsets.set(index, address);
  }

  private append(sizeBytes: number, alignment: number): number {
    const offset = roundUp(this.sizeBytes, alignment);
    this.sizeBytes = checkImageSize(this.elf.origin, offset + sizeBytes);
    return offset;
  }
}
