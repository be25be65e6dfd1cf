import { InputError } from '../base/errors.ts';
import { COMPRESSED_BUNDLE_MAGIC } from '../code-object/compressed-bundle.ts';
import { BUNDLE_MAGIC } from '../code-object/container.ts';
import { ELF_MAGIC } from '../code-object/elf.ts';
import type { DeviceBuffer, HostProcess, Module, ModuleKernel } from '../runtime/api.ts';
import { Handles } from './handles.ts';
import type { ProgramMemory } from './program-memory.ts';
import { fail } from './status.ts';

export interface LoadedModule {
  readonly module: Module;
  /** By name, the handles that `hipModuleGetFunction` has given out. */
  readonly functions: Map<string, number>;
}

/** The device code of one translation unit. Each GPU loads its own copy, with its own variables, on first use. */
interface FatBinary {
  readonly address: number;
  readonly modules: Map<number, Promise<Module>>;
  /** By the name of the device's pointer to each `__managed__` variable, its address. */
  readonly managed: Map<string, number>;
  readonly isInherited?: boolean;
}

interface Registered {
  readonly binary: FatBinary;
  readonly name: string;
}

/** The program has code that the config cannot run, which no status would explain. */
export class UnusableCode extends InputError {}

const LARGEST_IMAGE_BYTES = 2 ** 31;
const MOST_BUNDLE_ENTRIES = 1024;

/** A code object or an offload bundle in the program's memory. Only its header tells how long it is. */
export function readImage(memory: ProgramMemory, address: number): Buffer {
  const header = memory.read(address, 64);
  const startsWith = (magic: string): boolean => header.toString('latin1').startsWith(magic);
  let sizeBytes = 0;
  if (startsWith(ELF_MAGIC)) {
    sizeBytes = Number(header.readBigUInt64LE(0x28)) + header.readUInt16LE(0x3a) * header.readUInt16LE(0x3c);
  } else if (startsWith(COMPRESSED_BUNDLE_MAGIC)) {
    if (header.readUInt16LE(4) < 2) fail('InvalidImage', 'a compressed bundle of version 1 does not give its size');
    sizeBytes = header.readUInt32LE(8);
  } else if (startsWith(BUNDLE_MAGIC)) {
    let entry = address + BUNDLE_MAGIC.length + 8;
    for (let left = Math.min(header.readUInt32LE(BUNDLE_MAGIC.length), MOST_BUNDLE_ENTRIES); left > 0; left--) {
      const [offset, entryBytes, idBytes] = memory.words(entry, 3);
      entry += 24 + idBytes;
      sizeBytes = Math.max(sizeBytes, offset + entryBytes, entry - address);
    }
  }
  if (sizeBytes === 0 || sizeBytes > LARGEST_IMAGE_BYTES)
    fail('InvalidImage', 'it is no code object or offload bundle');
  return memory.read(address, sizeBytes);
}

/** What the constructors that hipcc generates tell the runtime, by the host's address of each kernel and variable. */
export class FatBinaries {
  private readonly binaries: Handles<FatBinary> = new Handles(0x9_0000_0000);
  private readonly registered: Map<number, Registered> = new Map();

  constructor(
    private readonly host: HostProcess,
    private readonly memory: ProgramMemory,
  ) {}

  add(address: number): number {
    return this.binaries.add({ address, modules: new Map(), managed: new Map() });
  }

  register(handle: number, hostAddress: number, name: string): void {
    this.registered.set(hostAddress, { binary: this.binaries.get(handle), name });
  }

  registerManaged(handle: number, name: string, address: number): void {
    this.binaries.get(handle).managed.set(name, address);
  }

  /** For the child of a fork, whose constructors do not run again. It loads its own copy of the code. */
  inherit(parent: FatBinaries): void {
    const copies = new Map<FatBinary, FatBinary>();
    for (const [hostAddress, { binary, name }] of parent.registered) {
      if (!copies.has(binary)) copies.set(binary, { ...binary, modules: new Map(), isInherited: true });
      this.registered.set(hostAddress, { binary: copies.get(binary)!, name });
    }
  }

  nameOf(hostAddress: number): string | undefined {
    return this.registered.get(hostAddress)?.name;
  }

  async kernel(hostAddress: number, gpu: number): Promise<ModuleKernel> {
    const { binary, name } = this.registered.get(hostAddress) ?? fail('InvalidDeviceFunction');
    return (await this.moduleOf(binary, gpu)).kernel(name);
  }

  async variable(hostAddress: number, gpu: number): Promise<DeviceBuffer<'u8'>> {
    const managed = this.host.bufferAt(hostAddress);
    if (managed?.kind === 'managed') return managed;
    const { binary, name } = this.registered.get(hostAddress) ?? fail('InvalidSymbol');
    return (await this.moduleOf(binary, gpu)).symbol(name, 'u8');
  }

  private moduleOf(binary: FatBinary, gpu: number): Promise<Module> {
    if (!binary.modules.has(gpu)) binary.modules.set(gpu, this.load(binary, gpu));
    return binary.modules.get(gpu)!;
  }

  private async load({ address, managed, isInherited }: FatBinary, gpu: number): Promise<Module> {
    const { host } = this;
    if (isInherited && managed.size > 0)
      fail('NotSupported', 'code with __managed__ variables cannot run after a fork');
    host.selectGpu(gpu);
    const module = await host.loadModule(readImage(this.memory, address)).catch((cause: unknown) => {
      throw cause instanceof InputError
        ? new UnusableCode(cause.message.replace('<bytes>', host.name), { cause })
        : cause;
    });
    for (const [name, at] of managed) module.symbol(name, 'u64').view()[0] = BigInt(at);
    return module;
  }
}
