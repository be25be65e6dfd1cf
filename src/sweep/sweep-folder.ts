import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { InputError } from '../engine/errors.ts';
import { makeFolder } from '../output-file.ts';
import type { Report, Stats } from '../observe/report/report.ts';
import type { Application } from './read-workloads.ts';

const FORMAT_VERSION = 1;

/** All that a run needs, beside its config. */
export interface Task {
  readonly applications: readonly Application[];
  readonly flags: readonly string[];
  /** The sweep file's. */
  readonly workingFolder: string;
  /** The fingerprints of the files that it reads in place. */
  readonly inputs: Readonly<Record<string, string>>;
}

/** Extends no other, and has its plugins in the snapshot. */
export type StandaloneConfig = Record<string, unknown> & { readonly plugins?: readonly string[] };

type Status =
  'ok' | 'wrong-result' | 'failed' | 'fault' | 'bad-input' | 'timeout' | 'out-of-memory' | 'crashed' | 'lost';

export interface Result {
  readonly status: Status;
  /** Of a failure, or a warning about a run that is `ok`. */
  readonly cause?: string;
  /** The limits of time and memory under which it ran. */
  readonly limits: string;
  /** These are absent unless the run finished. */
  readonly simulatedNs?: number;
  readonly instructions?: number;
  readonly stats?: Stats;
  /** A functional run's clock only counts instructions, and gives no speed-up. */
  readonly isFunctional?: true;
  /** Sampling has made its time an estimate. */
  readonly isEstimated?: true;
  readonly wallSeconds?: number;
  readonly peakMemoryBytes?: number;
}

/** Undefined if it is missing or damaged. */
function readJson<Contents>(file: string): Contents | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8')) as Contents;
  } catch {
    return undefined;
  }
}

/** The folder that `--out` names. Each run has a folder in it, named by the fingerprint of all that it depends on. */
export class SweepFolder {
  readonly root: string;

  constructor(root: string) {
    this.root = resolve(root);
  }

  path(...segments: string[]): string {
    return join(this.root, ...segments);
  }

  runPath(key: string, file: string): string {
    return this.path('runs', key, file);
  }

  /** The file appears whole or not at all. */
  write(file: string, contents: string | Uint8Array): void {
    try {
      mkdirSync(dirname(file), { recursive: true });
      writeFileAtomic.sync(file, contents as string | Buffer, { fsync: false });
    } catch (cause) {
      throw this.cannotWrite(cause);
    }
  }

  writeRecord(file: string, record: object): void {
    this.write(file, `${JSON.stringify({ formatVersion: FORMAT_VERSION, ...record }, undefined, 2)}\n`);
  }

  /** Undefined if it is missing, damaged or of another version, so that it is made again. */
  readRecord<Contents>(file: string): Contents | undefined {
    const record = readJson<Contents & { formatVersion?: number }>(file);
    return record?.formatVersion === FORMAT_VERSION ? record : undefined;
  }

  readReport(key: string): Report | undefined {
    return readJson<Report>(this.runPath(key, 'report.json'));
  }

  /** Its plugins go by relative paths, so that it still works when the folder has been copied elsewhere. */
  writeConfig(key: string, config: StandaloneConfig): void {
    const file = this.runPath(key, 'config.json');
    const plugins = config.plugins?.map((plugin) => relative(dirname(file), plugin));
    this.write(file, `${JSON.stringify({ ...config, plugins }, undefined, 2)}\n`);
  }

  readResult(key: string): Result | undefined {
    const result = this.readRecord<Result>(this.runPath(key, 'result.json'));
    return result?.status === 'ok' && !existsSync(this.runPath(key, 'report.json')) ? undefined : result;
  }

  writeResult(key: string, result: Result): void {
    this.writeRecord(this.runPath(key, 'result.json'), result);
  }

  forgetResult(key: string): void {
    for (const file of ['result.json', 'report.json']) rmSync(this.runPath(key, file), { force: true });
  }

  /** Refuses a folder in which another sweep is at work on this machine. Returns the way to give it up. */
  lock(): () => void {
    const file = this.path(`lock-${hostname()}`);
    try {
      makeFolder(this.root);
      const holder = existsSync(file) ? Number(readFileSync(file, 'utf8')) : process.pid;
      if (holder !== process.pid && isSweeping(holder)) {
        throw new InputError(`${this.root}: process ${holder} is running a sweep here. Wait for it, or stop it.`);
      }
      writeFileSync(file, String(process.pid));
    } catch (cause) {
      throw cause instanceof InputError ? cause : this.cannotWrite(cause);
    }
    return () => rmSync(file, { force: true });
  }

  private cannotWrite(cause: unknown): InputError {
    const reason = (cause as Error).message;
    return new InputError(`${this.root}: cannot write the sweep's files (${reason}). Choose another --out.`, { cause });
  }
}

/** A lock outlives `kill -9`, and its number may since have gone to another program. */
function isSweeping(pid: number): boolean {
  const file = `/proc/${pid}/cmdline`;
  return existsSync(file) && readFileSync(file, 'utf8').split('\0').includes('sweep');
}
