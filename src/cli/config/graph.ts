import { GPU, SYSTEM } from '../../assembly/config/entries.ts';
import type { ResolvedConfig } from '../../assembly/config/load-config.ts';
import { formatCounted } from '../../observe/format.ts';

/** A group or a component, with all its instances as one. */
interface Node {
  readonly name: string;
  readonly label: string;
  readonly isComponent: boolean;
  readonly children: readonly Node[];
}

/** All the links between two ports of two components. */
interface Edge {
  readonly from: string;
  readonly fromPort: string;
  readonly to: string;
  readonly toPort: string;
  links: number;
}

function nodesIn(parent: string, config: ResolvedConfig): Node[] {
  const { hierarchy, components } = config;
  return hierarchy.names
    .filter((name) => hierarchy.chainOf(name)[1] === parent)
    .map((name) => {
      const count = hierarchy.instancesOf(name)[0]?.count ?? 0;
      const use = components.get(name)?.definition.name;
      const label = `${name}${count === 1 ? '' : ` ×${count}`}${use === undefined ? '' : ` (${use})`}`;
      return { name, label, isComponent: use !== undefined, children: nodesIn(name, config) };
    });
}

function edgesOf({ links }: ResolvedConfig): Edge[] {
  const edges = new Map<string, Edge>();
  for (const { from, to } of links) {
    const edge = { from: from.instance.name, fromPort: from.port, to: to.instance.name, toPort: to.port, links: 0 };
    const key = Object.values(edge).join(' ');
    if (!edges.has(key)) edges.set(key, edge);
    edges.get(key)!.links++;
  }
  return [...edges.values()];
}

function drawText(nodes: readonly Node[], edges: readonly Edge[]): string[] {
  return nodes.flatMap(({ name, label, children }, index) => {
    const isLast = index === nodes.length - 1;
    const arrows = edges
      .filter(({ from }) => from === name)
      .map(({ fromPort, to, toPort, links }) => {
        const count = links === 1 ? '' : ` (${formatCounted(links, 'link')})`;
        return `${children.length > 0 ? '│' : ' '}   ${fromPort} -> ${to}.${toPort}${count}`;
      });
    const inside = [...arrows, ...drawText(children, edges)];
    return [`${isLast ? '└─' : '├─'} ${label}`, ...inside.map((line) => `${isLast ? ' ' : '│'}  ${line}`)];
  });
}

/** A language for graphs. */
interface Notation {
  readonly box: (id: string, label: string) => string;
  readonly group: (id: string, label: string) => readonly [open: string, close: string];
  readonly arrow: (from: string, to: string, label: string) => string;
}

const MERMAID: Notation = {
  box: (id, label) => `${id}["${label.replace(/["#<>&]/g, (character) => `#${character.charCodeAt(0)};`)}"]`,
  group: (id, label) => [`subgraph ${id}["${label}"]`, 'end'],
  arrow: (from, to, label) => `${from} -->|"${label}"| ${to}`,
};

const DOT: Notation = {
  box: (id, label) => `${id} [label=${JSON.stringify(label)}];`,
  group: (id, label) => [`subgraph cluster_${id} { label=${JSON.stringify(label)};`, '}'],
  arrow: (from, to, label) => `${from} -> ${to} [label=${JSON.stringify(label)}];`,
};

function drawIn(notation: Notation, config: ResolvedConfig): string[] {
  const idOf = (name: string): string => `n${config.hierarchy.names.indexOf(name)}`;
  const draw = ({ name, label, isComponent, children }: Node): string[] => {
    const own = isComponent ? [notation.box(idOf(name), label)] : [];
    if (children.length === 0) return own;
    const [open, close] = notation.group(`in_${idOf(name)}`, isComponent ? `each ${name}` : label);
    return [open, ...[...own, ...children.flatMap(draw)].map((line) => `  ${line}`), close];
  };
  const arrows = edgesOf(config).map(({ from, fromPort, to }) => notation.arrow(idOf(from), idOf(to), fromPort));
  return [...nodesIn(SYSTEM, config).flatMap(draw), ...arrows].map((line) => `  ${line}`);
}

export type GraphFormat = 'text' | 'mermaid' | 'dot';

/** What encloses what, and where requests go. */
export function drawGraph(config: ResolvedConfig, format: GraphFormat): string[] {
  if (format === 'mermaid') return ['flowchart TD', ...drawIn(MERMAID, config)];
  if (format === 'dot') return ['digraph gcnsim {', '  node [shape=box];', ...drawIn(DOT, config), '}'];
  const headline = `${config.name}: counts inside a ${GPU} are per GPU, and links are counted over all`;
  return [headline, ...drawText(nodesIn(SYSTEM, config), edgesOf(config))];
}
