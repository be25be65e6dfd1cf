import type { Observable } from 'rxjs';

/** Something that happens inside a component, and that policies can observe. */
export interface EventKind<Detail = unknown> {
  readonly name: string;
  readonly description: string;
  /** Never set: it carries the type. */
  readonly detail?: Detail;
}

/** Write `if (events.hit.observed) events.hit.emit({ ... })`, and an event that nobody observes costs nothing. */
export interface Emitter<Detail> extends Observable<Detail> {
  readonly observed: boolean;
  readonly emit: (detail: Detail) => void;
}

export type EventDeclarations = Readonly<Record<string, EventKind>>;
export type Emitters<Declared extends EventDeclarations> = {
  readonly [Name in keyof Declared]: Declared[Name] extends EventKind<infer Detail> ? Emitter<Detail> : never;
};

/** Declares a kind of event. A component lists it in `events` and emits it, and others `observe` it. */
export function defineEvent<Detail>(kind: Omit<EventKind, 'detail'>): EventKind<Detail> {
  return kind;
}
