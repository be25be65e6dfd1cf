import { from, Observable } from 'rxjs';
import { InputError } from '../base/errors.ts';
import { PS_PER_NS } from '../engine/clock.ts';
import { followMessage } from '../observe/trace/causality.ts';
import { formatDiagram } from '../observe/trace/text.ts';
import type { TracedMessage } from '../observe/trace/traced-message.ts';
import { Pattern, type NameCheck } from './pattern.ts';

/** A request with what answered it. */
export interface Exchange {
  readonly request: TracedMessage;
  readonly replies: readonly TracedMessage[];
}

/** Messages in the order in which they were sent. As an Observable, it emits those that it has, and completes. */
export class Trace extends Observable<TracedMessage> implements Iterable<TracedMessage> {
  readonly messages: readonly TracedMessage[];
  readonly #checkName: NameCheck | undefined;

  constructor(messages: readonly TracedMessage[], checkName?: NameCheck) {
    super((subscriber) => from(messages).subscribe(subscriber));
    this.messages = messages;
    this.#checkName = checkName;
  }

  get length(): number {
    return this.messages.length;
  }

  [Symbol.iterator](): Iterator<TracedMessage> {
    return this.messages[Symbol.iterator]();
  }

  /** Those that fit a pattern such as `l1v -> l2: Read kind=load`, or that pass a test. */
  matching(pattern: string | ((message: TracedMessage) => boolean)): Trace {
    if (typeof pattern !== 'string') return new Trace(this.messages.filter(pattern), this.#checkName);
    const parsed = new Pattern(pattern, this.#checkName);
    return this.matching((message) => parsed.matches(message));
  }

  /** Those that go from one component to another, and not those that come back. */
  between(sender: string, receiver: string): Trace {
    return this.matching(`${sender} -> ${receiver}`);
  }

  /** A message, or the first that fits a pattern, with its causes, the replies to those, and its effects. */
  follow(start: string | { readonly id: number }): Trace {
    const id = (typeof start === 'string' ? this.matching(start).messages[0] : start)?.id;
    const related = id === undefined ? [] : followMessage(() => this.messages, id);
    if (related.length > 0) return new Trace(related, this.#checkName);
    throw new InputError(`The trace has no message ${typeof start === 'string' ? `"${start}"` : `#${id}`} to follow`);
  }

  /** Each request that fits the pattern, with its replies. */
  exchanges(pattern: string = '*'): Exchange[] {
    const requests = this.matching(pattern).messages.filter(({ role }) => role === 'request');
    const exchanges = new Map(requests.map((request) => [request.id, { request, replies: [] as TracedMessage[] }]));
    for (const message of this.messages) {
      if (message.role === 'reply') exchanges.get(message.causeId)?.replies.push(message);
    }
    return [...exchanges.values()];
  }

  /** For each request that fits the pattern, from its sending until its reply arrives. Infinity if none does. */
  latenciesNs(pattern?: string): number[] {
    return this.exchanges(pattern).map(
      ({ request, replies: [reply] }) => ((reply?.arrivalPs ?? Infinity) - request.sentPs) / PS_PER_NS,
    );
  }

  /** A sequence diagram in plain text, with times in nanoseconds. */
  diagram(): string {
    return formatDiagram(this.messages);
  }

  /** What chai prints for it. */
  [Symbol.for('chai/inspect')](): string {
    return `a trace of ${this.length} message${this.length === 1 ? '' : 's'}`;
  }
}
