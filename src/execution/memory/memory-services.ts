import { alignUp } from '../../base/align.ts';
import { type LaneAccess, naturalAlignment } from '../../isa/semantics/memory.ts';
import { WAVEFRONT_LANES } from '../../isa/target.ts';
import { VECTOR_BYTES } from '../wasm/lane-loop.ts';
import type { StrayLanes } from '../waves/lds-overruns.ts';
import { type AddressSpace, type Allocation, hex } from './address-space.ts';
import { Fault } from './fault.ts';
import { Fixed, WaveField, WindowField, windowOf } from './layout.ts';
import type { Store } from './store.ts';

/** What the services need to know of the wave that is running. */
export interface RunningContext {
  /** Where its registers lie in the store. */
  readonly registers: number;
  readonly process: { readonly memory: AddressSpace; readonly windowCache: number };
}

/** Offsets into a window must fit a u32, so a larger allocation is seen through several, which overlap a little. */
const WINDOW_STEP_BYTES = 2 ** 31;
/** For an allocation whose bytes are fetched as they are reached. */
const FETCHED_WINDOW_STEP_BYTES = 2 ** 14;
const WIDEST_ACCESS_BYTES = 64;
const PRIVATE_GROWTH_BYTES = 64;

/** The slow paths of memory instructions, which translated code calls. */
export class MemoryServices {
  constructor(
    readonly store: Store,
    private readonly running: () => RunningContext,
    private readonly onLdsOverrun: (lanes: StrayLanes) => void,
  ) {}

  get runningLdsBytes(): number {
    return this.store.words[(this.running().registers + WaveField.ldsBytes) >> 2];
  }

  /** Points the running instruction's window at the allocation that holds an address. */
  readonly moveWindow = (lowDword: number, highDword: number, sizeBytes: number, lane?: number): void => {
    const { store } = this;
    const allocation = this.allocationAt(lowDword, highDword, sizeBytes, lane);
    const offset = joinDwords(lowDword, highDword) - allocation.address;
    const stepBytes = allocation.fetch ? FETCHED_WINDOW_STEP_BYTES : WINDOW_STEP_BYTES;
    const start = offset - (offset % stepBytes);
    const window = windowOf(this.running().process.windowCache, store.words[Fixed.instruction >> 2]);
    const windowBytes = Math.min(allocation.mappedBytes - start, stepBytes + WIDEST_ACCESS_BYTES);
    allocation.fetch?.(start, windowBytes);
    store.setWide(window + WindowField.address, allocation.address + start);
    store.setWide(window + WindowField.sizeBytes, windowBytes);
    store.setWide(window + WindowField.vectorStarts, Math.max(windowBytes - VECTOR_BYTES + 1, 0));
    store.setWide(window + WindowField.storeOffset, allocation.storeOffset + start);
  };

  /** Like `moveWindow`, but leaves the window as it is where that would fault. */
  readonly tryWindow = (lowDword: number, highDword: number, sizeBytes: number): void => {
    const address = joinDwords(lowDword, highDword);
    const allocation = this.running().process.memory.find(address);
    if (allocation && address + sizeBytes <= allocation.address + allocation.mappedBytes)
      this.moveWindow(lowDword, highDword, sizeBytes);
  };

  /** Where a scalar access lies in the store. It may reach the wave's own scratch slot, as `s_scratch_load` does. */
  readonly locateScalar = (lowDword: number, highDword: number, sizeBytes: number): number => {
    const { store } = this;
    const { registers } = this.running();
    const inSlot = joinDwords(lowDword, highDword) - store.wideAt(registers + WaveField.slotAddress);
    const privateBytes = store.words[(registers + WaveField.privateBytes) >> 2];
    if (inSlot >= 0 && inSlot + sizeBytes <= privateBytes * WAVEFRONT_LANES) {
      this.preparePrivate(privateBytes);
      return store.wideAt(registers + WaveField.privateStore) + inSlot;
    }
    this.moveWindow(lowDword, highDword, sizeBytes);
    return this.locate(lowDword, highDword, sizeBytes);
  };

  /** Where an access to global memory lies in the store. */
  locate(lowDword: number, highDword: number, sizeBytes: number, lane?: number): number {
    const allocation = this.allocationAt(lowDword, highDword, sizeBytes, lane);
    const offset = joinDwords(lowDword, highDword) - allocation.address;
    allocation.fetch?.(offset, sizeBytes);
    return allocation.storeOffset + offset;
  }

