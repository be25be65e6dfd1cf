import { InputError } from '../../base/errors.ts';
import { suggest } from '../../base/suggest.ts';

/** The parts of `gpu0.l1v[3].lower`. In a selector, any may be missing. */
export interface PortPath {
  readonly gpu?: number;
  readonly component?: string;
  readonly index?: number;
  readonly port?: string;
}

const PATH = /^(?:gpu(\d+)(?:\.|$))?(?:([\w-]+|\*)(?:\[(\d+)\])?(?:\.([\w-]+))?)?$/;

export function parsePortPath(text: string): PortPath {
  const match = text === '' ? null : PATH.exec(text);
  if (!match) throw new InputError(`"${text}" names no component. Write such as l1v, cu[3], gpu1.l2, l2.lower or *`);
  const [, gpu, component, index, port] = match;
  return {
    gpu: gpu === undefined ? undefined : Number(gpu),
    component: component === '*' ? undefined : component,
    index: index === undefined ? undefined : Number(index),
    port,
  };
}

/** `gpu0.l1v[3]` of `gpu0.l1v[3].lower`. */
export function instanceOf(portPath: string): string {
  return portPath.slice(0, portPath.lastIndexOf('.'));
}

/** `l1v` of `gpu0.l1v[3].lower`. */
export function componentOf(portPath: string): string {
  return parsePortPath(portPath).component!;
}

/** Picks ports by as much of their path as is given: `l1v`, `cu[3]`, `gpu1`, `gpu1.l2`, `l2.lower` or `*`. */
export class PortSelector {
  private readonly wanted: PortPath;
  private readonly known: Map<string, boolean> = new Map();

  constructor(private readonly text: string) {
    this.wanted = parsePortPath(text.trim());
  }

  matches(portPath: string): boolean {
    let matches = this.known.get(portPath);
    if (matches === undefined) {
      // The path of a component's only instance has no index.
      const { index = 0, ...rest } = parsePortPath(portPath);
      const found: PortPath = { ...rest, index };
      matches = Object.entries(this.wanted).every(
        ([part, value]) => value === undefined || value === found[part as keyof PortPath],
      );
      this.known.set(portPath, matches);
    }
    return matches;
  }

  /** Refuses a selector that picks none of these ports, since a misspelt name would look like silence. */
  checkAgainst(portPaths: readonly string[]): void {
    if (portPaths.some((path) => this.matches(path))) return;
    const { component } = this.wanted;
    const namesakes = portPaths.filter((path) => componentOf(path) === component);
    const advice =
      namesakes.length === 0
        ? suggest(component ?? this.text, portPaths.map(componentOf))
        : `Its ports go from ${namesakes[0]} to ${namesakes.at(-1)}`;
    throw new InputError(`No component or port is named "${this.text}". ${advice}`);
  }
}
