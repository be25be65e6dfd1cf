import { blame } from './blame.ts';
import type { Clock } from './clock.ts';
import type { Engine } from './engine.ts';
import type { Message } from './message.ts';
import { LATER, type PromptAnswers } from './prompt-answers.ts';

/** A responder that answers at once, as a requester's connection sees it. It checks each answer, and blames its owner. */
export class PromptResponder {
  /** Not while a tap has to be shown the messages. */
  takesBriefs: boolean = false;

  constructor(
    readonly answers: PromptAnswers,
    private readonly engine: Engine,
    private readonly clock: Clock,
    private readonly owner: string,
  ) {}

  noteTaps(isTapped: boolean): void {
    this.takesBriefs = !isTapped && this.answers.answerBrief !== undefined;
  }

  /** The cycle in which the reply is back, or `LATER`. */
  ask(request: Message, delayCycles: number): number {
    const cycle = this.clock.cycle + Math.ceil(delayCycles);
    try {
      const replyCycle = this.answers.answer(request, cycle);
      if (replyCycle === LATER) return LATER;
      if (!(replyCycle >= cycle)) throw earlyAnswer(request.type, cycle, replyCycle);
      request.id = this.engine.nextId();
      return Math.ceil(replyCycle);
    } catch (error) {
      throw blame(error, this.owner, this.engine.nowPs);
    }
  }

  askInBrief(brief: object, delayCycles: number): number {
    const cycle = this.clock.cycle + Math.ceil(delayCycles);
    try {
      const replyCycle = this.answers.answerBrief!(brief, cycle);
      if (replyCycle === LATER) return LATER;
      if (!(replyCycle >= cycle)) throw earlyAnswer('request', cycle, replyCycle);
      // The request would have taken one, and later ids must not depend on tracing.
      this.engine.nextId();
      return Math.ceil(replyCycle);
    } catch (error) {
      throw blame(error, this.owner, this.engine.nowPs);
    }
  }
}

function earlyAnswer(type: string, cycle: number, replyCycle: number): RangeError {
  return new RangeError(`it answered for cycle ${replyCycle} a ${type} that arrives in cycle ${cycle}`);
}
