/** Thrown from under translated code. The executor adds the kernel, the instruction and the wave to it. */
export class Fault extends Error {
  constructor(
    readonly kind: string,
    detail: string,
    readonly lane?: number,
  ) {
    super(detail);
  }
}
