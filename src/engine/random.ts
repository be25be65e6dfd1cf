const TWO_TO_32 = 2 ** 32;
const WARM_UP_ROUNDS = 12;

/** Chris Doty-Humphrey's sfc32 generator. Each name gets a stream of its own, so one user never disturbs another. */
export class Random {
  /** Made on first use: every component and policy has a generator, and few draw from it. */
  private state: Int32Array | undefined = undefined;

  /** @internal */
  constructor(
    private readonly seed: number,
    private readonly name: string,
  ) {}

  /** From 0 up to, but not including, 1. */
  fraction(): number {
    return this.uint32() / TWO_TO_32;
  }

  /** An integer from 0 to `limit - 1`. */
  below(limit: number): number {
    return Math.floor(this.fraction() * limit);
  }

  private start(): Int32Array {
    const { seed, name } = this;
    const state = (this.state = Int32Array.of(0, seed, seed / TWO_TO_32, 1));
    for (let index = 0; index < name.length; index++) {
      state[0] ^= name.charCodeAt(index);
      this.uint32();
    }
    for (let round = 0; round < WARM_UP_ROUNDS; round++) this.uint32();
    return state;
  }

  private uint32(): number {
    const state = this.state ?? this.start();
    const result = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + result;
    return result >>> 0;
  }
}
