import { extname } from 'node:path';
import { inspect } from 'node:util';
import { stringify } from 'csv-stringify/sync';
import { InputError } from '../../base/errors.ts';
import { checkWritable } from '../../base/output-file.ts';
import { PS_PER_NS } from '../../engine/clock.ts';
import type { StatisticsSnapshot } from '../../engine/statistics-snapshot.ts';
import { Timer, type Actor } from '../../engine/timer.ts';
import { TraceOutput, type OutputErrorHandler } from '../trace/trace-output.ts';

/** The file and the interval of a time series of statistics. */
export interface SeriesOptions {
  /** A .csv or .jsonl file, which gets a row as each interval ends. */
  readonly file: string;
  readonly everyNs: number;
}

type Row = Readonly<Record<string, number>>;

const formats: ReadonlyMap<string, (row: Row, isFirst: boolean) => string> = new Map([
  ['.csv', (row: Row, header: boolean) => stringify([row], { header, columns: Object.keys(row).map(columnOf) })],
  ['.jsonl', (row: Row) => `${JSON.stringify(row)}\n`],
]);

function columnOf(key: string): { key: string; header: string } {
  // The library would take the dots in a bare key as a path.
  return { key: `[${JSON.stringify(key)}]`, header: key };
}

/** Streams what the statistics counted in each interval of simulated time. Peaks cannot be told so, and are left out. */
export class StatisticsSeries {
  private readonly output: TraceOutput;
  private readonly format: (row: Row, isFirst: boolean) => string;
  private readonly everyPs: number;
  private source: { readonly actor: Actor; readonly snapshot: () => StatisticsSnapshot } | undefined;
  private before: StatisticsSnapshot | undefined;
  private startPs: number = 0;
  private rows: number = 0;

  constructor({ file, everyNs }: SeriesOptions, onError?: OutputErrorHandler) {
    const format = formats.get(extname(file).toLowerCase());
    if (!format) throw new InputError(`${file}: a time series's name must end in ${[...formats.keys()].join(' or ')}.`);
    if (!(everyNs >= 1 && Number.isFinite(everyNs))) {
      throw new InputError(`A time series cannot have an interval of ${inspect(everyNs)} ns. Give at least 1 ns.`);
    }
    checkWritable(file, 'the time series');
    this.format = format;
    this.everyPs = Math.round(everyNs * PS_PER_NS);
    this.output = new TraceOutput(file, 'the time series', onError);
  }

  start(actor: Actor, snapshot: () => StatisticsSnapshot): void {
    const { engine } = actor;
    const setTimer = (): void => timer.atPs((Math.floor(engine.nowPs / this.everyPs) + 1) * this.everyPs);
    const endInterval = (): void => {
      this.writeRow();
      setTimer();
    };
    const timer = new Timer(actor, endInterval, { background: true });
    this.source = { actor, snapshot };
    this.restart();
    setTimer();
  }

  /** Ends the row early, so that `rewind`, which takes the statistics back, shows in none. */
  across(rewind: () => void): void {
    this.writeRow();
    rewind();
    this.restart();
  }

  discard(): void {
    this.output.discard();
  }

  close(): void {
    this.writeRow();
    this.output.close();
  }

  private restart(snapshot: StatisticsSnapshot | undefined = this.source?.snapshot()): void {
    this.before = snapshot;
    this.startPs = this.source?.actor.engine.nowPs ?? 0;
  }

  private writeRow(): void {
    if (!this.source || this.output.hasFailed) return;
    const now = this.source.snapshot();
    const counted = now.since(this.before!).values();
    const endPs = this.source.actor.engine.nowPs;
    if (endPs === this.startPs && this.rows > 0 && !Object.values(counted).some(Boolean)) return;
    const row = { startNs: this.startPs / PS_PER_NS, endNs: endPs / PS_PER_NS, ...counted };
    this.output.append(Buffer.from(this.format(row, this.rows++ === 0)));
    this.restart(now);
  }
}
