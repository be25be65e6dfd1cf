import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { InputError } from '../base/errors.ts';
import { makeTemporaryFolder } from '../base/output-file.ts';
import { guardAgainstOrphans } from '../base/orphan-guard.ts';
import type { HostProcess, PrintSource } from '../runtime/api.ts';
import { createPollPacer, type PollPacer } from '../runtime/platform/poll-pacer.ts';
import { LIBRARY_NAME } from './build-library.ts';
import { CallServer } from './call-server.ts';

export interface HipProgramOptions {
  readonly path: string;
  readonly args: readonly string[];
  /** From `buildLibrary`. */
  readonly library: string;
  readonly hostClock: 'simulated' | 'real';
}

export interface ProgramEnd {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
}

/** How long a program gets to flush its output, when the simulator has to end it. */
const GRACE_MS = 2000;
const LONGEST_SOCKET_PATH_BYTES = 107;

/** One run of a real executable, whose HIP calls go to a simulated process. */
export class HipProgram {
  private server: CallServer | undefined;
  private child: ChildProcess | undefined;

  constructor(private readonly options: HipProgramOptions) {}

  print(text: string, channel: PrintSource['channel']): void {
    this.server?.print(text, channel);
  }

  /** Asks it to end, and soon insists. */
  stop(): void {
    this.child?.kill('SIGTERM');
    setTimeout(() => this.child?.kill('SIGKILL'), GRACE_MS).unref();
  }

  /** Rejects, once the program has ended too, if the simulation fails. */
  async run(host: HostProcess, pacePoll: PollPacer = createPollPacer(host)): Promise<ProgramEnd> {
    // Only its owner can enter the folder, so only this user's processes can connect.
    const folder = makeTemporaryFolder();
    const abandon = (): void => {
      this.child?.kill('SIGKILL');
      rmSync(folder, { recursive: true, force: true });
    };
    // A second Ctrl-C ends the simulator at once.
    process.on('exit', abandon);
    const server = (this.server = new CallServer(host, pacePoll));
    const listener = createServer((socket) => server.accept(socket));
    try {
      const socketPath = join(folder, 'hip');
      if (/[ :]/.test(folder) || Buffer.byteLength(socketPath) > LONGEST_SOCKET_PATH_BYTES) {
        throw new InputError(`exec cannot work in ${folder}. Set TMPDIR to a short path with no space or colon.`);
      }
      try {
        for (const name of [LIBRARY_NAME, 'libamdhip64.so']) symlinkSync(this.options.library, join(folder, name));
        await once(listener.listen(socketPath), 'listening');
      } catch (cause) {
        throw new InputError(
          `exec cannot work in ${folder} (${(cause as Error).message}). Set TMPDIR to another folder.`,
          { cause },
        );
      }
      const exit = this.start(folder, socketPath);
      return await Promise.race([exit, server.failure]).catch(async (error: unknown) => {
        await Promise.race([server.endProcesses(), delay(GRACE_MS, undefined, { ref: false })]);
        this.child?.kill('SIGKILL');
        await exit;
        throw error;
      });
    } finally {
      const { standardOutput = '', standardError = '' } = server.close();
      if (standardOutput) process.stdout.write(standardOutput);
      if (standardError) process.stderr.write(standardError);
      listener.close();
      process.off('exit', abandon);
      abandon();
    }
  }

  private async start(folder: string, socketPath: string): Promise<ProgramEnd> {
    const { path, args, hostClock } = this.options;
    // Preloading wins over an RPATH, and puts the clocks before libc's. The search path serves dlopen.
    const { LD_PRELOAD, LD_LIBRARY_PATH } = process.env;
    const env = {
      ...process.env,
      LD_PRELOAD: [LD_PRELOAD, join(folder, LIBRARY_NAME)].filter(Boolean).join(':'),
      LD_LIBRARY_PATH: [folder, LD_LIBRARY_PATH].filter(Boolean).join(':'),
      GCNSIM_HIP_SOCKET: socketPath,
      GCNSIM_REAL_CLOCK: hostClock === 'real' ? '1' : undefined,
    };
    this.child = spawn(path, args, { env, stdio: 'inherit' });
    // The library notices that the simulator has gone only once the program has called it.
    const dismissGuard = guardAgainstOrphans(this.child, folder);
    try {
      const [code, signal] = (await once(this.child, 'exit')) as [ProgramEnd['code'], ProgramEnd['signal']];
      return { code, signal };
    } catch (cause) {
      throw new InputError(`Cannot run ${path}: ${(cause as Error).message}`, { cause });
    } finally {
      dismissGuard();
    }
  }
}
