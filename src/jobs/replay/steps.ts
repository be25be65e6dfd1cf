import type { ElementType } from '../../runtime/memory/element-types.ts';

/** Where some bytes lie in the spool. */
export interface Extent {
  readonly offset: number;
  readonly sizeBytes: number;
}

/** A process's addresses depend only on its own calls, so a buffer is found again by its address. */
export interface BufferHandle {
  readonly is: 'buffer';
  readonly address: number;
  readonly sizeBytes: number;
  readonly type: ElementType;
}

/** Stands for an argument that is not plain data. */
export type Handle =
  | BufferHandle
  /** The process, a stream, an event, a kernel or a callback. */
  | { readonly is: 'object' | 'callback'; readonly id: number }
  | { readonly is: 'bytes'; readonly type: ElementType; readonly extent: Extent }
  /** A host array that a copy fills. */
  | { readonly is: 'destination'; readonly id: number; readonly type: ElementType; readonly length: number };

export const PROCESS_ID = 0;

export interface CallStep {
  readonly kind: 'call';
  readonly target: Handle;
  readonly method: string;
  readonly args: readonly unknown[];
  failed?: true;
  /** The id of the stream or event that it gave, or that of a module's first kernel. */
  resultId?: number;
  /** What a query or `freeMemoryBytes` gave. */
  answer?: boolean | number;
}

/** What a program did, or what it saw and may have acted on. */
export type Step =
  | CallStep
  | { readonly kind: 'pace'; readonly isPoll: boolean }
  /** The host changed a view: `changed` has a bit for each byte. */
  | { readonly kind: 'write'; readonly buffer: BufferHandle; readonly bytes: Extent; readonly changed: Extent }
  | { readonly kind: 'view'; readonly buffer: BufferHandle; readonly checksum: number; readonly afterSleep: boolean }
  | { readonly kind: 'copied'; readonly id: number; readonly checksum: number }
  /** It waited for a time that it may have worked out from earlier readings of the clock. */
  | { readonly kind: 'deadline'; readonly nowNs: number }
  /** How many callbacks had run when a sleep ended. */
  | { readonly kind: 'woke'; readonly callbacks: number };

export interface RecordedCallback {
  readonly steps: Step[];
  /** How many steps that are not idle the process had taken when it ran. */
  readonly position: number;
}

const IDLE_METHODS = ['spend', 'sleep', 'query'];

/** Whether a step only lets time pass, as those of a polling loop do. */
export function isIdle(step: Step): boolean {
  return step.kind === 'pace' || (step.kind === 'call' && IDLE_METHODS.includes(step.method));
}

export function isQuery(step: Step): step is CallStep & { readonly target: { readonly id: number } } {
  return step.kind === 'call' && step.method === 'query';
}

/** Copies plain data, with `replace` applied to every object in it. Where that gives undefined, it looks inside. */
export function mapObjects(value: unknown, replace: (object: object) => unknown): unknown {
  if (value === null || (typeof value !== 'object' && typeof value !== 'function')) return value;
  const replaced = replace(value);
  if (replaced !== undefined) return replaced;
  if (Array.isArray(value)) return value.map((item) => mapObjects(item, replace));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapObjects(item, replace)]));
}
