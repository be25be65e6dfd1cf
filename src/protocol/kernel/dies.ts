/** The compute units of one die, which are numbered in a row. */
export interface Die {
  /** What its waves read as XCC_ID. */
  readonly index: number;
  readonly firstComputeUnit: number;
  readonly computeUnits: number;
}

/** How a GPU's compute units lie on its dies, and which of them each bit of a CU mask stands for. */
export class DieLayout {
  readonly dies: readonly Die[];
  readonly computeUnits: number;
  private readonly diesByUnit: readonly Die[];
  private readonly unitsByBit: number[] = [];
  private readonly bitsByUnit: number[];

  constructor(computeUnitsByDie: readonly number[]) {
    let total = 0;
    this.dies = computeUnitsByDie.map((computeUnits, index) => {
      total += computeUnits;
      return { index, firstComputeUnit: total - computeUnits, computeUnits };
    });
    this.computeUnits = total;
    this.diesByUnit = this.dies.flatMap((die) => new Array<Die>(die.computeUnits).fill(die));
    this.bitsByUnit = new Array<number>(total).fill(0);
    // As in the amdkfd driver: the bits go to the dies in turn, and pass over one that has run out of compute units.
    for (let place = 0; this.unitsByBit.length < total; place++) {
      for (const { firstComputeUnit, computeUnits } of this.dies) {
        const unit = firstComputeUnit + place;
        if (place < computeUnits) this.bitsByUnit[unit] = this.unitsByBit.push(unit) - 1;
      }
    }
  }

  dieOf(computeUnit: number): Die {
    return this.diesByUnit[computeUnit];
  }

  maskBitOf(computeUnit: number): number {
    return this.bitsByUnit[computeUnit];
  }

  /** The compute units, rising, for which the bits of a mask stand. */
  unitsOfMask(bits: readonly number[]): number[] {
    return bits.map((bit) => this.unitsByBit[bit]).sort((a, b) => a - b);
  }

  /** The inverse of `unitsOfMask`. */
  maskOfUnits(computeUnits: readonly number[]): number[] {
    return computeUnits.map((unit) => this.bitsByUnit[unit]).sort((a, b) => a - b);
  }

  /**
   * The compute units that a launch may use, with a list for each die that has any. Work-group i goes to the die of
   * list i modulo their number.
   */
  unitsByDie(allowed: Iterable<number> = this.diesByUnit.keys()): number[][] {
    const lists = this.dies.map((): number[] => []);
    for (const unit of allowed) lists[this.dieOf(unit).index].push(unit);
    return lists.filter((units) => units.length > 0);
  }
}
