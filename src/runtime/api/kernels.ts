import type { ElementType, TypedArray } from '../memory/element-types.ts';
import type { DeviceBuffer } from './buffers.ts';

/** A loaded code object, with its kernels and its variables. */
export interface Module {
  readonly kernels: readonly ModuleKernel[];
  kernel(name: string): ModuleKernel;
  /** A `__constant__` or `__device__` variable, or one at program scope in OpenCL. */
  symbol<Type extends ElementType>(name: string, type: Type): DeviceBuffer<Type>;
}

/** A kernel of a loaded module, ready to be launched. */
export interface ModuleKernel {
  readonly name: string;
  readonly attributes: KernelAttributes;
  /** The explicit arguments. Empty for a kernel without metadata. */
  readonly parameters: readonly KernelParameter[];
  occupancy(workgroup: Extent, dynamicLdsBytes?: number): KernelOccupancy;
  /** The largest work-group size with the best occupancy, and how many such work-groups fill the device. */
  suggestLaunch(dynamicLdsBytes?: number, maxWorkGroupSize?: number): SuggestedLaunch;
}

/** A launch shape that fills the device. */
export interface SuggestedLaunch {
  readonly workGroupSize: number;
  readonly workGroups: number;
}

/** Where one of a kernel's arguments lies. */
export interface KernelParameter {
  readonly name?: string;
  /** In the kernarg segment. */
  readonly offset: number;
  readonly sizeBytes: number;
}

/** The resources that a kernel needs. */
export interface KernelAttributes {
  /** Per wavefront, as allocated. */
  readonly vgprs: number;
  readonly sgprs: number;
  /** Static LDS per work-group. */
  readonly ldsBytes: number;
  /** Per work-item, with the stack. */
  readonly privateBytes: number;
  /** It declares that it needs a stack of unknown depth. */
  readonly dynamicStack: boolean;
  readonly maxWorkGroupSize: number;
}

/** What one compute unit can hold of a kernel. */
export interface KernelOccupancy {
  readonly workGroupsPerCu: number;
  readonly wavesPerCu: number;
  /** The share of the wave slots that those fill, from 0 to 1. */
  readonly fraction: number;
  /** The resource that runs out first. */
  readonly limiter: string;
}

/** A size in work-items, in one to three dimensions. */
export type Extent = number | readonly number[];

/** The shape and the arguments of one launch. */
export interface LaunchOptions {
  /**
   * It must be a multiple of the work-group only if the kernel was compiled for whole work-groups. The default is as
   * many work-groups as fill the device.
   */
  readonly grid?: Extent;
  /** The default is the size that the kernel requires, or else that of `suggestLaunch`, lowered if it must divide the grid. */
  readonly workgroup?: Extent;
  /** The explicit arguments. Hidden ones are never listed. */
  readonly args?: readonly Argument[];
  /** In place of `args`: the explicit arguments, already laid out as `parameters` says. */
  readonly argumentBytes?: Uint8Array;
  /** What OpenCL adds to every global id. */
  readonly globalOffset?: Extent;
  /** HIP's `extern __shared__` memory, per work-group. */
  readonly dynamicLdsBytes?: number;
  /** Per work-item, beyond what the kernel declares. A dynamic stack gets `privateSegment.stackSize` by default. */
  readonly stackBytes?: number;
  /** Spreads the work-groups over these GPUs, as `commandProcessor.partition` says. The default is the stream's GPU. */
  readonly gpus?: 'all' | readonly number[];
  /** Runs a partial work-group of a kernel that was compiled for whole ones, as the hardware would. It reads wrong sizes. */
  readonly allowPartialWorkGroups?: boolean;
}

/** A number with its type, such as `{ f32: 2.5 }`. */
export type TypedValue = { [Type in ElementType]: { readonly [Key in Type]: number | bigint } }[ElementType];

/**
 * A bare number or bigint takes its type from the kernel's metadata. `{ lds }` is the size of a `__local` pointer's
 * memory. `{ hex }` and a typed array give the bytes of a struct or vector, in memory order. `null` is a null pointer.
 */
export type Argument =
  DeviceBuffer | number | bigint | null | TypedValue | TypedArray | { readonly lds: number } | { readonly hex: string };
