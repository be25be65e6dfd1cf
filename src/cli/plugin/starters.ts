/** How a config uses one kind of plugin, and a small run in which the plugin has something to do. */
export interface Starter {
  /** The component and the key that take a policy. A component has none. */
  readonly slot?: readonly [component: string, key: string];
  /** The conformance suite that runs on the built-in component of that name. */
  readonly suite?: 'cache' | 'dispatcher';
  /** Other values of the component, without which the policy is never asked. */
  readonly needs?: string;
  readonly usesPrivateSegment?: boolean;
  /** A config only has to load it, and it comes with a kernel of its own. */
  readonly isInstruction?: boolean;
}

/** By kind, each with its source in samples/plugins. */
export const starters: Readonly<Record<string, Starter>> = {
  component: {},
  replacement: { slot: ['l1v', 'replacement'], suite: 'cache' },
  allocation: { slot: ['l1v', 'allocation'], suite: 'cache' },
  prefetch: { slot: ['l1v', 'prefetch'], suite: 'cache' },
  write: { slot: ['l2', 'write'], suite: 'cache' },
  'line-storage': { slot: ['l2', 'storage'] },
  'address-mapping': { slot: ['l1v', 'setMapping'], suite: 'cache' },
  scheduler: { slot: ['cu', 'scheduler'] },
  'work-group-placement': { slot: ['dispatcher', 'placement'], suite: 'dispatcher' },
  sharing: { slot: ['dispatcher', 'sharing'], suite: 'dispatcher' },
  placement: { slot: ['privateSegment', 'placement'], usesPrivateSegment: true },
  residency: { slot: ['privateSegment', 'residency'], needs: 'registerLimit: 8', usesPrivateSegment: true },
  instruction: { isInstruction: true },
};
