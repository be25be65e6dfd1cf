import { definePolicyKind, type PolicyKind } from '../../declaration/policy.ts';
import { defineProtocol, Message, type MessageFields, type Protocol } from '../../engine/message.ts';
import type { Origin } from '../memory/memory.ts';
import type { Page } from './page.ts';

/** Asks where a GPU finds a page. It goes from TLB to TLB, to a walker, and on to the driver if it faults. */
export class Translate extends Message {
  readonly type = 'Translate';
  /** The request on whose behalf this one was made. */
  readonly parent: Translate | undefined;

  constructor(
    readonly page: Page,
    readonly gpu: number,
    readonly isWrite: boolean,
    /** Of the first access that missed. */
    readonly origin: Origin,
    cause?: Message,
  ) {
    super(cause);
    this.parent = cause instanceof Translate ? cause : undefined;
  }

  forward(): Translate {
    return new Translate(this.page, this.gpu, this.isWrite, this.origin, this);
  }

  override describe(): MessageFields {
    const { page, gpu, isWrite, origin } = this;
    return { page: page.address, process: page.processId, gpu, write: isWrite, launch: origin.launch?.id };
  }
}

/** Those that waited use the frame even if the page has moved on meanwhile, so every fault makes progress. */
export class TranslateDone extends Message {
  readonly type = 'TranslateDone';

  constructor(
    readonly request: Translate,
    /** The physical address of the page's first byte. */
    readonly frame: number,
  ) {
    super(request);
  }

  override describe(): MessageFields {
    return { frame: this.frame, launch: this.request.origin.launch?.id };
  }
}

/** The protocol with which a TLB that missed finds the frame of a page. */
export const TranslationProtocol: Protocol<Translate, TranslateDone> = defineProtocol({
  name: 'translation',
  description: 'Finds the frame of a page, for a TLB that missed.',
});

/** What a `WalkOrderPolicy` creates. */
export interface WalkOrder {
  /** The index of the request that a free walker takes. The oldest is first, and the queue is never empty. */
  choose(queue: readonly Translate[]): number;
}

/** What a `WalkOrderPolicy` is told. */
export interface WalkOrderSetup {
  /** How many reads a walk would make if it started now, after its hits in the page-walk cache. */
  readonly readsFor: (request: Translate) => number;
}

/** The kind of policy that chooses the page walk that starts next. */
export const WalkOrderPolicy: PolicyKind<WalkOrder, WalkOrderSetup> = definePolicyKind({
  name: 'walk-order',
  description: 'Chooses the page walk that starts next.',
});
