import { defineProtocol, Message, type MessageFields, type Protocol } from '../../engine/message.ts';
import type { KernelLaunch } from './launch.ts';

/** Asks for every work-group of a kernel to be run. */
export class Launch extends Message {
  readonly type = 'Launch';
  readonly launch: KernelLaunch;
  /** That of its queue. Higher goes first. */
  readonly priority: number;
  /** The only compute units that its queue's mask allows, by their index and rising. Undefined for all. */
  readonly computeUnits: readonly number[] | undefined;
  /** The id of its stream. */
  readonly stream: number;

  constructor(launch: KernelLaunch, priority: number = 0, computeUnits?: readonly number[], stream: number = 0) {
    super();
    this.launch = launch;
    this.priority = priority;
    this.computeUnits = computeUnits;
    this.stream = stream;
  }

  override describe(): MessageFields {
    const { id, kernel, processId, workGroupCount } = this.launch;
    const { stream, priority } = this;
    return { launch: id, kernel: kernel.name, process: processId, stream, workGroups: workGroupCount, priority };
  }
}

/** The kernel's last work-group has ended. */
export class LaunchDone extends Message {
  readonly type = 'LaunchDone';
  readonly request: Launch;

  constructor(request: Launch) {
    super(request);
    this.request = request;
  }

  override describe(): MessageFields {
    return { launch: this.request.launch.id };
  }
}

/** The protocol that hands a kernel from the command processor to a dispatcher. */
export const DispatchProtocol: Protocol<Launch, LaunchDone> = defineProtocol({
  name: 'dispatch',
  description: 'Hands a kernel from the command processor to a dispatcher.',
});
