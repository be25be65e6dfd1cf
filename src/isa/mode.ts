import { type Rounding, roundings } from './builder/exact-fma.ts';
import type { ValueType } from './builder/value.ts';
import type { Target } from './target.ts';

export const MODE_GPR_INDEXING = 1 << 27;
export const MODE_VSKIP = 1 << 28;
export const MODE_DEBUG = 1 << 11;
export const MODE_EXCEPTION_ENABLES = 0x7f << 12;
const MODE_FP16_OVERFLOW = 1 << 23;
/** The bits of MODE that change what an instruction does: rounding, denormals, DX10_CLAMP, IEEE and those above. */
export const MODE_SEMANTIC_BITS =
  0x3ff | MODE_DEBUG | MODE_EXCEPTION_ENABLES | MODE_FP16_OVERFLOW | MODE_GPR_INDEXING | MODE_VSKIP;

/** The floating-point settings in the MODE register. f16 follows the f64 settings. */
export class FloatMode {
  private readonly bits: number;

  /** GCN3 has no FP16_OVFL. */
  constructor(bits: number, target?: Target) {
    this.bits = target?.generation === 8 ? bits & ~MODE_FP16_OVERFLOW : bits;
  }

  /** Clamping turns a NaN into 0. */
  get dx10Clamp(): boolean {
    return (this.bits & (1 << 8)) !== 0;
  }

  /** Signaling NaNs are quieted and propagated. */
  get ieee(): boolean {
    return (this.bits & (1 << 9)) !== 0;
  }

  /** An f16 overflow gives the largest number. */
  get saturatesHalves(): boolean {
    return (this.bits & MODE_FP16_OVERFLOW) !== 0;
  }

  rounding(type: ValueType): Rounding {
    return roundings[(this.bits >> (type.bits === 32 ? 0 : 2)) & 3];
  }

  flushesSources(type: ValueType): boolean {
    return (this.bits & (type.bits === 32 ? 0x10 : 0x40)) === 0;
  }

  flushesResults(type: ValueType): boolean {
    return (this.bits & (type.bits === 32 ? 0x20 : 0x80)) === 0;
  }
}
