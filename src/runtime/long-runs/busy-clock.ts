import type { Engine } from '../../engine/engine.ts';

/** Adds up the time in which at least one of some activities is under way. */
export class BusyClock {
  private underWay: number = 0;
  private settledPs: number = 0;
  private sincePs: number = 0;

  constructor(private readonly engine: Engine) {}

  get busyPs(): number {
    return this.settledPs + (this.underWay > 0 ? this.engine.nowPs - this.sincePs : 0);
  }

  enter(): void {
    if (this.underWay++ === 0) this.sincePs = this.engine.nowPs;
  }

  leave(): void {
    if (--this.underWay === 0) this.settledPs += this.engine.nowPs - this.sincePs;
  }
}
