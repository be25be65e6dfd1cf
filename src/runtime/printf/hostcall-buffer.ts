// The layout is that of hostcall_impl.cl and amd_hsa_signal.h in ROCm's device libraries.
import type { AddressSpace } from '../../execution/memory/address-space.ts';
import { writeUint64 } from '../../execution/queues/aql.ts';
import { WAVEFRONT_LANES } from '../../isa/target.ts';

/** Byte offsets of the buffer's own fields, then of its doorbell signal, then of what follows them. */
const FIELD = {
  headers: 0,
  payloads: 8,
  doorbell: 16,
  freeStack: 24,
  readyStack: 32,
  indexMask: 40,
  signal: 64,
  signalMailbox: 80,
  mailbox: 128,
  firstHeader: 192,
} as const;
const HEADER = { next: 0, activeMask: 8, service: 16, control: 20, sizeBytes: 24 } as const;
const WORDS_PER_LANE = 8;
const PAYLOAD_BYTES = WAVEFRONT_LANES * WORDS_PER_LANE * 8;

/** Takes one lane's eight words, and leaves its answer in the first two. */
export type HostcallService = (service: number, words: BigUint64Array) => void;

/** The packets through which waves call the host. A wave pushes one on a stack, interrupts, and spins for the answer. */
export class HostcallBuffer {
  readonly address: number;
  private readonly view: DataView;
  private readonly packets: number;
  private readonly payloadsOffset: number;

  /** A wave that found no free packet would never go on, so there is one for each that can be resident. */
  constructor(memory: AddressSpace, residentWaves: number) {
    const packets = (this.packets = 2 ** Math.ceil(Math.log2(residentWaves + 1)));
    this.payloadsOffset = FIELD.firstHeader + packets * HEADER.sizeBytes;
    const sizeBytes = this.payloadsOffset + packets * PAYLOAD_BYTES;
    const address = (this.address = memory.allocateInternal(sizeBytes, 'the hostcall buffer').address);
    const view = (this.view = memory.view(address, sizeBytes));
    writeUint64(view, FIELD.headers, address + FIELD.firstHeader);
    writeUint64(view, FIELD.payloads, address + this.payloadsOffset);
    writeUint64(view, FIELD.doorbell, address + FIELD.signal);
    writeUint64(view, FIELD.signalMailbox, address + FIELD.mailbox);
    writeUint64(view, FIELD.indexMask, packets - 1);
    // A pointer to a packet is its index under a tag. 0 is the null pointer, so packet 0 stays out of the list.
    for (let index = 1; index < packets; index++) writeUint64(view, headerOffset(index) + HEADER.next, index - 1);
    writeUint64(view, FIELD.freeStack, packets - 1);
  }

  /** Answers every packet that is ready. */
  serve(service: HostcallService): void {
    const { view, packets } = this;
    let pointer = view.getBigUint64(FIELD.readyStack, true);
    view.setBigUint64(FIELD.readyStack, 0n, true);
    // A kernel that writes over the list must not keep the host in a circle.
    for (let served = 0; pointer !== 0n && served < packets; served++) {
      const index = Number(pointer % BigInt(packets));
      const header = headerOffset(index);
      const activeMask = view.getBigUint64(header + HEADER.activeMask, true);
      const payload = view.byteOffset + this.payloadsOffset + index * PAYLOAD_BYTES;
      for (let lane = 0; lane < WAVEFRONT_LANES; lane++) {
        if (((activeMask >> BigInt(lane)) & 1n) === 0n) continue;
        const words = new BigUint64Array(view.buffer, payload + lane * WORDS_PER_LANE * 8, WORDS_PER_LANE);
        service(view.getUint32(header + HEADER.service, true), words);
      }
      pointer = view.getBigUint64(header + HEADER.next, true);
      view.setUint32(header + HEADER.control, 0, true);
    }
  }
}

function headerOffset(index: number): number {
  return FIELD.firstHeader + index * HEADER.sizeBytes;
}
