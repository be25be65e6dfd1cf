import fc from 'fast-check';
import protobuf from 'protobufjs';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { expect } from 'chai';
import { createSimulation, InputError } from 'gcnsim';
import { record } from 'gcnsim/testing';
import { packagePath } from '../../../src/base/package-root.ts';
import { createSampleJob, loadSample } from '../../../src/jobs/sample-job.ts';
import { readTrace } from '../../../src/observe/trace/read-trace.ts';
import { openTraceFile } from '../../../src/observe/trace/trace-file.ts';
import { gcnsim } from '../../support/cli.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

const plain = (messages) => JSON.parse(JSON.stringify([...messages]));
const readWhole = (file) => plain(readTrace(file, () => expect.fail('It was cut short')));

const messageOf = (id, fields = {}) => ({
  id,
  causeId: id - 1,
  type: 'Read',
  role: 'request',
  from: 'gpu0.l1v[3].lower',
  to: 'driver.faults',
  sentPs: id * 1000,
  arrivalPs: id * 1000 + 5,
  kernel: 'größe<"a">',
  fields,
});

describe('trace files', () => {
  const folder = scratchFolder();

  function writeTrace(name, messages) {
    const file = openTraceFile(folder.path(name));
    for (const message of messages) file.write(message);
    file.close();
    return folder.path(name);
  }

  async function run(trace?) {
    const simulation = await createSimulation({ set: { 'cu.count': 2 }, trace });
    const tapped = trace && record(simulation);
    const names = ['vector-add', 'relu'];
    const samples = await Promise.all(names.map(loadSample));
    await simulation.runProcesses(names.map((name, index) => createSampleJob(name, samples[index], { length: 512 })));
    simulation.close();
    return { report: { ...simulation.report(), host: undefined }, messages: tapped && plain(tapped) };
  }

  it('hold what a tap sees, and change no result and no time', async () => {
    const untraced = await run();
    for (const name of ['all.pb', 'all.jsonl']) {
      const { report, messages } = await run(folder.path(name));
      expect(report).to.deep.equal(untraced.report);
      expect(readWhole(folder.path(name)))
        .to.deep.equal(messages)
        .and.have.length.above(200);
    }
  });

  it('can be several, each with its own filter', async () => {
    const [all, some] = [folder.path('both.pb'), folder.path('both.jsonl')];
    const { messages } = await run([all, { file: some, types: ['Launch'] }]);
    expect(readWhole(all)).to.deep.equal(messages);
    expect(readWhole(some).map(({ type }) => type)).to.deep.equal(['Launch', 'Launch']);
    expect(await run([all, all]).catch(String)).to.include('is given for two traces');
  });

  it('come from the command line, which says in plain words if one is empty', () => {
    const options = ['--trace', 'a.pb', '--trace', 'b.jsonl', '--trace-type', 'Raed'];
    const { status, stderr } = gcnsim(['run', 'relu', '--param', 'length=64', ...options], { cwd: folder.path() });
    expect(status).to.equal(0);
    expect(stderr).to.equal(
      'a.pb has no messages, since none fits its filter.\nb.jsonl has no messages, since none fits its filter.\n',
    );
  });

  it('come with a warning of a type or kernel in the filter that no message had', () => {
    const options = ['--trace', 'c.pb', '--trace-type', 'Read,Wirte', '--trace-kernel=relu', '--trace-kernel=rleu'];
    const { stderr } = gcnsim(['run', 'relu', '--param', 'length=64', ...options], { cwd: folder.path() });
    expect(stderr).to.equal("c.pb has no messages for its filter's Wirte, rleu.\n");
  });

  it('keep only what passes a filter', async () => {
    const file = folder.path('some.pb');
    const { messages } = await run({
      file,
      components: ['cu[1]', 'dram'],
      types: ['Read', 'WriteDone'],
      kernels: ['relu'],
    });
    const expected = messages.filter(
      ({ from, to, type, kernel }) =>
        /cu\[1\]|dram/.test(from + to) && /^(Read|WriteDone)$/.test(type) && kernel === 'relu',
    );
    expect(readWhole(file)).to.deep.equal(expected).and.not.be.empty;
    const [first, last] = [messages[100].sentPs, messages[200].sentPs];
    await run({ file, fromNs: first / 1000, untilNs: last / 1000 });
    expect(readWhole(file)).to.deep.equal(messages.filter(({ sentPs }) => sentPs >= first && sentPs <= last));
  });

  it('refuse an unknown component or extension, and leave an older file alone', async () => {
    const file = folder.write('old.pb', 'old');
    expect(await run({ file, components: ['l1'] }).catch(String)).to.include('No component or port is named "l1"');
    expect(readFileSync(file, 'utf8')).to.equal('old');
    expect(await run(folder.path('trace.txt')).catch(String)).to.include('must end in one of .pb, .jsonl, .pftrace');
    expect(existsSync(folder.path('trace.txt'))).to.equal(false);
  });

  it('keep large ids and every kind of field exact', () => {
    const fields = {
      lines: [2 ** 48 - 64, 0],
      none: [],
      big: 2 ** 53 - 1,
      minus: -1,
      half: 0.5,
      text: 'é\n"',
      flag: false,
    };
    const messages = [1, 2 ** 32, 2 ** 40 + 1].map((id) => messageOf(id, fields));
    for (const name of ['exact.pb', 'exact.jsonl'])
      expect(readWhole(writeTrace(name, messages))).to.deep.equal(messages);
  });

  it('read back as they were written, whatever the fields', () => {
    const number = fc.oneof(fc.maxSafeInteger(), fc.nat(), fc.constantFrom(1e9 - 1, 1e9, 1e15 + 1, 2 ** 31, 0.1));
    const value = fc.oneof(
      number,
      fc.boolean(),
      fc.fullUnicodeString({ size: 'large' }),
      fc.array(number, { size: 'large' }),
    );
    const property = fc.property(fc.array(fc.dictionary(fc.hexaString(), value, { maxKeys: 20 })), (allFields) => {
      const messages = plain(allFields.map((fields, index) => messageOf(index + 1, fields)));
      for (const name of ['any.pb', 'any.jsonl']) expect(readWhole(writeTrace(name, messages))).to.deep.equal(messages);
    });
    fc.assert(property, { seed: 1, numRuns: 10 });
  });

  it('decode whole by the schema', () => {
    const schema = protobuf.loadSync(packagePath('proto', 'trace.proto')).lookupType('gcnsim.trace.Trace');
    const decoded = schema.decode(readFileSync(writeTrace('one.pb', [messageOf(7, { bytes: 64 })])));
    const { formatVersion, complete, names, messages } = schema.toObject(decoded, { longs: Number });
    expect([formatVersion, complete, names[0], names[messages[0].from]]).to.deep.equal([
      1,
      true,
      '',
      'gpu0.l1v[3].lower',
    ]);
    expect(messages[0]).to.deep.include({
      id: 7,
      sentPs: 7000,
      transitPs: 5,
      fields: [{ key: names.indexOf('bytes'), whole: 64 }],
    });
  });

  for (const extension of ['pb', 'jsonl']) {
    it(`stream to a .${extension} file, which can be read if the run is killed`, () => {
      const path = folder.path(`long.${extension}`);
      const file = openTraceFile(path);
      for (let id = 1; id <= 10_000; id++) file.write(messageOf(id, { lines: [id, id] }));
      const written = readFileSync(path);
      file.close();
      expect(statSync(path).size - written.length).to.be.below(100_000);

      let warnings = 0;
      const cut = folder.write(`cut.${extension}`, written.subarray(0, -3));
      const ids = Array.from(
        readTrace(cut, () => warnings++),
        ({ id }) => id,
      );
      expect([warnings, ids.at(-1)]).to.deep.equal([1, ids.length]);
      expect(ids.length).to.be.above(8000);
    });

    it(`give messages or an InputError for any damage to a .${extension} file`, () => {
      const clean = readFileSync(
        writeTrace(
          `clean.${extension}`,
          [1, 2].map((id) => messageOf(id, { lines: [1], kind: 'load' })),
        ),
      );
      const property = fc.property(fc.nat(clean.length - 1), fc.nat(255), (position, byte) => {
        const file = folder.write(`damaged.${extension}`, Uint8Array.from(clean).fill(byte, position, position + 1));
        try {
          return [...readTrace(file, () => {})].every(({ id, from }) => Number.isInteger(id) && from.includes('.'));
        } catch (error) {
          return error instanceof InputError && error.message.includes(file);
        }
      });
      fc.assert(property, { seed: 1, numRuns: 150 });
    });
  }

  it('are refused by name if they are of a later version, or no trace', () => {
    expect(() => readWhole(folder.write('later.pb', Uint8Array.of(8, 2)))).to.throw(InputError, 'format version 2');
    expect(() => readWhole(folder.write('later.jsonl', '{"formatVersion":2}\n'))).to.throw(
      InputError,
      'format version 2',
    );
    for (const name of ['text.pb', 'text.jsonl']) {
      for (const text of ['', 'Hello\n'])
        expect(() => readWhole(folder.write(name, text))).to.throw('does not start as a trace');
    }
  });
});
