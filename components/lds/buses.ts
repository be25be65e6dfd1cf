import { type LdsRequest, WAVEFRONT_LANES } from 'gcnsim/component';

const REGISTER_BYTES = 4 * WAVEFRONT_LANES;

export interface BusParameters {
  readonly buses: number;
  readonly busBytesPerCycle: number;
  readonly returnBytesPerCycle: number;
  readonly queueDepth?: number;
}

/** The registers that go to the LDS: an address and any data. `ds_swizzle` has only data. */
function registersSent({ type, origin }: LdsRequest, dwords: number): number {
  if (type === 'LdsRead') return 1;
  const decoded = type === 'LdsWrite' ? undefined : origin.instruction?.decoded;
  if (decoded?.encoding !== 'DS') return 1 + dwords;
  return decoded.data.reduce((sum, operand) => sum + operand.dwords, 1);
}

/**
 * The buses between the SIMDs and the LDS. An instruction holds its bus while it sends its address and data, or while
 * it gets its result, whichever is longer. That gives the cycles of the DS table in CLRX's doc/GcnTimings.md.
 */
export class Buses {
  /** Those of the last instruction. */
  heldCycles: number = 0;
  private readonly freeCycles: number[];
  /** The places of the buses' queues, interleaved, each with the cycle from which it is free. They take turns. */
  private readonly places: number[];
  private readonly nextPlaces: number[];

  constructor(private readonly parameters: BusParameters) {
    this.freeCycles = Array.from({ length: parameters.buses }, () => 0);
    this.places = Array.from({ length: parameters.buses * (parameters.queueDepth ?? 0) }, () => 0);
    this.nextPlaces = this.freeCycles.map((_, bus) => bus);
  }

  /** Keeps a place in the queue of the SIMD's bus until `leaveCycle`. Returns the cycle in which it had one. */
  enqueue(simd: number, leaveCycle: number): number {
    const { places, nextPlaces } = this;
    if (places.length === 0) return 0;
    const bus = simd % nextPlaces.length;
    const place = nextPlaces[bus];
    const entryCycle = places[place];
    places[place] = leaveCycle;
    nextPlaces[bus] = (place + nextPlaces.length) % places.length;
    return entryCycle;
  }

  /** Returns the cycle in which the request is done with its bus. */
  carry(request: LdsRequest, simd: number, cycle: number): number {
    const { freeCycles, parameters } = this;
    const dwords = request.rows.length * ((request.bytesPerLane + 3) >> 2);
    const sendCycles = (registersSent(request, dwords) * REGISTER_BYTES) / parameters.busBytesPerCycle;
    const returnCycles = request.type === 'LdsRead' ? (dwords * REGISTER_BYTES) / parameters.returnBytesPerCycle : 0;
    this.heldCycles = Math.ceil(Math.max(sendCycles, returnCycles));
    const bus = simd % parameters.buses;
    return (freeCycles[bus] = Math.max(cycle, freeCycles[bus]) + this.heldCycles);
  }
}
