import { checkedIndex, type AddressMapping, type Counter } from 'gcnsim/component';
import { piecesIn } from './access-counts.ts';
import { type CacheContext, waysOf } from './declaration.ts';

const BLOCK_MASK = 0x7fffffff;

/** Which set holds a line, and when its bank can next look it up. Lines are named by the low half of their tag. */
export class Layout {
  readonly sets: number;
  private readonly setMapping: AddressMapping;
  private readonly slices: number;
  private readonly banks: number;
  private readonly latencyCycles: number;
  private readonly bankFreeCycles: Float64Array;
  /** For how long a bank is occupied by each kind of access. */
  private readonly readCycles: number;
  private readonly missCycles: number;
  private readonly writePieceCycles: number | undefined;
  private readonly writeBackCycles: number;
  private readonly turnCycles: number;
  private readonly turns: Counter;
  /** When each bank was to be free after it last took data in. Any other time means that it has been read since. */
  private readonly writtenCycles: Float64Array | undefined;
  private readonly lineBytes: number;
  private readonly bankMapping: AddressMapping;
  private readonly interleaveShift: number;

  constructor(context: CacheContext) {
    const { size, lineSize, banks, bankBytesPerCycle, interleave, sliced, latencyCycles } = context.parameters;
    const blockBytes = Math.max(interleave, lineSize);
    this.sets = (size / (waysOf(context.parameters) * lineSize)) | 0;
    this.setMapping = context.policies.setMapping({ count: this.sets, blockBytes: lineSize });
    this.bankMapping = context.policies.bankMapping({ count: banks, blockBytes });
    this.banks = banks;
    this.bankFreeCycles = new Float64Array(banks).fill(-Infinity);
    const { writeBankCycles, fillBankCycles, turnBankCycles } = context.parameters;
    this.turnCycles = turnBankCycles;
    this.turns = context.statistics.bankTurns;
    this.writtenCycles = turnBankCycles > 0 ? this.bankFreeCycles.slice() : undefined;
    this.lineBytes = lineSize;
    this.readCycles = lineSize / bankBytesPerCycle;
    this.missCycles = this.readCycles + (fillBankCycles ?? 0);
    this.writePieceCycles = writeBankCycles;
    this.writeBackCycles = fillBankCycles ?? this.readCycles;
    this.latencyCycles = latencyCycles;
    this.interleaveShift = Math.clz32(lineSize) - Math.clz32(blockBytes);
    this.slices = sliced ? context.location.count : 1;
  }

  setOf(low: number): number {
    return checkedIndex('setMapping', this.setMapping.indexOf(this.withinSlice(low)), this.sets);
  }

  /** Each of these takes the next free slot of the line's bank, and returns the cycle in which the lookup is over. */
  lookUp(low: number, cycle: number): number {
    return this.occupy(low, cycle, this.readCycles);
  }

  /** The fill's time is booked with the miss, which costs the bank the same and needs no second look. */
  lookUpMiss(low: number, cycle: number): number {
    if (this.writtenCycles === undefined) return this.occupy(low, cycle, this.missCycles);
    return this.occupyForWriting(low, cycle, this.missCycles, 0);
  }

  lookUpWrite(low: number, cycle: number, mask: number): number {
    const { writePieceCycles } = this;
    const busyCycles =
      writePieceCycles === undefined ? this.readCycles : piecesIn(mask, this.lineBytes) * writePieceCycles;
    return this.occupyForWriting(low, cycle, busyCycles, this.turnCycles);
  }

  lookUpWriteBack(low: number, cycle: number): number {
    return this.occupyForWriting(low, cycle, this.writeBackCycles, 0);
  }

  bankOf(low: number): number {
    const block = this.withinSlice(low) >> this.interleaveShift;
    return checkedIndex('bankMapping', this.bankMapping.indexOf(block), this.banks);
  }

  private occupy(low: number, cycle: number, busyCycles: number): number {
    const bank = this.banks === 1 ? 0 : this.bankOf(low);
    const freeCycle = this.bankFreeCycles[bank];
    if (freeCycle <= cycle) {
      this.bankFreeCycles[bank] = cycle + busyCycles;
      return cycle + this.latencyCycles;
    }
    this.bankFreeCycles[bank] = freeCycle + busyCycles;
    return Math.ceil(freeCycle) + this.latencyCycles;
  }

  /** The time of a fill or a write-back includes its turn. */
  private occupyForWriting(low: number, cycle: number, busyCycles: number, turnCycles: number): number {
    const { writtenCycles, bankFreeCycles } = this;
    if (writtenCycles === undefined) return this.occupy(low, cycle, busyCycles);
    const bank = this.bankOf(low);
    const freeCycle = bankFreeCycles[bank];
    const turns = turnCycles > 0 && freeCycle !== writtenCycles[bank];
    if (turns) this.turns.add();
    const start = Math.max(cycle, turns ? freeCycle + turnCycles : freeCycle);
    writtenCycles[bank] = bankFreeCycles[bank] = start + busyCycles;
    return Math.ceil(start) + this.latencyCycles;
  }

  /** A slice sees only every nth block, and would otherwise use only every nth set. */
  private withinSlice(low: number): number {
    const line = low & BLOCK_MASK;
    if (this.slices === 1) return line;
    const shift = this.interleaveShift;
    return (((line >> shift) / this.slices) << shift) | (line & ((1 << shift) - 1));
  }
}
