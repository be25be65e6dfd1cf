import type { DeviceBuffer, HostProcess, ModuleKernel, Stream, StreamEvent } from '../runtime/api.ts';
import type { PollPacer } from '../runtime/platform/poll-pacer.ts';
import { Allocations } from './allocations.ts';
import { FatBinaries, type LoadedModule } from './fat-binaries.ts';
import { Handles } from './handles.ts';
import { ProgramMemory, type ProgramFunctions } from './program-memory.ts';
import type { HipThread } from './thread.ts';

export interface HipStream {
  readonly stream: Stream;
  readonly computeUnits?: readonly number[];
}

export interface HipEvent {
  readonly flags: number;
  recorded?: StreamEvent;
}

/** A program that has made no call for this long, with a callback outstanding, is taken to wait for it. */
const CALLBACK_PATIENCE_MS = 1000;

const LAUNCHES_BETWEEN_PAUSES = 256;

/** What HIP keeps for one real process. */
export class HipProcess {
  readonly memory: ProgramMemory;
  readonly allocations: Allocations;
  readonly fatBinaries: FatBinaries;
  readonly streams: Handles<HipStream> = new Handles(0x5_0000_0000);
  readonly events: Handles<HipEvent> = new Handles(0x6_0000_0000);
  readonly modules: Handles<LoadedModule> = new Handles(0x7_0000_0000);
  readonly functions: Handles<ModuleKernel> = new Handles(0x8_0000_0000, 'InvalidDeviceFunction');
  /** As `from>to`. */
  readonly enabledPeers: Set<string> = new Set();
  deviceFlags: number = 0;
  stackBytes: number | undefined;
  /** The library's own thread, which runs callbacks. */
  readonly helper: Promise<HipThread>;
  helperConnected!: (thread: HipThread) => void;
  /** The streams of the callbacks that have not run yet. */
  readonly awaitedCallbacks: Set<{ readonly stream: Stream }> = new Set();
  private readonly strings: Map<string, number> = new Map();
  private launchCount: number = 0;
  private patience: NodeJS.Timeout | undefined;

  constructor(
    readonly host: HostProcess,
    readonly pacePoll: PollPacer,
    pid: number,
    readonly program: ProgramFunctions,
    forkedFrom?: HipProcess,
  ) {
    this.memory = new ProgramMemory(pid);
    this.allocations = new Allocations(host, this.memory, program);
    this.fatBinaries = new FatBinaries(host, this.memory);
    if (forkedFrom) this.fatBinaries.inherit(forkedFrom.fatBinaries);
    this.helper = new Promise((resolve) => (this.helperConnected = resolve));
  }

  /** Waits for the device, and brings what it wrote to the program before the call reports that. */
  async waitFor<Result>(work: Promise<Result>): Promise<Result> {
    const result = await work;
    if (result !== false) this.allocations.pull();
    return result;
  }

  /** Now and then lets the GPUs reach the host's clock, or a program that only launches would meet no limit. */
  async noteLaunch(): Promise<void> {
    // A callback might wait for the thread that launches.
    if (++this.launchCount % LAUNCHES_BETWEEN_PAUSES === 0 && this.awaitedCallbacks.size === 0)
      await this.host.sleep(0);
  }

  stopWatchingForIdleWait(): void {
    clearTimeout(this.patience);
  }

  /** Call it after each call. Time passes only in calls, so a wait for a callback outside HIP would never end. */
  watchForIdleWait(onFailure: (error: unknown) => void): void {
    this.stopWatchingForIdleWait();
    const [first] = this.awaitedCallbacks;
    if (!first) return;
    this.patience = setTimeout(() => {
      this.host.declareThreads(2);
      this.waitFor(this.host.synchronize(first.stream.gpu)).then(() => this.watchForIdleWait(onFailure), onFailure);
    }, CALLBACK_PATIENCE_MS);
  }

  /** The address of a string that lasts as long as the program. */
  async constantString(thread: HipThread, text: string): Promise<number> {
    if (this.strings.has(text)) return this.strings.get(text)!;
    const sizeBytes = Buffer.byteLength(text) + 1;
    const address = Number(await thread.invoke(this.program.malloc, sizeBytes));
    this.memory.setString(address, text, sizeBytes);
    this.strings.set(text, address);
    return address;
  }

  /** Returns the buffers that the process did not free. */
  close(): DeviceBuffer[] {
    this.awaitedCallbacks.clear();
    this.stopWatchingForIdleWait();
    this.memory.close();
    return this.allocations.takeAll();
  }
}
