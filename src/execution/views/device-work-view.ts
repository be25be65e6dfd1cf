import type { DeviceWork, ReadyPacket } from '../../protocol/kernel/device-work.ts';
import type { RunningLaunch } from '../waves/running-launch.ts';
import { LaunchProgress } from './launch-progress.ts';
import { LaunchView } from './launch-view.ts';

/** For what lets a stream go on. A second call would let it pass the work that comes next. */
export function onlyOnce(action: () => void, complaint: string): () => void {
  let isDone = false;
  return () => {
    if (isDone) throw new Error(complaint);
    isDone = true;
    action();
  };
}

function packetViewOf(packet: ReadyPacket): ReadyPacket {
  const { stream, priority, acquireScope, releaseScope } = packet;
  if (packet.kind === 'barrier') {
    const retire = onlyOnce(() => packet.retire(), 'retire() was called twice on a barrier packet');
    return { kind: 'barrier', stream, priority, acquireScope, releaseScope, retire };
  }
  const progress = new LaunchProgress(packet.launch);
  const checked = (step: 'start' | 'end' | 'retire') => (): void => {
    progress.take(step);
    packet[step]();
  };
  return {
    kind: 'dispatch',
    stream,
    priority,
    acquireScope,
    releaseScope,
    launch: new LaunchView(packet.launch as RunningLaunch, progress),
    computeUnits: packet.computeUnits && Object.freeze([...packet.computeUnits]),
    start: checked('start'),
    end: checked('end'),
    retire: checked('retire'),
  };
}

/** All work enters the timing model here, so that one view of a launch or a wave serves wherever a plugin meets it. */
export function deviceWorkViewOf(work: DeviceWork): DeviceWork {
  return Object.freeze<DeviceWork>({
    takePackets: (handler) => work.takePackets((packet) => handler(Object.freeze(packetViewOf(packet)))),
    takeTransfers: (handler) =>
      work.takeTransfers((transfer) => {
        const { kind, source, destination, sizeBytes } = transfer;
        const complete = onlyOnce(() => transfer.complete(), `complete() was called twice on a ${kind} transfer`);
        handler(Object.freeze({ kind, source, destination, sizeBytes, complete }));
      }),
  });
}
