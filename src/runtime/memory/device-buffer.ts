import { inspect } from 'node:util';
import { InputError } from '../../base/errors.ts';
import type { MemoryRange } from '../../protocol/memory/allocations.ts';
import type { DeviceBuffer, MemoryAdvice, MemoryKind } from '../api.ts';
import { checkChoice, checkOptions, checkWholeNumber } from '../checks.ts';
import type { ProcessContext } from '../platform/process-context.ts';
import type { BufferRecord } from './buffer-registry.ts';
import {
  bytesOf,
  createElementArray,
  elementBytes,
  elementTypes,
  isElementArray,
  viewAsElements,
  type ElementArray,
  type ElementType,
} from './element-types.ts';

/** The longest typed array of bytes in Node 20. */
const MAX_VIEW_BYTES = 2 ** 32;

export class RuntimeBuffer<Type extends ElementType = ElementType> implements DeviceBuffer<Type> {
  // Hidden from `console.log`, which would otherwise print the whole simulation.
  readonly #owner: ProcessContext;
  readonly #record: BufferRecord;
  readonly name: string;
  readonly gpu: number;
  readonly kind: MemoryKind;
  readonly length: number;

  constructor(
    owner: ProcessContext,
    record: BufferRecord,
    readonly type: Type,
    readonly address: number = record.address,
    readonly sizeBytes: number = record.allocation.sizeBytes,
  ) {
    this.#owner = owner;
    this.#record = record;
    this.name = record.name;
    this.gpu = record.gpu;
    this.kind = record.kind;
    this.length = sizeBytes / elementBytes(checkChoice('The element type', type, elementTypes));
    if (!Number.isInteger(this.length)) {
      throw new InputError(`"${this.name}" has ${sizeBytes} bytes, which is not a whole number of ${type} elements.`);
    }
  }

  /** Throws unless `user` may use this buffer. */
  addressFor(user: ProcessContext): number {
    const owner = this.#owner;
    if (user !== owner) {
      throw new InputError(`"${this.name}" belongs to process "${owner.name}". Each process has its own memory.`);
    }
    const { allocation } = this.#record;
    if (owner.memory.find(allocation.address) !== allocation) throw new InputError(`"${this.name}" has been freed.`);
    return this.address;
  }

  /** Throws unless this is managed memory that `user` may use. */
  managedRangeFor(user: ProcessContext, call: string): MemoryRange {
    if (this.kind !== 'managed') {
      throw new InputError(
        `${call} needs managed memory, and "${this.name}" is not. Allocate it with kind: 'managed'.`,
      );
    }
    return { processId: user.device.id, address: this.addressFor(user), sizeBytes: this.sizeBytes };
  }

  async read(): Promise<ElementArray<Type>> {
    const noteRead = this.#owner.platform.checkpointing?.noteHostRead();
    await this.#owner.synchronize();
    const bytes = this.bytes();
    const data = createElementArray(this.type, this.length);
    bytesOf(data).set(bytes);
    noteRead?.(bytesOf(data));
    this.drawToHost();
    return data;
  }

  async write(data: ElementArray<Type>): Promise<void> {
    if (!isElementArray(this.type, data)) {
      const wanted = createElementArray(this.type, 0).constructor.name;
      throw new InputError(
        `"${this.name}" holds ${this.type}, so write a ${wanted}, not ${inspect(data, { depth: -1 })}.`,
      );
    }
    if (data.length > this.length) {
      throw new InputError(`Cannot write ${data.length} elements to "${this.name}", which has ${this.length}.`);
    }
    await this.#owner.synchronize();
    const written = this.subarray(0, data.length);
    written.bytes().set(bytesOf(data));
    this.#owner.platform.checkpointing?.noteHostWrite()?.(bytesOf(data));
    written.markHostAccess();
  }

