import { definePolicyKind, type PolicyKind } from '../../declaration/policy.ts';

/** What an `AddressMappingPolicy` creates. */
export interface AddressMapping {
  /** Which of the `count` places holds a block. `block` is the low 31 bits of the address over `blockBytes`. */
  indexOf(block: number): number;
}

/** What an `AddressMappingPolicy` is told. */
export interface AddressMappingSetup {
  /** How many sets, banks, channels or outputs there are. It need not be a power of two. */
  readonly count: number;
  readonly blockBytes: number;
}

/**
 * The kind of policy that spreads addresses over the sets or banks of a cache, DRAM channels, or the outputs of a
 * crossbar.
 */
export const AddressMappingPolicy: PolicyKind<AddressMapping, AddressMappingSetup> = definePolicyKind({
  name: 'address-mapping',
  description: 'Spreads addresses over the sets or banks of a cache, DRAM channels, or the outputs of a crossbar.',
});

/** What `indexOf` takes. */
export function blockOf(address: number, blockBytes: number): number {
  return (address / blockBytes) & 0x7fffffff;
}

/** Refuses a policy's choice among `count` places if there is no such place. `slot` is the policy's key in configs. */
export function checkedIndex(slot: string, index: number, count: number): number {
  return (index | 0) === index && index >= 0 && index < count ? index : refuseIndex(slot, index, count);
}

function refuseIndex(slot: string, index: number, count: number): never {
  throw new RangeError(`${slot} chose ${index}, and the choices are 0 to ${count - 1}`);
}
