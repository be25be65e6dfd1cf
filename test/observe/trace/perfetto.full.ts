import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { runSample } from 'gcnsim/testing';
import protobuf from 'protobufjs';
import { openTraceFile } from '../../../src/observe/trace/trace-file.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

// The fields of Perfetto's perfetto_trace.proto that tracks, slices, flows and counters use.
const schema = protobuf
  .parse(
    `message Trace { repeated Packet packet = 1; }
    message Packet { optional uint64 timestamp = 8; optional Event event = 11; optional Track track = 60; }
    message Track { optional uint64 uuid = 1; optional string name = 2; optional uint64 parent = 5; optional Empty counter = 8; }
    message Empty {}
    message Event {
      optional int32 type = 9; optional uint64 track = 11; optional string name = 23; optional int64 value = 30;
      repeated fixed64 flows = 47; repeated fixed64 endingFlows = 48;
    }`,
  )
  .root.lookupType('Trace');
const [BEGIN, END, COUNTER] = [1, 2, 4];

describe('a Perfetto trace', () => {
  const folder = scratchFolder();
  const paths = new Map();
  let [trace, events] = [undefined, []];
  const on = (path) => events.filter(({ track }) => paths.get(track) === path);

  before(async () => {
    ({ trace } = await runSample('vector-add', { params: { length: 2048 }, set: { 'cu.count': 2 } }));
    const file = openTraceFile(folder.path('run.pftrace'));
    for (const message of trace) file.write(message);
    file.close();
    const { packet } = schema.toObject(schema.decode(readFileSync(folder.path('run.pftrace'))), {
      longs: Number,
      arrays: true,
    });
    for (const { track } of packet.filter(({ track }) => track)) {
      paths.set(track.uuid, (track.parent ? `${paths.get(track.parent)}/` : '') + track.name);
    }
    events = packet.filter(({ event }) => event).map(({ event, timestamp }) => ({ ...event, ns: timestamp }));
    events.sort((a, b) => a.ns - b.ns);
  });

  it('has the kernel on its queue, work-groups on compute units, and reads on the memory', () => {
    const [{ request, replies }] = trace.exchanges('Launch');
    const onQueue = on('GPU 0/GPU 0: Queues/process 0, stream 0').filter(({ type }) => type <= END);
    expect(onQueue.map(({ name, ns }) => [name, ns])).to.deep.equal([
      ['vector_add', request.sentPs / 1000],
      [undefined, replies[0].arrivalPs / 1000],
    ]);
    expect(on('GPU 0/GPU 0: Compute units/GPU 0: cu/cu[1]')[0].name).to.equal('vector_add work-group 1');
    expect(on('GPU 0/GPU 0: Memory/GPU 0: dram/dram').filter(({ name }) => name === 'Read')).to.have.length(
      trace.matching('l2 -> dram: Read').length,
    );
  });

  it('has a slice for every request, and none that overlap on a track', () => {
    expect(events.filter(({ type }) => type === BEGIN)).to.have.length(trace.exchanges().length);
    for (const uuid of paths.keys()) {
      const ends = events.filter(({ track, type }) => track === uuid && type <= END).map(({ type }) => type);
      expect(ends.join('')).to.match(/^(12)*$/);
    }
  });

  it('has an arrow from a cause to its effect', () => {
    // As Perfetto does: in the order of time and then of the file, an arrow that has not begun cannot end.
    const begun = new Map();
    const arrows = [];
    for (const { track, flows, endingFlows } of events) {
      for (const id of flows) begun.set(id, paths.get(track));
      for (const id of endingFlows) {
        arrows.push(`${begun.get(id)} to ${paths.get(track)}`);
        expect(begun.delete(id)).to.equal(true);
      }
    }
    const count = (pattern) => arrows.filter((arrow) => pattern.test(arrow)).length;
    expect(count(/ l2\/l2 to .*dram$/)).to.equal(trace.matching('l2 -> dram: Read').length);
    expect(count(/stream 0 to .*cu\[\d\]$/)).to.equal(2048 / 256);
  });

  it('counts the requests under way', () => {
    const counts = on('GPU 0/GPU 0: Memory/dram requests under way');
    expect(counts.every(({ type }) => type === COUNTER)).to.equal(true);
    expect(Math.max(...counts.map(({ value }) => value))).to.be.above(1);
    expect(counts.at(-1).value).to.equal(0);
  });
});