  view(): ElementArray<Type> {
    const { checkpointing } = this.#owner.platform;
    if (checkpointing?.isReached === false) {
      throw new InputError(
        `The checkpoint is before launch ${checkpointing.launchIndex}, counting from 0, but after only ` +
          `${this.#owner.launchCount} launches the program takes a view of "${this.name}", as a sample does to check ` +
          'its result. A checkpoint cannot replay that. Choose an earlier launch, or in your own program use read.',
      );
    }
    if (this.address % elementBytes(this.type) === 0) return viewAsElements(this.type, this.bytes());
    throw new InputError(`This part of "${this.name}" is not aligned for ${this.type}. Use read, or view it as u8.`);
  }

  /** No cache can hold a new buffer, so nothing needs to be acquired after this. */
  initialize(write: (data: ElementArray<Type>) => void): void {
    write(viewAsElements(this.type, this.bytes()));
    this.#owner.platform.checkpointing?.noteHostWrite()?.(this.bytes());
    this.#record.populated = true;
    this.drawToHost();
  }

  markHostAccess(): void {
    this.#owner.outsideWrites++;
    this.#record.populated = true;
    this.drawToHost();
  }

  advise(advice: MemoryAdvice): void {
    const owner = this.#owner;
    owner.call();
    const { address, sizeBytes } = this.managedRangeFor(owner, 'advise');
    checkOptions('advise', advice, ['readMostly', 'preferredLocation', 'accessedBy']);
    const { readMostly, preferredLocation, accessedBy } = advice;
    if (preferredLocation !== undefined && preferredLocation !== null) owner.platform.checkLocation(preferredLocation);
    if (accessedBy !== undefined && !Array.isArray(accessedBy)) {
      throw new InputError(`advise: accessedBy is ${inspect(accessedBy)}. Give a list, such as [0, 'host'].`);
    }
    this.#record.advise(address, address + sizeBytes, {
      ...(readMostly !== undefined && { readMostly }),
      ...(preferredLocation !== undefined && { preferredLocation }),
      ...(accessedBy && { accessedBy: advice.accessedBy!.map((location) => owner.platform.checkLocation(location)) }),
    });
  }

  advice(): MemoryAdvice {
    return this.#record.adviceAt(this.address);
  }

  subarray(start: number, end: number = this.length): RuntimeBuffer<Type> {
    checkWholeNumber(`The start of a subarray of "${this.name}"`, start, 0, this.length);
    checkWholeNumber(`The end of a subarray of "${this.name}"`, end, start, this.length);
    const stride = elementBytes(this.type);
    const address = this.address + start * stride;
    return new RuntimeBuffer(this.#owner, this.#record, this.type, address, (end - start) * stride);
  }

  as<Other extends ElementType>(type: Other): DeviceBuffer<Other> {
    return new RuntimeBuffer(this.#owner, this.#record, type, this.address, this.sizeBytes);
  }

  async free(): Promise<void> {
    const [owner, record] = [this.#owner, this.#record];
    const { buffers } = owner.platform;
    this.addressFor(owner);
    if (buffers.find(owner.device.id, record.address) !== record) {
      throw new InputError(`Cannot free "${this.name}", which is part of a module.`);
    }
    if (this.sizeBytes !== record.allocation.sizeBytes) {
      throw new InputError(`Cannot free a part of "${this.name}", only the whole buffer.`);
    }
    await owner.synchronize();
    this.addressFor(owner);
    buffers.free(record);
  }

  private bytes(): Uint8Array {
    if (this.sizeBytes > MAX_VIEW_BYTES) {
      throw new InputError(`"${this.name}" has ${this.sizeBytes} bytes. Move at most 4 GiB at once, through subarray.`);
    }
    const address = this.addressFor(this.#owner);
    return this.sizeBytes > 0 ? this.#owner.memory.bytes(address, this.sizeBytes) : new Uint8Array(0);
  }

  private drawToHost(): void {
    const owner = this.#owner;
    if (this.kind === 'managed') owner.platform.buffers.hostAccesses.emit(this.managedRangeFor(owner, 'The host'));
  }
}
