import { Queue } from '../../engine/queue.ts';
import type { Piece } from './bytes.ts';
import { PendingRequests } from './pending-requests.ts';
import { annotationFormat, EventType, labelOf, PerfettoPackets, TrackEvent } from './perfetto-packets.ts';
import { cached, Routes } from './pieces.ts';
import { parsePortPath } from './port-path.ts';
import type { TraceSink } from './trace-output.ts';
import type { TracedMessage, TraceWriter } from './traced-message.ts';

const COUNTER_STEP_PS = 50_000;
/** A kernel causes each of its work-groups, and more arrows than this would hide the timeline. */
const MOST_ARROWS = 64;
const FURTHER_EFFECT = labelOf('causes');

interface Gauge {
  readonly track: number;
  value: number;
  writtenPs: number;
}

/** A track, with the request that is on it. */
interface Lane {
  readonly track: number;
  readonly row: Row;
  /** When the request began, or when the last one ended. */
  timePs: number;
  arrows: number;
}

/** The slices on a track must not overlap, so a row has as many tracks as it needs. */
interface Row {
  readonly name: string;
  readonly parent: number;
  /** Those whose requests have been answered, though the reply may be on its way yet. */
  readonly lanes: Queue<Lane>;
  readonly underWay: Gauge;
}

function sectionOf({ type, fields }: TracedMessage): string {
  if (type === 'Launch') return 'Queues';
  if (type.startsWith('Lds') || fields.workGroup !== undefined) return 'Compute units';
  return fields.lines === undefined ? 'Control' : 'Memory';
}

function labelFor({ type, kernel, fields, from }: TracedMessage): Piece {
  if (type === 'Launch') return labelOf(kernel ?? type, from);
  const isWorkGroup = type === 'StartWorkGroup';
  return labelOf(isWorkGroup ? `${kernel ?? ''} work-group ${String(fields.workGroup)}`.trimStart() : type, from);
}

/** A request is a slice on its receiver's row, from its sending until its reply arrives. */
export class PerfettoTraceWriter implements TraceWriter {
  private readonly packets: PerfettoPackets;
  private readonly event: TrackEvent = new TrackEvent();
  private readonly groups: Map<string, number> = new Map();
  private readonly gauges: Map<string, Gauge> = new Map();
  private readonly rows: Map<string, Row> = new Map();
  private readonly routes: Routes<{ readonly label: Piece; readonly row: Row }> = new Routes(
    annotationFormat,
    (message) => ({ label: labelFor(message), row: this.rowOf(message) }),
  );
  /** By receiving port, whose first message decides its section. */
  private readonly sections: Map<string, string> = new Map();
  /** One that gets no reply has no length. */
  private readonly pending: PendingRequests<Lane> = new PendingRequests((lane) => {
    this.end(lane, lane.timePs);
    lane.row.underWay.value--;
  });

  constructor(output: TraceSink) {
    this.packets = new PerfettoPackets(output);
  }

  write(message: TracedMessage): void {
    const answered = message.role === 'reply' ? this.pending.answer(message) : undefined;
    if (answered === undefined) return this.begin(message);
    this.end(answered, message.arrivalPs);
    this.count(answered.row.underWay, -1, message.sentPs);
  }

  finish(): void {
    this.pending.giveUp();
    this.packets.flush();
  }

  private begin(message: TracedMessage): void {
    const { event } = this;
    const { type, sentPs } = message;
    const { shared, fields } = this.routes.of(message);
    // The launches of all streams take one route, and so do the work-groups of all kernels.
    const row = type === 'Launch' ? this.rowOf(message) : shared.row;
    const lane = this.takeLane(row, sentPs);
    const isRequest = message.role === 'request';
    event.arrowIn = this.arrowTo(message);
    event.arrowOut = isRequest ? 2 * message.id : 0;
    event.label = type === 'Launch' || type === 'StartWorkGroup' ? labelFor(message) : shared.label;
    event.message = message;
    event.fields = fields;
    this.emit(isRequest ? EventType.sliceBegin : EventType.instant, lane.track, sentPs);
    if (!isRequest) return row.lanes.push(lane);
    this.pending.add(message, lane);
    this.count(row.underWay, 1, sentPs);
  }

  private end(lane: Lane, timePs: number): void {
    this.emit(EventType.sliceEnd, lane.track, timePs);
    lane.timePs = timePs;
    lane.row.lanes.push(lane);
  }

  /**
   * Returns the id of the arrow from its cause, or 0. A slice is written before its effects are known, so it offers one
   * arrow, which has an even id. Each further one starts at a mark inside it.
   */
  private arrowTo(message: TracedMessage): number {
    const { event } = this;
    const cause = this.pending.causeOf(message);
    if (cause === undefined || cause.arrows === MOST_ARROWS) return 0;
    if (cause.arrows++ === 0) return 2 * message.causeId;
    event.arrowIn = 0;
    event.arrowOut = 2 * message.id + 1;
    event.label = FURTHER_EFFECT;
    event.message = undefined;
    this.emit(EventType.instant, cause.track, message.sentPs);
    return event.arrowOut;
  }

  private takeLane(row: Row, timePs: number): Lane {
    const { lanes, name, parent } = row;
    if (lanes.length === 0 || lanes.first!.timePs > timePs) {
      return { track: this.packets.addTrack(name, parent), row, timePs, arrows: 0 };
    }
    const lane = lanes.shift()!;
    lane.timePs = timePs;
    lane.arrows = 0;
    return lane;
  }

  private count(gauge: Gauge, change: number, timePs: number): void {
    gauge.value += change;
    if (gauge.value > 1 && timePs - gauge.writtenPs < COUNTER_STEP_PS) return;
    gauge.writtenPs = timePs;
    this.event.counterValue = gauge.value;
    this.emit(EventType.counter, gauge.track, timePs);
  }

  private emit(type: number, track: number, timePs: number): void {
    const { event } = this;
    event.type = type;
    event.track = track;
    event.timePs = timePs;
    this.packets.add(event);
  }

  private rowOf(message: TracedMessage): Row {
    const { gpu, component, index } = parsePortPath(message.to);
    const device = gpu === undefined ? 'System' : `GPU ${gpu}`;
    const section = cached(this.sections, message.to, () => sectionOf(message));
    // Perfetto 47 shows only the innermost groups, so each names its GPU.
    const parent = this.groupOf(`${device}: ${section}`, this.groupOf(device));
    if (section === 'Queues') {
      const { process = 0, stream = 0 } = message.fields;
      return this.rowIn(parent, `process ${String(process)}, stream ${String(stream)}`, 'kernels running');
    }
    const name = index === undefined ? component! : `${component}[${index}]`;
    const group = this.groupOf(`${device}: ${component}`, parent);
    return this.rowIn(group, name, `${component} requests under way`, parent);
  }

  private groupOf(name: string, parent?: number): number {
    return cached(this.groups, `${parent} ${name}`, () => this.packets.addTrack(name, parent));
  }

  private rowIn(parent: number, name: string, gaugeName: string, gaugeParent: number = parent): Row {
    const underWay = cached(this.gauges, `${gaugeParent} ${gaugeName}`, () => ({
      track: this.packets.addTrack(gaugeName, gaugeParent, 'counter'),
      value: 0,
      writtenPs: 0,
    }));
    return cached(this.rows, `${parent} ${name}`, () => ({ name, parent, lanes: new Queue<Lane>(), underWay }));
  }
}
