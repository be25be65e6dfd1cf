import type { SourceValue } from '../assembly/config/source.ts';
import { InputError } from '../base/errors.ts';

function locate(place: string, error: unknown): never {
  throw error instanceof InputError ? new InputError(`${place} ${error.message}`, { cause: error }) : error;
}

/** Puts `place` before the message of an InputError that `action` throws or rejects with. */
export function atPlace<Result>(place: string, action: () => Result): Result {
  try {
    const result = action();
    return result instanceof Promise ? (result.catch((error: unknown) => locate(place, error)) as Result) : result;
  } catch (error) {
    return locate(place, error);
  }
}

/** Such as `saxpy.yaml:3:6  buffers.x:`. */
export function placeOf({ place, label }: SourceValue): string {
  return `${place}  ${label}:`;
}

export function atSource<Result>(source: SourceValue, action: () => Result): Result {
  return atPlace(placeOf(source), action);
}
