import type { Socket } from 'node:net';
import type { DeviceBuffer, HostProcess, PrintSource } from '../runtime/api.ts';
import type { PollPacer } from '../runtime/platform/poll-pacer.ts';
import { dispatch } from './dispatch.ts';
import { HipProcess } from './process.ts';
import { HipThread } from './thread.ts';
import { CallReader, type WireCall, type WireReply } from './wire.ts';

/** The exit code of a program that the simulator has to end. */
const ENDED_BY_SIMULATOR = 3;

/** Serves the connections of one program's threads, and of any process that it starts. */
export class CallServer {
  /** Rejects with the first error that the program cannot be told of by a status. */
  readonly failure: Promise<never>;
  private fail!: (error: unknown) => void;
  private readonly processes: Map<number, { readonly process: HipProcess; threads: number }> = new Map();
  private readonly sockets: Set<Socket> = new Set();
  private readonly warnings: Set<string> = new Set();
  /** What processes that have ended did not free. It goes at the next call of another. */
  private leftBehind: DeviceBuffer[] = [];
  private printed: Record<PrintSource['channel'], string> = { stdout: '', stderr: '' };

  constructor(
    private readonly host: HostProcess,
    private readonly pacePoll: PollPacer,
  ) {
    this.failure = new Promise((_, reject) => (this.fail = reject));
  }

  /** The text goes to the program with the next reply. */
  print(text: string, channel: PrintSource['channel']): void {
    this.printed[channel] += text;
  }

  accept(socket: Socket): void {
    const reader = new CallReader();
    const thread = new HipThread(socket, () => this.takePrinted());
    let process: HipProcess | undefined;
    const receive = async (call: WireCall): Promise<void> => {
      if (call.function === 'gcnsimReturn') return thread.returned(call.words[0]);
      if (process) return this.serve(process, thread, call);
      process = this.greet(socket, thread, call.words.map(Number));
    };
    this.sockets.add(socket);
    socket.on('data', (chunk: Buffer) => {
      try {
        for (const call of reader.read(chunk)) receive(call).catch(this.fail);
      } catch (error) {
        this.fail(error);
      }
    });
    // How the program has ended is told by its exit status.
    socket.on('error', () => {});
    socket.on('close', () => {
      this.sockets.delete(socket);
      thread.abandon();
    });
  }

  /** Has every process flush its output and exit. */
  async endProcesses(): Promise<void> {
    const ends = [...this.processes.values()].map(async ({ process }) =>
      (await process.helper).invoke(process.program.end, ENDED_BY_SIMULATOR),
    );
    await Promise.all(ends);
  }

  /** Returns what kernels have printed and no program has taken. */
  close(): WireReply {
    for (const socket of this.sockets) socket.destroy();
    return this.takePrinted();
  }

  private greet(socket: Socket, thread: HipThread, hello: number[]): HipProcess {
    const [pid, isHelper, malloc, mmap, munmap, end, forkedFrom] = hello;
    const entry = this.processes.get(pid) ?? {
      process: new HipProcess(
        this.host,
        this.pacePoll,
        pid,
        { malloc, mmap, munmap, end },
        this.processes.get(forkedFrom)?.process,
      ),
      threads: 0,
    };
    this.processes.set(pid, entry);
    const { process } = entry;
    if (isHelper) {
      process.helperConnected(thread);
      // This thread lasts as long as its process.
      socket.on('close', () => {
        this.processes.delete(pid);
        this.leftBehind = this.leftBehind.concat(process.close());
      });
    } else {
      entry.threads++;
      const threads = [...this.processes.values()].reduce((sum, each) => sum + each.threads, 0);
      if (threads > 1) this.host.declareThreads(threads);
      thread.reply(0);
    }
    return process;
  }

  private async serve(process: HipProcess, thread: HipThread, call: WireCall): Promise<void> {
    // Reading a clock does not let the GPU run, so a program that does only that is still idle.
    const endsIdleWait = call.function !== 'gcnsimClock';
    if (endsIdleWait) {
      process.stopWatchingForIdleWait();
      for (const buffer of this.leftBehind.splice(0)) await buffer.free();
    }
    thread.reply(await dispatch(process, thread, call, (text) => this.warn(text)));
    if (endsIdleWait) process.watchForIdleWait(this.fail);
  }

  private warn(text: string): void {
    const topic = text.split(':')[0];
    if (!this.warnings.has(topic)) this.print(`gcnsim: ${text.replace(/\.?$/, '.')}\n`, 'stderr');
    this.warnings.add(topic);
  }

  private takePrinted(): WireReply {
    const { stdout, stderr } = this.printed;
    this.printed = { stdout: '', stderr: '' };
    return { standardOutput: stdout, standardError: stderr };
  }
}
