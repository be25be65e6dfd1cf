import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../src/base/package-root.ts';
import { createSimulation, type Argument, type DeviceBuffer, type Extent, type HostProcess } from '../../src/index.ts';
import { createSampleContext } from '../../src/jobs/sample-context.ts';
import { loadSample } from '../../src/jobs/sample-job.ts';
import { runTool } from '../support/tools.ts';
import type { Params } from './cases.ts';
import { inScratchFolder } from './measure.ts';

const bytesIn = (buffer: DeviceBuffer) => buffer.as('u8').view();
const threeSizes = (extent: Extent) => [extent, 1, 1].flat().slice(0, 3);

/** Writes down what a sample asks of its GPU, as a script for pocl-replay.c. */
class Recording {
  private readonly buffers: DeviceBuffer[] = [];
  private readonly lines: string[] = [];

  constructor(
    host: HostProcess,
    private readonly folder: string,
  ) {
    const [allocate, launch] = [host.allocate.bind(host), host.launch.bind(host)];
    // `upload` allocates too.
    host.allocate = (...args) => this.follow(allocate(...args));
    host.launch = (kernel, options) => {
      const { grid, workgroup, args } = options;
      const shape = [...threeSizes(grid), ...threeSizes(workgroup)];
      this.lines.push(
        ['launch', kernel.name, ...shape, args.length, ...args.map((each) => this.describe(each))].join(' '),
      );
      launch(kernel, options);
    };
  }

  /** Runs the script on one thread, and puts PoCL's results in place of the simulator's. Gives the CPU seconds. */
  async replay(source: string) {
    const { folder, buffers } = this;
    const saves = buffers.map(({ sizeBytes }, index) => `save ${index} ${sizeBytes} result-${index}`);
    writeFileSync(join(folder, 'script'), [...this.lines, ...saves].join('\n'));
    // Brings in the headers, and leaves the rest to PoCL.
    await runTool('clang-19', ['-E', '-P', '-x', 'c', source, '-o', join(folder, 'source.cl')]);
    const program = join(folder, 'replay');
    await runTool('clang-19', ['-O2', packagePath('test', 'bench', 'pocl-replay.c'), '-lOpenCL', '-o', program]);
    const env = { ...process.env, POCL_DEVICES: 'pthread', POCL_MAX_PTHREAD_COUNT: '1', POCL_CACHE_DIR: folder };
    const seconds = execFileSync(program, ['source.cl', 'script'], { cwd: folder, env, encoding: 'utf8' });
    buffers.forEach((buffer, index) => bytesIn(buffer).set(readFileSync(join(folder, `result-${index}`))));
    return Number(seconds);
  }

  private follow<Buffer extends DeviceBuffer<any>>(buffer: Buffer) {
    const index = this.buffers.push(buffer) - 1;
    const noteContents = () => {
      const file = `contents-${this.lines.length}`;
      writeFileSync(join(this.folder, file), bytesIn(buffer));
      this.lines.push(`write ${index} ${file}`);
    };
    const write = buffer.write.bind(buffer);
    buffer.write = (data) => write(data).then(noteContents);
    noteContents();
    return buffer;
  }

  private describe(argument: Argument) {
    if (typeof argument === 'number') return `value ${argument}`;
    const { address, sizeBytes } = argument as DeviceBuffer;
    const index = this.buffers.findIndex((each) => address >= each.address && address < each.address + each.sizeBytes);
    if (index < 0) throw new Error(`PoCL's script has no form for the argument ${JSON.stringify(argument)}`);
    return `buffer ${index} ${address - this.buffers[index].address} ${sizeBytes}`;
  }
}

/** The CPU seconds that a sample's launches take on PoCL. Its results must pass the sample's own check. */
export function measureOnPocl(name: string, sizes: Params) {
  return inScratchFolder(async (folder) => {
    const sample = await loadSample(name);
    const defaults = Object.entries(sample.parameters).map(([key, declared]) => [key, declared.default]);
    const simulation = await createSimulation({ mode: 'functional' });
    const host = simulation.createProcess();
    const recording = new Recording(host, folder);
    let cpuSeconds = NaN;
    const mismatch = await sample.run({
      ...(await createSampleContext(name, host, { ...Object.fromEntries(defaults), ...sizes }, {})),
      verify: async (check) => {
        await host.synchronize();
        cpuSeconds = await recording.replay(packagePath('samples', name, `${name}.cl`));
        return check();
      },
    });
    simulation.close();
    if (mismatch) throw new Error(`On PoCL, ${name}: ${mismatch}`);
    return cpuSeconds;
  });
}
