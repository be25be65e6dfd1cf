import type { TracedMessage } from './traced-message.ts';

/** Far more than a GPU has under way. Only a trace whose filter dropped the replies gets here. */
const MOST_OLD = 1 << 18;
const RECENT = 1 << 14;

/** Requests whose replies have not been seen, in bounded memory. */
export class PendingRequests<Note> {
  /** Ids rise, so most requests are answered before their place in this ring is needed again. The rest move on. */
  private readonly recentIds: Float64Array = new Float64Array(RECENT);
  private readonly recent: (Note | undefined)[] = new Array<Note | undefined>(RECENT).fill(undefined);
  private readonly old: Map<number, Note> = new Map();

  constructor(private readonly onUnanswered: (note: Note) => void = (): void => {}) {}

  add({ id }: TracedMessage, note: Note): void {
    const place = id & (RECENT - 1);
    if (this.old.size === MOST_OLD) this.giveUp();
    const earlier = this.recent[place];
    if (earlier !== undefined) this.old.set(this.recentIds[place], earlier);
    this.recentIds[place] = id;
    this.recent[place] = note;
  }

  causeOf({ causeId }: TracedMessage): Note | undefined {
    const place = causeId & (RECENT - 1);
    return this.recentIds[place] === causeId ? this.recent[place] : this.old.get(causeId);
  }

  answer(reply: TracedMessage): Note | undefined {
    const note = this.causeOf(reply);
    const place = reply.causeId & (RECENT - 1);
    if (this.recentIds[place] === reply.causeId) this.recent[place] = undefined;
    else this.old.delete(reply.causeId);
    return note;
  }

  giveUp(): void {
    for (const note of [...this.old.values(), ...this.recent]) if (note !== undefined) this.onUnanswered(note);
    this.old.clear();
    this.recent.fill(undefined);
  }
}
