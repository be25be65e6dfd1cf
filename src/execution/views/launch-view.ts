import { inspect } from 'node:util';
import { deepFreeze, readOnly } from '../../engine/views.ts';
import type { KernelLaunch, WorkGroup, WorkGroupSite } from '../../protocol/kernel/launch.ts';
import { SCRATCH_REGION_ADDRESS, SHARED_APERTURE_ADDRESS } from '../../protocol/kernel/memory-access.ts';
import type { RunningLaunch } from '../waves/running-launch.ts';
import { InstructionViews } from './instruction-views.ts';
import { LaunchCopy } from './launch-copy.ts';
import type { LaunchProgress } from './launch-progress.ts';
import { WorkGroupView } from './wave-views.ts';

const SLOT_ALIGNMENT_BYTES = 256;
const SCRATCH_REGION_BYTES = SHARED_APERTURE_ADDRESS - SCRATCH_REGION_ADDRESS;

/** A kernel computes addresses from its offset, and a bad one would send its private accesses astray. */
function checkSite({ scratchOffsets }: WorkGroupSite): void {
  for (const offset of scratchOffsets ?? []) {
    if (offset >= 0 && offset < SCRATCH_REGION_BYTES && offset % SLOT_ALIGNMENT_BYTES === 0) continue;
    throw new RangeError(
      `a scratch offset must be a multiple of ${SLOT_ALIGNMENT_BYTES} in the scratch region, not ${inspect(offset)}`,
    );
  }
}

/** For the simulator's own use: what each view stands for. */
export const behindViews: WeakMap<KernelLaunch, { readonly launch: RunningLaunch; readonly progress: LaunchProgress }> =
  new WeakMap();

/** A launch as the components of a run with plugins see it. */
export class LaunchView extends LaunchCopy implements KernelLaunch {
  readonly #launch: RunningLaunch;
  readonly #progress: LaunchProgress;
  readonly #instructionViews: InstructionViews;

  constructor(launch: RunningLaunch, progress: LaunchProgress) {
    super(launch);
    this.#launch = launch;
    this.#progress = progress;
    this.#instructionViews = InstructionViews.for(launch.executor);
    deepFreeze(this.kernel);
    deepFreeze(this.target);
    behindViews.set(this, { launch, progress });
    readOnly(this);
  }

  get instructions(): number {
    return this.#launch.instructions;
  }

  get kernargAddress(): number {
    return this.#launch.kernargAddress;
  }

  get aborted(): boolean {
    return this.#launch.aborted;
  }

  waveCount(workGroupIndex: number): number {
    return this.#launch.waveCount(workGroupIndex);
  }

  startWorkGroup(workGroupIndex: number, site: WorkGroupSite): WorkGroup {
    checkSite(site);
    this.#progress.noteStart(workGroupIndex);
    const group = this.#launch.startWorkGroup(workGroupIndex, site);
    return new WorkGroupView(group, this, this.#progress, this.#instructionViews);
  }
}
