import { GroupRanges, RANGES_BYTES } from './group-ranges.ts';

// prettier-ignore
const Word = {
  /** How many slices have begun, and whether the last is open. */
  slices: 0, isOpen: 1,
  /** Workers that are in the slice, and work-groups that some thread has claimed and not finished. */
  inside: 2, unfinished: 16,
  wantedRange: 4,
  /** What the main thread sleeps on. It counts what workers have done that may concern it. */
  news: 6,
  questions: 7, answers: 8,
  mapVersion: 9,
} as const;
/** Waking a thread takes a tenth of a short launch, so one sleeps only after a longer wait than that between launches. */
const SPIN_MS = 1;
const WORDS = 30;
const RANGES_AT = 128;

/** How far ahead of the schedule the threads may start work-groups. */
export const WINDOW_GROUPS = 2 ** 18;
const FIRST_TURNS_AT = RANGES_AT + RANGES_BYTES;

export const createGateMemory = (): SharedArrayBuffer => new SharedArrayBuffer(FIRST_TURNS_AT + 4 * WINDOW_GROUPS);

/**
 * What all threads share. They run work-groups only during a slice, which the main thread opens and closes within one
 * event. Nothing else happens in the simulation meanwhile, so memory is neither mapped nor freed under them.
 */
export class SliceGate {
  /** By group, modulo `WINDOW_GROUPS`: see `encodeTurn`. 0 until it has had its first turn. */
  readonly firstTurns: Int32Array;
  readonly ranges: GroupRanges;
  private readonly words: Int32Array;
  private readonly wantedGroup: Float64Array;

  constructor(
    readonly memory: SharedArrayBuffer,
    threads: number,
  ) {
    this.ranges = new GroupRanges(memory, RANGES_AT, threads);
    this.words = new Int32Array(memory, 0, WORDS);
    this.wantedGroup = new Float64Array(memory, 4 * WORDS, 1);
    this.firstTurns = new Int32Array(memory, FIRST_TURNS_AT);
  }

  get isOpen(): boolean {
    return this.read(Word.isOpen) === 1;
  }

  /** The group for whose next turn the schedule waits. */
  get wanted(): number {
    return this.wantedGroup[0];
  }

  /** Its range if no thread had claimed it when the slice opened, or else -1. */
  get wantedRange(): number {
    return this.read(Word.wantedRange);
  }

  /** Changes when addresses that a worker has looked up may have become stale. */
  get mapVersion(): number {
    return this.read(Word.mapVersion);
  }

  get hasWorkersInside(): boolean {
    return this.read(Word.inside) > 0;
  }

  get hasUnfinishedGroups(): boolean {
    return this.read(Word.unfinished) > 0;
  }

  /** Read it before looking at what it announces, and pass it to `awaitNews`. */
  get news(): number {
    return this.read(Word.news);
  }

  get hasQuestions(): boolean {
    return this.read(Word.questions) !== this.read(Word.answers);
  }

  /** For a new launch. */
  reset(): void {
    Atomics.store(this.words, Word.unfinished, 0);
    this.ranges.divide(0, 0);
  }

  open(wanted: number, mapVersion: number): void {
    const { words } = this;
    this.wantedGroup[0] = wanted;
    [words[Word.wantedRange], words[Word.mapVersion]] = [this.ranges.rangeOf(wanted), mapVersion];
    Atomics.store(words, Word.isOpen, 1);
    this.announce(Word.slices);
  }

  /** Any thread may. Those inside leave after their next turn. */
  close(): void {
    Atomics.store(this.words, Word.isOpen, 0);
  }

  /** As `GroupRanges` does. The groups count as unfinished until `finish`. */
  claim(most: number, preferredRange: number): [number, number] {
    const claimed = this.ranges.claim(most, preferredRange);
    Atomics.add(this.words, Word.unfinished, claimed[1] - claimed[0]);
    return claimed;
  }

  finish(groups: number): void {
    Atomics.sub(this.words, Word.unfinished, groups);
  }

  /** A worker's life: it calls `work` in each slice that it wakes in time for. */
  serve(work: () => void): never {
    const { words } = this;
    for (let seen = 0; ;) {
      this.awaitChange(Word.slices, seen, Infinity);
      seen = this.read(Word.slices);
      Atomics.add(words, Word.inside, 1);
      if (this.isOpen) work();
      Atomics.sub(words, Word.inside, 1);
      this.announce(Word.news);
    }
  }

  awaitNews(news: number, timeoutMs: number): void {
    this.awaitChange(Word.news, news, timeoutMs);
  }

  /** For a worker that has posted a question. Returns the first that `receive` finds. */
  awaitAnswer<Answer>(receive: () => Answer | undefined): Answer {
    Atomics.add(this.words, Word.questions, 1);
    this.announce(Word.news);
    for (;;) {
      const answers = this.read(Word.answers);
      const answer = receive();
      if (answer) return answer;
      Atomics.wait(this.words, Word.answers, answers);
    }
  }

  noteAnswer(): void {
    this.announce(Word.answers);
  }

  private awaitChange(word: number, from: number, timeoutMs: number): void {
    const endMs = performance.now() + Math.min(SPIN_MS, timeoutMs);
    while (performance.now() < endMs) if (this.read(word) !== from) return;
    Atomics.wait(this.words, word, from, timeoutMs - SPIN_MS);
  }

  private read(word: number): number {
    return Atomics.load(this.words, word);
  }

  private announce(word: number): void {
    Atomics.add(this.words, word, 1);
    Atomics.notify(this.words, word);
  }
}
