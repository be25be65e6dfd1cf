import { InputError } from '../../base/errors.ts';
import type { Kernel } from '../../code-object/code-object.ts';
import { writeUint64 } from '../../execution/queues/aql.ts';
import type { Dimensions } from '../../protocol/kernel/launch.ts';
import { PRIVATE_APERTURE_ADDRESS, SHARED_APERTURE_ADDRESS } from '../../protocol/kernel/memory-access.ts';
import { isHidden } from './kernel-arguments.ts';
import type { LaunchGeometry } from './launch-geometry.ts';

export interface HiddenValues {
  readonly geometry: LaunchGeometry;
  readonly globalOffset: Dimensions;
  readonly dynamicLdsBytes: number;
  readonly queueAddress: number;
}

type Rule = (values: HiddenValues) => number;

/** Compilers list these whenever they cannot rule out a use, so they get a null pointer and not a refusal. */
const unsupportedServices: ReadonlyMap<string, string> = new Map([
  ['hidden_heap_v1', 'malloc on the device'],
  ['hidden_default_queue', 'enqueue_kernel'],
  ['hidden_completion_action', 'enqueue_kernel'],
  ['hidden_multigrid_sync_arg', 'synchronisation of a whole grid'],
]);

const zero: Rule = () => 0;

function rulesOfAxis(name: string, axis: number): [string, Rule][] {
  return [
    [`hidden_global_offset_${name}`, ({ globalOffset }) => globalOffset[axis]],
    // A partial work-group is not counted here, but shows in the remainder.
    [
      `hidden_block_count_${name}`,
      ({ geometry }) => Math.floor(geometry.gridSize[axis] / geometry.workGroupSize[axis]),
    ],
    [`hidden_group_size_${name}`, ({ geometry }) => geometry.workGroupSize[axis]],
    [`hidden_remainder_${name}`, ({ geometry }) => geometry.gridSize[axis] % geometry.workGroupSize[axis]],
  ];
}

/** The value kinds of code objects 2 to 6, from LLVM's AMDGPU usage guide. */
const rules: ReadonlyMap<string, Rule> = new Map<string, Rule>([
  ...['x', 'y', 'z'].flatMap(rulesOfAxis),
  ...[...unsupportedServices.keys()].map((kind): [string, Rule] => [kind, zero]),
  ['hidden_none', zero],
  ['hidden_grid_dims', ({ geometry }) => geometry.dimensions],
  ['hidden_dynamic_lds_size', ({ dynamicLdsBytes }) => dynamicLdsBytes],
  // KernelServices fills these in when the kernel starts.
  ['hidden_hostcall_buffer', zero],
  ['hidden_printf_buffer', zero],
  ['hidden_queue_ptr', ({ queueAddress }) => queueAddress],
  ['hidden_private_base', () => PRIVATE_APERTURE_ADDRESS / 2 ** 32],
  ['hidden_shared_base', () => SHARED_APERTURE_ADDRESS / 2 ** 32],
]);

/** `segment` holds zeros where the hidden arguments go. */
export function writeHiddenArguments(kernel: Kernel, segment: Uint8Array, values: HiddenValues): void {
  const view = new DataView(segment.buffer, segment.byteOffset, segment.length);
  for (const parameter of kernel.arguments) {
    if (!isHidden(parameter)) continue;
    const { kind, offset, sizeBytes } = parameter;
    const value = rules.get(kind)?.(values);
    if (value === 0) continue;
    if (value !== undefined && sizeBytes === 8) writeUint64(view, offset, value);
    else if (value !== undefined && sizeBytes === 4) view.setUint32(offset, value, true);
    else if (value !== undefined && sizeBytes === 2) view.setUint16(offset, value, true);
    else
      throw new InputError(`${kernel.name} needs the argument ${kind} of ${sizeBytes} bytes, which is not supported.`);
  }
}

/** What a fault on a null pointer may have come from. */
export function unsupportedServicesOf(kernel: Kernel): string[] {
  return [...new Set(kernel.arguments.flatMap(({ kind }) => unsupportedServices.get(kind) ?? []))];
}
