import type { Kernel } from '../code-object/code-object.ts';
import type { Target } from '../isa/target.ts';
import type { DieLayout } from '../protocol/dies.ts';
import type { LoadedProgram } from './loaded-program.ts';
import type { WorkGroup } from './wavefront.ts';

export type Dimensions = readonly [x: number, y: number, z: number];

/** What one full work-group takes from a compute unit. */
export interface WorkGroupNeeds {
  readonly waves: number;
  /** Per wave. */
  readonly vgprs: number;
  readonly sgprs: number;
  /** Static and dynamic LDS. */
  readonly ldsBytes: number;
  /** Per work-item, with the stack, as a multiple of 4. A wave's slot is 64 times this. */
  readonly privateBytes: number;
}

/** Where a work-group runs. It shows in HW_ID, XCC_ID and in scratch addresses, and changes no other result. */
export interface WorkGroupSite {
  readonly computeUnit: number;
  /** Per wave, its slot's offset in the scratch region, a multiple of 256. */
  readonly scratchOffsets?: readonly number[];
}

/** What an AQL dispatch packet says, and where it lies. */
export interface LaunchRequest {
  readonly program: LoadedProgram;
  readonly kernel: Kernel;
  readonly gridSize: Dimensions;
  readonly workGroupSize: Dimensions;
  /** Static and dynamic LDS. */
  readonly ldsBytes: number;
  /** Per work-item, with the stack. */
  readonly privateBytes: number;
  readonly kernargAddress: number;
  readonly packetAddress: number;
  readonly queueAddress: number;
  readonly dispatchId: number;
  readonly tally?: number[];
  /** Of the GPU that runs it. Without one, all compute units are on one die. */
  readonly dieLayout?: DieLayout;
  /** The share of the grid that this launch runs, if it is spread over several GPUs. */
  readonly workGroups?: { readonly count: number; gridIndexOf(index: number): number };
}

/** One AQL dispatch packet, ready to run in either mode. */
export interface KernelLaunch {
  /** Unique in the simulation. */
  readonly id: number;
  readonly processId: number;
  readonly kernel: Kernel;
  readonly target: Target;
  /** In work-items. */
  readonly gridSize: Dimensions;
  readonly workGroupSize: Dimensions;
  readonly workGroupCount: number;
  readonly needs: WorkGroupNeeds;
  /** Wavefront instructions executed so far. */
  readonly instructions: number;
  /** This launch's share of each counter that is kept per kernel. */
  readonly tally: number[];
  /** Its process has faulted, so the rest of the grid need not start. */
  readonly aborted: boolean;
  /** A partial work-group may have fewer waves than `needs.waves`. Work-groups are numbered with x fastest. */
  waveCount(workGroupIndex: number): number;
  /** Gives the work-group its LDS, registers and scratch, which return by themselves when its waves end. */
  startWorkGroup(workGroupIndex: number, site: WorkGroupSite): WorkGroup;
}