  /**
   * For the lanes that LDS does not serve, whose addresses are those in `vector` plus `bias`. One that is within the limit
   * was left out for its alignment, and faults. The others are noted.
   */
  readonly missLds = (lanes: bigint, vector: number, bias: number, sizeBytes: number, limitBytes: number): void => {
    const { words } = this.store;
    let [count, firstLane, firstAddress] = [0, 0, 0];
    const halves = [Number(BigInt.asIntN(32, lanes)), Number(lanes >> 32n)];
    for (let lane = WAVEFRONT_LANES - 1; lane >= 0; lane--) {
      if (((halves[lane >> 5] >> lane) & 1) === 0) continue;
      const address = (words[(vector >> 2) + lane] + bias) >>> 0;
      if (address + sizeBytes <= limitBytes) throw misaligned('LDS address', address, sizeBytes, lane);
      [count, firstLane, firstAddress] = [count + 1, lane, address];
    }
    const { registers } = this.running();
    this.store.bytes(registers + WaveField.mayHaveRaised, 1)[0] = 1;
    const allocatedBytes = words[(registers + WaveField.ldsBytes) >> 2];
    this.onLdsOverrun({ count, firstLane, firstAddress, allocatedBytes, limitBytes });
  };

  readonly refuseMisalignedAtomic = (lowDword: number, highDword: number, sizeBytes: number, lane?: number): never => {
    throw misaligned("The atomic's address", joinDwords(lowDword, highDword), sizeBytes, lane);
  };

  /** For a lane whose private access is not aligned, or reaches past what is ready. Returns whether it served the lane. */
  privateAccess({ kind, sizeBytes }: LaneAccess): (lane: number, address: number, vector: number) => boolean {
    const { store } = this;
    return (lane, address, vector) => {
      const { registers } = this.running();
      const privateBytes = store.words[(registers + WaveField.privateBytes) >> 2];
      if (address < 0 || address + sizeBytes > privateBytes) throw privateOverrun(address, privateBytes, lane);
      this.preparePrivate(address + sizeBytes);
      if (address % Math.min(sizeBytes, 4) === 0) return false;
      if (kind === 'atomic')
        throw new Fault('Memory fault', `An atomic at private address ${hex(address)} is not aligned`, lane);

      const slot = store.wideAt(registers + WaveField.privateStore);
      const interleaved = (byte: number): number => (byte >> 2) * VECTOR_BYTES + 4 * lane + (byte & 3);
      if (kind === 'load') store.words[(vector >> 2) + lane] = 0;
      for (let byte = 0; byte < sizeBytes; byte++) {
        const [inSlot, inVector] = [slot + interleaved(address + byte), vector + interleaved(byte)];
        if (kind === 'load') store.copy(inVector, inSlot, 1);
        else store.copy(inSlot, inVector, 1);
      }
      return true;
    };
  }

  /** Zeroes the slot up to at least `neededBytes` per lane, so that no wave sees what an earlier one left. */
  private preparePrivate(neededBytes: number): void {
    const { store } = this;
    const { registers } = this.running();
    const readyAt = (registers + WaveField.privateReadyBytes) >> 2;
    const ready = store.words[readyAt];
    if (ready >= neededBytes) return;
    const wanted = alignUp(Math.max(neededBytes, 2 * ready), PRIVATE_GROWTH_BYTES);
    const end = Math.min(wanted, store.words[(registers + WaveField.privateBytes) >> 2]);
    const slot = store.wideAt(registers + WaveField.privateStore);
    store.zero(slot + ready * WAVEFRONT_LANES, (end - ready) * WAVEFRONT_LANES);
    store.words[readyAt] = end;
  }

  private allocationAt(lowDword: number, highDword: number, sizeBytes: number, lane: number | undefined): Allocation {
    const { memory } = this.running().process;
    const address = joinDwords(lowDword, highDword);
    const allocation = memory.find(address);
    const end = allocation ? allocation.address + allocation.mappedBytes : address;
    if (allocation && address + sizeBytes <= end) return allocation;
    if (address <= Number.MAX_SAFE_INTEGER) throw new Fault('Memory fault', memory.explainUnmapped(end), lane);
    const exact = (BigInt(highDword >>> 0) << 32n) | BigInt(lowDword >>> 0);
    throw new Fault('Memory fault', `${hex(exact)} is not mapped. It lies outside the 48-bit address space`, lane);
  }
}

const joinDwords = (lowDword: number, highDword: number): number => (lowDword >>> 0) + (highDword >>> 0) * 2 ** 32;

const misaligned = (what: string, address: number, sizeBytes: number, lane: number | undefined): Fault =>
  new Fault('Memory fault', `${what} ${hex(address)} is not aligned to ${naturalAlignment(sizeBytes)} bytes`, lane);

const STACK_ADVICE =
  'If the kernel recurses or calls through pointers, give its launch a larger `stack` (`stackBytes` in the host API), ' +
  'or raise privateSegment.stackSize if `gcnsim inspect` shows a dynamic stack';

function privateOverrun(address: number, privateBytes: number, lane: number): Fault {
  const advice = address < 0 ? '' : `. ${STACK_ADVICE}`;
  const detail = `Private address ${address} is outside the ${privateBytes} bytes that each work-item has${advice}`;
  return new Fault('Private segment overrun', detail, lane);
}
