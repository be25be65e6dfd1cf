import type { ResolvedConfig } from '../../assembly/config/load-config.ts';
import { InputError } from '../../base/errors.ts';
import { suggest } from '../../base/suggest.ts';
import type { Definition } from '../../declaration/component.ts';
import type { Parameters } from '../../declaration/parameter.ts';
import { formatTable } from '../../observe/format.ts';

const CATALOGUE_FORMAT_VERSION = 1;

interface Item {
  readonly name: string;
  readonly description: string;
}

interface ParameterItem extends Item {
  readonly default?: unknown;
  readonly unit?: string;
  readonly choices?: readonly string[];
}

interface DeclarationItem extends Item {
  readonly plugin?: string;
  readonly parameters: readonly ParameterItem[];
  readonly statistics: readonly (Item & { readonly kind: string })[];
  readonly services: readonly Item[];
}

interface ComponentItem extends DeclarationItem {
  /** Its names in the config. */
  readonly usedAs: readonly string[];
  readonly policies: readonly (Item & {
    readonly kind: string;
    readonly default: string;
    readonly choices: string[];
  })[];
  readonly ports: readonly (Item & {
    readonly role: string;
    readonly protocol: string;
    readonly many: boolean;
    readonly optional: boolean;
  })[];
  readonly events: readonly Item[];
}

/** Everything that a config can name, as `gcnsim components --json` prints it. */
export interface Catalogue {
  readonly formatVersion: number;
  readonly components: readonly ComponentItem[];
  readonly policyKinds: readonly (Item & { readonly policies: readonly DeclarationItem[] })[];
  /** Those that plugins add. */
  readonly instructions: readonly (Item & { readonly encoding: string; readonly number: number })[];
}

function listParameters(parameters: Parameters = {}, prefix: string = ''): ParameterItem[] {
  return Object.entries(parameters).flatMap(([key, { description, unit, fields, choices, inner, default: given }]) =>
    fields
      ? listParameters(fields, `${prefix}${key}.`)
      : { name: prefix + key, description, default: given, unit, choices: choices ?? inner?.parameter.choices },
  );
}

function named<Declared>(declared: Readonly<Record<string, Declared>> = {}): (Declared & { name: string })[] {
  return Object.entries(declared).map(([name, value]) => ({ ...value, name }));
}

export function catalogueOf({ registry, components: entries }: ResolvedConfig): Catalogue {
  const declarationOf = (definition: Definition): DeclarationItem => ({
    name: definition.name,
    description: definition.description,
    plugin: registry.pluginOf(definition),
    parameters: listParameters(definition.parameters),
    statistics: named(definition.statistics),
    services: Object.values(definition.inject ?? {}).map(({ name, description }) => ({ name, description })),
  });
  const components = [...registry.components.values()].map((definition) => ({
    ...declarationOf(definition),
    usedAs: [...entries.values()].filter((entry) => entry.definition === definition).map(({ name }) => name),
    policies: named(definition.policies).map(({ kind, ...slot }) => ({
      ...slot,
      kind: kind.name,
      choices: [...registry.policiesOf(kind).keys()],
    })),
    ports: named(definition.ports).map(({ name, description, role, protocol, many = false, optional = false }) => ({
      name,
      description,
      role,
      protocol: protocol.name,
      many,
      optional,
    })),
    events: Object.values(definition.events ?? {}),
  }));
  const policyKinds = [...registry.policies.values()]
    .map((shelf) => [...shelf.values()])
    .filter((policies) => policies.length > 0)
    .map((policies) => ({ ...policies[0].kind, policies: policies.map(declarationOf) }));
  const instructions = registry.instructions.map(({ name, description, encoding, number }) => ({
    name,
    description,
    encoding,
    number,
  }));
  return { formatVersion: CATALOGUE_FORMAT_VERSION, components, policyKinds, instructions };
}

/** The components, kinds of policy and policies of these names. A component also goes by its names in the config. */
export function narrow(
  { formatVersion, components, policyKinds, instructions }: Catalogue,
  names: readonly string[],
): Catalogue {
  const known = [
    ...components.flatMap(({ name, usedAs }) => [name, ...usedAs]),
    ...policyKinds.flatMap(({ name, policies }) => [name, ...policies.map((policy) => policy.name)]),
    ...instructions.map(({ name }) => name),
  ];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new InputError(`No component or policy named "${unknown}". ${suggest(unknown, known)}`);
  const isNamed = ({ name }: Item): boolean => names.includes(name);
  return {
    formatVersion,
    components: components.filter((item) => isNamed(item) || item.usedAs.some((name) => names.includes(name))),
    policyKinds: policyKinds
      .map((kind) => (isNamed(kind) ? kind : { ...kind, policies: kind.policies.filter(isNamed) }))
      .filter(({ policies }) => policies.length > 0),
    instructions: instructions.filter(isNamed),
  };
}

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function section(title: string, rows: readonly (readonly string[])[]): string[] {
  return rows.length === 0 ? [] : [title, ...indented(formatTable(rows))];
}

function withChoices(description: string, choices: readonly string[] | undefined): string {
  return choices ? `${description} (${choices.join(', ')})` : description;
}

function parameterRow({ name, description, default: given, choices }: ParameterItem): string[] {
  const shown = given === undefined ? '(required)' : typeof given === 'string' ? given : JSON.stringify(given);
  return [name, shown, withChoices(description, choices)];
}

function formatDeclaration(item: DeclarationItem, middle: readonly string[] = []): string[] {
  return [
    `${item.name}${item.plugin ? ` (from ${item.plugin})` : ''}: ${item.description}`,
    ...indented([
      ...section('parameters', item.parameters.map(parameterRow)),
      ...middle,
      ...section(
        'statistics',
        item.statistics.map(({ name, kind, description }) => [name, kind, description]),
      ),
      ...section(
        'services',
        item.services.map(({ name, description }) => [name, description]),
      ),
    ]),
  ];
}

function formatComponent(item: ComponentItem): string[] {
  const ports = item.ports.map(({ name, protocol, role, many, optional, description }) => [
    name,
    [`${protocol} ${role}`, ...(many ? ['many'] : []), ...(optional ? ['optional'] : [])].join(', '),
    description,
  ]);
  const [headline, ...body] = formatDeclaration(item, [
    ...section('policies', item.policies.map(parameterRow)),
    ...section('ports', ports),
    ...section(
      'events',
      item.events.map(({ name, description }) => [name, description]),
    ),
  ]);
  return [headline, ...(item.usedAs.length > 0 ? [`  used as ${item.usedAs.join(', ')}`] : []), ...body];
}

export function formatCatalogue({ components, policyKinds, instructions }: Catalogue): string {
  const kinds = policyKinds.map(({ name, description, policies }) => [
    `${name} policies: ${description}`,
    ...indented(policies.flatMap((policy) => formatDeclaration(policy))),
  ]);
  const added = instructions.map(({ name, encoding, number, description }) => [
    `${name} (${encoding} ${number}): ${description}`,
  ]);
  return [...components.map(formatComponent), ...kinds, ...added].map((lines) => lines.join('\n')).join('\n\n');
}
