import { InputError } from '../base/errors.ts';
import { damaged } from './binary.ts';
import {
  SHF_ALLOC,
  SHN_ABS,
  SHN_AMDGPU_LDS,
  SHN_UNDEF,
  SHT_INIT_ARRAY,
  STB_WEAK,
  type ElfFile,
  type ElfRelocation,
  type ElfSymbol,
} from './elf.ts';
import { Layout } from './layout.ts';

/** A row of AMDGPUUsage's "Relocation Records": the field takes `select(source + addend - place?)`. */
interface RelocationKind {
  readonly name: string;
  readonly sizeBytes: 2 | 4 | 8;
  readonly source: 'symbol' | 'got' | 'base';
  readonly fromPlace: boolean;
  readonly select: (value: bigint) => bigint;
}

const whole = (value: bigint): bigint => value;
const low = (value: bigint): bigint => BigInt.asUintN(32, value);
const high = (value: bigint): bigint => value >> 32n;
const branchDwords = (value: bigint): bigint => (value - 4n) / 4n;

const R_AMDGPU_NONE = 0;
const ABS64: RelocationKind = { name: 'ABS64', sizeBytes: 8, source: 'symbol', fromPlace: false, select: whole };
const KINDS: Readonly<Record<number, RelocationKind | undefined>> = {
  1: { name: 'ABS32_LO', sizeBytes: 4, source: 'symbol', fromPlace: false, select: low },
  2: { name: 'ABS32_HI', sizeBytes: 4, source: 'symbol', fromPlace: false, select: high },
  3: ABS64,
  4: { name: 'REL32', sizeBytes: 4, source: 'symbol', fromPlace: true, select: whole },
  5: { name: 'REL64', sizeBytes: 8, source: 'symbol', fromPlace: true, select: whole },
  6: { name: 'ABS32', sizeBytes: 4, source: 'symbol', fromPlace: false, select: whole },
  7: { name: 'GOTPCREL', sizeBytes: 4, source: 'got', fromPlace: true, select: whole },
  8: { name: 'GOTPCREL32_LO', sizeBytes: 4, source: 'got', fromPlace: true, select: low },
  9: { name: 'GOTPCREL32_HI', sizeBytes: 4, source: 'got', fromPlace: true, select: high },
  10: { name: 'REL32_LO', sizeBytes: 4, source: 'symbol', fromPlace: true, select: low },
  11: { name: 'REL32_HI', sizeBytes: 4, source: 'symbol', fromPlace: true, select: high },
  13: { name: 'RELATIVE64', sizeBytes: 8, source: 'base', fromPlace: false, select: whole },
  14: { name: 'REL16', sizeBytes: 2, source: 'symbol', fromPlace: true, select: branchDwords },
};

interface Patch {
  readonly kind: RelocationKind;
  readonly offset: number;
  readonly symbol: ElfSymbol | undefined;
  readonly addend: bigint;
}

/** A code object's memory image, which can be written out for any address. */
export class Image {
  readonly layout: Layout;
  private readonly patches: Map<number, Patch> = new Map();

  constructor(private readonly elf: ElfFile) {
    this.layout = new Layout(elf);
    for (const section of elf.relocationSections()) {
      // The linker has already applied every table that it did not leave in the image for the loader.
      const start = elf.relocatable
        ? this.layout.sectionOffset(section.info)
        : section.flags & SHF_ALLOC
          ? 0
          : undefined;
      if (start === undefined) continue;
      for (const relocation of elf.relocations(section)) this.add(relocation, start + relocation.offset);
    }
    for (const [symbol, offset] of this.layout.gotSlots) {
      this.patches.set(offset, { kind: ABS64, offset, symbol, addend: 0n });
    }
  }

  /** A 64-bit distance within the image, which an unlinked object leaves to a relocation. */
  readDistance(offset: number, name: string): number {
    const patch = this.patches.get(offset);
    return Number(patch ? this.valueOf(patch, 0n) : this.layout.read(offset, 8, name).i64(0));
  }

