import { defineProtocol, Message, type MessageFields } from '../../engine/message.ts';

/** `Invalidate` is the acquire fence before a kernel, and `WriteBack` the release fence after it. */
export type MaintenanceType = 'Invalidate' | 'WriteBack';
/** An AQL packet's fence scope. Each cache knows from its parameters at which scopes it must act. */
export type FenceScope = 'agent' | 'system';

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

export const MaintenanceProtocol = defineProtocol<MaintenanceRequest, MaintenanceDone>({
  name: 'maintenance',
  description: 'Invalidates or writes back a whole cache at a kernel boundary.',
});
