import { Observable, Subscriber, type Observer, type OperatorFunction, type Subscription } from 'rxjs';

type Listener<T> = Partial<Observer<T>> | ((value: T) => void) | null;

/** RxJS would rethrow a subscriber's exception on a timer, long after the event. This one lets it reach the engine. */
class ThrowingSubscriber<T> extends Subscriber<T> {
  readonly handle: (value: T) => void;
  private readonly observer: Partial<Observer<T>>;

  constructor(observer: Partial<Observer<T>>, handle: (value: T) => void) {
    super();
    this.observer = observer;
    this.handle = handle;
  }

  override next(value: T): void {
    if (!this.closed) this.handle(value);
  }

  override error(error: unknown): void {
    this.unsubscribe();
    if (!this.observer.error) throw error;
    this.observer.error(error);
  }

  override complete(): void {
    this.observer.complete?.();
    this.unsubscribe();
  }
}

/** An Observable whose subscribers' exceptions propagate, through `pipe` as well. */
export class ThrowingObservable<T> extends Observable<T> {
  override pipe(...operators: readonly OperatorFunction<never, unknown>[]): Observable<never> {
    const piped = operators.reduce<Observable<unknown>>(
      (source, operator) => operator(source as Observable<never>),
      this,
    );
    return new ThrowingObservable<unknown>((subscriber) => piped.subscribe(subscriber)) as Observable<never>;
  }

  override subscribe(
    listener?: Listener<T>,
    error?: ((error: unknown) => void) | null,
    complete?: (() => void) | null,
  ): Subscription {
    if (listener instanceof Subscriber) return super.subscribe(listener);
    if (typeof listener === 'object' && listener !== null) {
      const subscription = super.subscribe(new ThrowingSubscriber(listener, (value) => listener.next?.(value)));
      // An operator from a plugin's own copy of RxJS is no Subscriber of ours, and must still be able to unsubscribe.
      (listener as Partial<Subscription>).add?.(subscription);
      return subscription;
    }
    const ends = { error: error ?? undefined, complete: complete ?? undefined };
    return super.subscribe(new ThrowingSubscriber(ends, listener ?? ((): void => {})));
  }
}

/** A hot Observable that never ends, like a Subject. Emitting to one subscriber is a single call. */
export class Feed<T> extends ThrowingObservable<T> {
  /** Test this before building a value that only subscribers need. */
  observed: boolean = false;
  /** Passes a value to every subscriber, at once. */
  emit: (value: T) => void = ignore;
  private subscribers: readonly Subscriber<T>[] = [];

  /** `onChange` is called when `observed` or `emit` may have changed. */
  constructor(onChange: () => void = ignore) {
    super((subscriber) => {
      this.setSubscribers([...this.subscribers, subscriber]);
      onChange();
      return (): void => {
        this.setSubscribers(this.subscribers.filter((other) => other !== subscriber));
        onChange();
      };
    });
  }

  private setSubscribers(subscribers: readonly Subscriber<T>[]): void {
    const [first] = subscribers;
    this.subscribers = subscribers;
    this.observed = subscribers.length > 0;
    this.emit =
      subscribers.length === 1 && first instanceof ThrowingSubscriber
        ? (first as ThrowingSubscriber<T>).handle
        : (value): void => {
            for (const subscriber of subscribers) subscriber.next(value);
          };
  }
}

/** Like RxJS's `merge`, but exceptions reach the emitter, after `wrap` has had them. */
export function mergeFeeds<T>(
  feeds: readonly Observable<T>[],
  wrap: (listener: (value: T) => void) => (value: T) => void = (listener) => listener,
): Observable<T> {
  return new ThrowingObservable((subscriber) => {
    const listener = wrap((value) => subscriber.next(value));
    for (const feed of feeds) subscriber.add(feed.subscribe(listener));
  });
}

function ignore(): void {}
