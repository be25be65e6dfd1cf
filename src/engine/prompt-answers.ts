import type { Message } from './message.ts';

/** In place of a cycle: the reply will come as a message. */
export const LATER = -1;

/** How a responder answers without waiting for its request to arrive. Give it to `port.answerAtOnce`. */
export interface PromptAnswers<Request extends Message = Message, Reply extends Message = Message, Brief = unknown> {
  /**
   * Handles a request that will arrive in `cycle`, and returns the cycle in which its reply is back. To have it
   * delivered as usual, change nothing and return `LATER`. It must send no message.
   */
  answer(request: Request, cycle: number): number;
  /** The reply to the request that was just answered. Called only while tracing. */
  replyTo(request: Request): Reply;
  /**
   * Like `answer`, for a request that has not been made. The requester fills in the same `brief` each time, so keep
   * nothing of it. After `LATER`, and while tracing, it makes the request. So do exactly what `answer` would.
   */
  answerBrief?(brief: Brief, cycle: number): number;
}
