import { defineProtocol, Message, type MessageFields, type Protocol } from '../../engine/message.ts';

/** `Invalidate` is the acquire fence before a kernel, and `WriteBack` the release fence after it. */
export type MaintenanceType = 'Invalidate' | 'WriteBack';
/** An AQL packet's fence scope. Each cache knows from its parameters at which scopes it must act. */
export type FenceScope = 'agent' | 'system';

/** A fence at a kernel boundary, which asks a cache to drop its lines or to write them back. */
export class MaintenanceRequest extends Message {
  readonly type: MaintenanceType;
  readonly scope: FenceScope;

  constructor(type: MaintenanceType, scope: FenceScope, cause?: Message) {
    super(cause);
    this.type = type;
    this.scope = scope;
  }

  override describe(): MessageFields {
    return { scope: this.scope };
  }
}

/** Says that a cache has finished a fence. */
export class MaintenanceDone extends Message {
  readonly request: MaintenanceRequest;

  constructor(request: MaintenanceRequest) {
    super(request);
    this.request = request;
  }

  get type(): `${MaintenanceType}Done` {
    return `${this.request.type}Done`;
  }
}

/** The protocol of fences, which invalidate or write back a whole cache at a kernel boundary. */
export const MaintenanceProtocol: Protocol<MaintenanceRequest, MaintenanceDone> = defineProtocol({
  name: 'maintenance',
  description: 'Invalidates or writes back a whole cache at a kernel boundary.',
});
