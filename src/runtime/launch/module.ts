import { InputError, SimulationError } from '../../base/errors.ts';
import { suggest } from '../../base/suggest.ts';
import type { CodeObject, Kernel } from '../../code-object/code-object.ts';
import type { LoadedProgram } from '../../execution/program/loaded-program.ts';
import { WAVEFRONT_LANES } from '../../isa/target.ts';
import type { WorkGroupNeeds } from '../../protocol/kernel/launch.ts';
import { computeOccupancy, describeRefusedLaunch } from '../../protocol/kernel/occupancy.ts';
import type {
  DeviceBuffer,
  Extent,
  KernelAttributes,
  KernelOccupancy,
  KernelParameter,
  Module,
  ModuleKernel,
  SuggestedLaunch,
} from '../api.ts';
import { checkWholeNumber } from '../checks.ts';
import { BufferRecord } from '../memory/buffer-registry.ts';
import { RuntimeBuffer } from '../memory/device-buffer.ts';
import type { ElementType } from '../memory/element-types.ts';
import type { ProcessContext } from '../platform/process-context.ts';
import { isHidden } from './kernel-arguments.ts';
import { describeOccupancy } from './kernel-occupancy.ts';
import { checkWorkGroup, MAX_WORK_GROUP_SIZE, maxWorkGroupSizeOf, volume, workGroupNeeds } from './launch-geometry.ts';
import { isMangledAs } from './symbol-names.ts';

export class RuntimeModule implements Module {
  readonly kernels: readonly ModuleKernel[];
  /** Its code and its variables. */
  readonly image: BufferRecord;
  readonly #context: ProcessContext;
  readonly #program: LoadedProgram;

  constructor(context: ProcessContext, codeObject: CodeObject) {
    const program = context.device.loadProgram(codeObject);
    this.#context = context;
    this.#program = program;
    this.kernels = codeObject.kernels.map((kernel) => new RuntimeKernel(context, program, kernel));
    const allocation = context.memory.find(program.baseAddress)!;
    this.image = new BufferRecord(context.device.id, allocation, codeObject.origin, 'device', context.selectedGpu);
  }

  kernel(name: string): ModuleKernel {
    return this.find('kernel', name, this.kernels);
  }

  symbol<Type extends ElementType>(name: string, type: Type): DeviceBuffer<Type> {
    const { baseAddress, codeObject } = this.#program;
    const variables = codeObject.symbols.filter(({ kind }) => kind === 'variable');
    const { offset, sizeBytes } = this.find('variable', name, variables);
    const { processId, allocation, kind, gpu } = this.image;
    const record = new BufferRecord(processId, allocation, name, kind, gpu);
    return new RuntimeBuffer(this.#context, record, type, baseAddress + offset, sizeBytes);
  }

  private find<Item extends { readonly name: string }>(what: string, name: string, items: readonly Item[]): Item {
    const item = items.find((candidate) => candidate.name === name);
    if (item) return item;
    const names = items.map((candidate) => candidate.name);
    const mangled = names.filter((other) => isMangledAs(other, name));
    if (mangled.length === 1) return items[names.indexOf(mangled[0])];
    const advice = mangled.length > 0 ? `Choose one of its overloads: ${mangled.join(', ')}` : suggest(name, names);
    const { origin } = this.#program.codeObject;
    throw new InputError(`${origin}: no ${what} named "${name}". ${names.length > 0 ? advice : `It has no ${what}s.`}`);
  }
}

export class RuntimeKernel implements ModuleKernel {
  readonly name: string;
  readonly attributes: KernelAttributes;
  readonly parameters: readonly KernelParameter[];
  readonly #context: ProcessContext;
  readonly #program: LoadedProgram;
  readonly #kernel: Kernel;

  constructor(context: ProcessContext, program: LoadedProgram, kernel: Kernel) {
    this.#context = context;
    this.#program = program;
    this.#kernel = kernel;
    this.name = kernel.name;
    const { vgprs, sgprs, ldsBytes, privateBytes } = this.needs(1, kernel.descriptor.groupSegmentBytes);
    const dynamicStack = kernel.descriptor.usesDynamicStack;
    this.attributes = {
      vgprs,
      sgprs,
      ldsBytes,
      privateBytes,
      dynamicStack,
      maxWorkGroupSize: maxWorkGroupSizeOf(kernel),
    };
    this.parameters = kernel.arguments
      .filter((parameter) => !isHidden(parameter))
      .map(({ name, offset, sizeBytes }) => ({ name, offset, sizeBytes }));
  }

  /** Throws unless `user` loaded this kernel. */
  loadedBy(user: ProcessContext): { readonly program: LoadedProgram; readonly kernel: Kernel } {
    if (user === this.#context) return { program: this.#program, kernel: this.#kernel };
    throw new InputError(
      `${this.name} was loaded by process "${this.#context.name}". Each process loads its own modules.`,
    );
  }

  needs(workItems: number, ldsBytes: number, stackBytes?: number): WorkGroupNeeds {
    return workGroupNeeds(this.#kernel, workItems, ldsBytes, this.#context.platform.model.stackBytes, stackBytes);
  }

  /** Throws if not even one such work-group fits on the GPU. */
  checkFits(needs: WorkGroupNeeds): void {
    const { refusal } = computeOccupancy(needs, this.#context.platform.model.limits);
    if (refusal) throw new SimulationError(describeRefusedLaunch(this.name, refusal));
  }

  occupancy(workgroup: Extent, dynamicLdsBytes: number = 0): KernelOccupancy {
    const needs = this.needs(volume(checkWorkGroup(this.#kernel, workgroup)), this.ldsWith(dynamicLdsBytes));
    return describeOccupancy(needs, this.#context.platform.model.limits);
  }

  /** How many work-groups the device that programs see can hold at once. */
  workGroupsPerDevice(workItems: number, ldsBytes: number): number {
    const { limits, gpus, unifiesGpus } = this.#context.platform.model;
    return computeOccupancy(this.needs(workItems, ldsBytes), limits).workGroupsPerGpu * (unifiesGpus ? gpus : 1);
  }

  suggestLaunch(dynamicLdsBytes: number = 0, maxWorkGroupSize: number = MAX_WORK_GROUP_SIZE): SuggestedLaunch {
    const ldsBytes = this.ldsWith(dynamicLdsBytes);
    const sizes = this.candidateSizes(checkWholeNumber(`${this.name}: maxWorkGroupSize`, maxWorkGroupSize, 1));
    let best = { workGroupSize: 0, workGroups: 0 };
    for (const workGroupSize of sizes) {
      const workGroups = this.workGroupsPerDevice(workGroupSize, ldsBytes);
      if (workGroups * workGroupSize >= best.workGroups * best.workGroupSize) best = { workGroupSize, workGroups };
    }
    if (best.workGroups === 0) this.checkFits(this.needs(sizes[0], ldsBytes));
    return best;
  }

  private candidateSizes(limit: number): number[] {
    const required = this.#kernel.requiredWorkGroupSize;
    if (required) return [volume(required)];
    const largest = Math.min(this.attributes.maxWorkGroupSize, limit);
    const waves = Math.ceil(largest / WAVEFRONT_LANES);
    return Array.from({ length: waves }, (_, index) => Math.min((index + 1) * WAVEFRONT_LANES, largest));
  }

  private ldsWith(dynamicLdsBytes: number): number {
    return this.attributes.ldsBytes + checkWholeNumber(`${this.name}: dynamicLdsBytes`, dynamicLdsBytes);
  }
}
