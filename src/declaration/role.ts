/** What a component can be to the simulator and its reports, whatever a config names it. */
export const componentRoles = [
  'command-processor',
  'private-segment',
  'compute-unit',
  'lds',
  'cache',
  'memory',
  'remote-access',
] as const;

export type ComponentRole = (typeof componentRoles)[number];

/**
 * No GPU runs without these. A plugin that declares no role takes one by its name in the config, which is how every
 * config that was stored before there were roles says it.
 */
export const ESSENTIAL_NAMES: Readonly<Partial<Record<ComponentRole, string>>> = {
  'command-processor': 'commandProcessor',
  'private-segment': 'privateSegment',
  'compute-unit': 'cu',
  lds: 'lds',
};

interface NamedComponent {
  readonly name: string;
  readonly definition: { readonly role?: ComponentRole };
}

/** Where the simulator needs one of several, it takes the first. */
export function namesWithRole(components: ReadonlyMap<string, NamedComponent>, role: ComponentRole): string[] {
  const all = [...components.values()];
  const declared = all.filter(({ definition }) => definition.role === role).map(({ name }) => name);
  const usual = all.find(
    ({ name, definition }) => name === ESSENTIAL_NAMES[role] && (definition.role ?? role) === role,
  );
  return usual ? [...new Set([usual.name, ...declared])] : declared;
}