  write(image: Uint8Array, baseAddress: number): void {
    this.refuseConstructors();
    this.requireDefinitions();
    for (const { address, contents } of this.layout.segments) image.set(contents.bytes, address);
    const view = new DataView(image.buffer, image.byteOffset, image.length);
    for (const patch of this.patches.values()) {
      const value = this.valueOf(patch, BigInt(baseAddress));
      if (patch.kind.sizeBytes === 8) view.setBigInt64(patch.offset, value, true);
      else if (patch.kind.sizeBytes === 4) view.setInt32(patch.offset, this.narrowed(patch, value), true);
      else view.setInt16(patch.offset, this.narrowed(patch, value), true);
    }
  }

  private add({ type, symbol, addend }: ElfRelocation, offset: number): void {
    if (type === R_AMDGPU_NONE) return;
    const kind = KINDS[type];
    if (!kind) throw damaged(this.elf.origin, `it has a relocation of the unknown type ${type}`);
    const field = this.layout.read(offset, kind.sizeBytes, `a relocation R_AMDGPU_${kind.name}`);
    if (kind.source === 'got') {
      if (!symbol) throw damaged(this.elf.origin, `a relocation R_AMDGPU_${kind.name} has no symbol`);
      this.layout.gotSlot(symbol);
    }
    addend ??= kind.sizeBytes === 8 ? field.i64(0) : BigInt(field.bytes.readIntLE(0, kind.sizeBytes));
    this.patches.set(offset, { kind, offset, symbol, addend });
  }

  private valueOf({ kind, offset, symbol, addend }: Patch, base: bigint): bigint {
    let source = kind.source === 'base' ? base : 0n;
    if (symbol && kind.source === 'got') source = base + BigInt(this.layout.gotSlot(symbol));
    if (symbol && kind.source === 'symbol') source = this.addressOf(symbol, base);
    return kind.select(source + addend - (kind.fromPlace ? base + BigInt(offset) : 0n));
  }

  private addressOf(symbol: ElfSymbol, base: bigint): bigint {
    const offset = this.layout.symbolOffset(symbol);
    if (offset !== undefined) return base + BigInt(offset);
    if (symbol.sectionIndex === SHN_ABS) return BigInt(symbol.value);
    if (symbol.sectionIndex === SHN_UNDEF) return 0n;
    if (symbol.sectionIndex !== SHN_AMDGPU_LDS) throw damaged(this.elf.origin, `"${symbol.name}" is not loaded`);
    throw new InputError(
      `${this.elf.origin}: the LDS variable "${symbol.name}" has no address yet, which HSA does not allow. ` +
        'Give it a fixed offset, or compile the whole program as one source.',
    );
  }

  private narrowed({ kind, symbol }: Patch, value: bigint): number {
    const width = kind.sizeBytes * 8;
    const signed = kind.fromPlace && kind.select !== low;
    if (value === BigInt.asIntN(width, value) || (!signed && value === BigInt.asUintN(width, value)))
      return Number(value);
    throw new InputError(
      `${this.elf.origin}: the relocation R_AMDGPU_${kind.name} of "${symbol?.name ?? ''}" does not fit in ${width} ` +
        'bits. Address the symbol through s_getpc_b64, with @rel32@lo and @rel32@hi.',
    );
  }

  private refuseConstructors(): void {
    if (!this.elf.sections.some(({ type, sizeBytes }) => type === SHT_INIT_ARRAY && sizeBytes > 0)) return;
    throw new InputError(
      `${this.elf.origin}: its variables have constructors that run on the GPU, which is not supported. ` +
        'Build it without -fgpu-allow-device-init and -fsanitize, and set the variables from a kernel.',
    );
  }

  private requireDefinitions(): void {
    const missing = new Set<string>();
    for (const { symbol } of this.patches.values()) {
      if (symbol?.sectionIndex === SHN_UNDEF && symbol.binding !== STB_WEAK) missing.add(symbol.name);
    }
    if (missing.size === 0) return;
    throw new InputError(
      `${this.elf.origin}: it uses symbols that it does not define: ${[...missing].join(', ')}. ` +
        'Link it with the objects or device libraries that define them (ld.lld -shared, or "gcnsim compile").',
    );
  }
}
