import { inspect } from 'node:util';
import type { KernelLaunch } from '../../protocol/kernel/launch.ts';

/** The steps of a dispatch packet, in their order. */
const STEPS = ['start', 'end', 'retire'] as const;
const FLAGS_PER_CHUNK = 1024;

/** How far components have driven one launch. It refuses a step that would skip or repeat some of the work. */
export class LaunchProgress {
  endedWorkGroups: number = 0;
  private stepsTaken: number = 0;
  /** A flag for each work-group. Chunks are made on demand, since a run may stop early in a huge grid. */
  private readonly started: Map<number, Uint8Array> = new Map();

  constructor(private readonly launch: KernelLaunch) {}

  take(step: (typeof STEPS)[number]): void {
    const { kernel, workGroupCount, aborted } = this.launch;
    const position = STEPS.indexOf(step);
    if (position < this.stepsTaken) throw new Error(`${step}() was called twice on the packet of ${kernel.name}`);
    if (step !== 'start' && this.endedWorkGroups < workGroupCount && !aborted) {
      throw new Error(
        `${kernel.name} cannot ${step}: only ${this.endedWorkGroups} of its ${workGroupCount} work-groups have run`,
      );
    }
    if (position > this.stepsTaken) {
      throw new Error(`${step}() was called on the packet of ${kernel.name} before ${STEPS[this.stepsTaken]}()`);
    }
    this.stepsTaken++;
  }

  noteStart(index: number): void {
    const { kernel, workGroupCount } = this.launch;
    const { name } = kernel;
    if (!(Number.isInteger(index) && index >= 0 && index < workGroupCount)) {
      throw new RangeError(`${name} has no work-group ${inspect(index)}: they go from 0 to ${workGroupCount - 1}`);
    }
    // That is when the kernel gets its buffers for printf.
    if (this.stepsTaken === 0)
      throw new Error(`work-group ${index} of ${name} was started before its packet's start()`);
    const chunk = Math.floor(index / FLAGS_PER_CHUNK);
    let flags = this.started.get(chunk);
    if (!flags) this.started.set(chunk, (flags = new Uint8Array(FLAGS_PER_CHUNK)));
    if (flags[index % FLAGS_PER_CHUNK]) throw new Error(`work-group ${index} of ${name} was started twice`);
    flags[index % FLAGS_PER_CHUNK] = 1;
  }
}
