import { defineService, InputError, type MemoryLocation } from 'gcnsim/component';

export interface LinkProperties {
  /** In each direction. */
  readonly bytesPerSecond: number;
  readonly latencyPs: number;
  readonly headerBytes: number;
}

/** An rdma or a switch. It and the components around it are named by their paths. */
export interface Station {
  readonly path: string;
  /** Whose memory is behind it. A switch has none. */
  readonly location: MemoryLocation | undefined;
  readonly link: LinkProperties;
  /** The components to which it sends requests, and those from which it takes them. */
  readonly receivers: readonly string[];
  readonly senders: readonly string[];
}

/** One direction of a link, as the station that it leads away from sees it. */
export interface Link extends LinkProperties {
  /** What is at its far end. */
  readonly to: string;
}

/** More than the longest path of direct links, so that traffic takes a switch only where there is none. */
const SWITCH_COST = 1000;

/**
 * The links that the config has drawn, and the routes over them. Any other component between stations, such as a
 * plugin's, is part of a link if it leads to one station, and is taken for a switch if it leads to several.
 */
export class Topology {
  private readonly stations: Map<string, Station> = new Map();
  /** By destination, the cost from each station. */
  private readonly costs: Map<MemoryLocation, Map<string, number>> = new Map();

  add(station: Station): void {
    this.stations.set(station.path, station);
  }

  /** The link to a neighbour, which is one of the station's `receivers` or `senders`. A link to a switch is as the switch says. */
  linkTo(from: Station, neighbour: string, side: 'receivers' | 'senders'): Link {
    const beyond = this.stationsAt(neighbour, side === 'receivers' ? 'senders' : 'receivers');
    if (beyond.length !== 1) return { ...from.link, to: neighbour };
    const [far] = beyond;
    return { ...(far.location === undefined ? far : from).link, to: far.path };
  }

  /** The index of the receiver that is next on the cheapest route. Of several, it takes the fastest link. */
  nextHop(from: Station, destination: MemoryLocation): number {
    if (!this.costs.has(destination)) this.costs.set(destination, this.costsTo(destination));
    const via = from.receivers.map((path) => this.costVia(path, this.costs.get(destination)!));
    const least = Math.min(...via);
    if (least === Infinity) {
      const name = destination === 'host' ? 'the host' : `GPU ${destination}`;
      throw new InputError(
        `No links lead from ${from.path} to ${name}. Connect "out" to "in" along the way, with at most one component between them.`,
      );
    }
    const rates = from.receivers.map((path, index) =>
      via[index] === least ? this.linkTo(from, path, 'receivers').bytesPerSecond : 0,
    );
    return rates.indexOf(Math.max(...rates));
  }

  /** The station of this path, or else those that have the component on the given side. */
  private stationsAt(path: string, side: 'receivers' | 'senders'): Station[] {
    const station = this.stations.get(path);
    return station ? [station] : [...this.stations.values()].filter((other) => other[side].includes(path));
  }

  private costVia(receiver: string, costs: ReadonlyMap<string, number>): number {
    const beyond = this.stationsAt(receiver, 'senders');
    const onward = beyond.map(({ path, location }) => costs.get(path)! + (location === undefined ? SWITCH_COST : 1));
    return Math.min(...onward) + (beyond.length > 1 ? SWITCH_COST : 0);
  }

  /** Bellman and Ford's relaxation. */
  private costsTo(destination: MemoryLocation): Map<string, number> {
    const stations = [...this.stations.values()];
    const costs = new Map(stations.map(({ path, location }) => [path, location === destination ? 0 : Infinity]));
    for (let changed = true; changed;) {
      changed = false;
      for (const { path, receivers } of stations) {
        const least = Math.min(...receivers.map((receiver) => this.costVia(receiver, costs)));
        if (least >= costs.get(path)!) continue;
        costs.set(path, least);
        changed = true;
      }
    }
    return costs;
  }
}

export const TopologyService = defineService<Topology>({
  name: 'link-topology',
  description: 'The links between GPUs, switches and the host, and the routes over them.',
  create: () => new Topology(),
});
