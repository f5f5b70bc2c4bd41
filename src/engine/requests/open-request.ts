import type { Case } from "../../core/approval/decide.ts";
import type { Answer } from "../../core/approval/request.ts";
import type { Candidate } from "../../core/approval/target.ts";
import type { Request } from "../../core/request.ts";
import type { RequestStatus } from "../../store/requests.ts";
import type { Session } from "../../store/store.ts";
import type { GateContext, Reading } from "../gate.ts";

/** An open request that this run has read. */
export interface OpenRequest extends Candidate {
  request: Request;
  reading: Reading;
  answers: Answer[];
  /** What its verdict rests on, as last judged. */
  facts: Case;
}

/** The open requests that an answer or a command can mean. Reading one costs calls, so each is read only when asked for. */
export interface RequestsHere {
  /** Those that this run has read so far. */
  readonly loaded: OpenRequest[];
  /** All of them, read or not. */
  readonly open: RequestStatus[];
  /** How many requests were waiting until this run found that they had ended. A bare approve may have meant one. */
  readonly justEnded: number;
  /** Loads the requests whose id or handle starts with `prefix`. Returns all loaded requests, not only those. */
  named(prefix: string): Promise<OpenRequest[]>;
  /** Reads more until `most` are loaded, and gives all that are. */
  upTo(most: number): Promise<OpenRequest[]>;
}

/** As many requests as one reply lists. */
export const FEW_REQUESTS = 5;

export interface AnswerContext extends GateContext {
  readonly requests: RequestsHere;
}

/** What an input leads to. It is stored together with the fact that the input was handled, so it happens once. */
export interface Effect {
  /** Markdown. */
  reply?: string;
  /** True if this effect changes what the thread's requests ask, so that their gates must read them again. */
  rereads?: boolean;
  write?(session: Session): Promise<unknown>;
}

/** An input cannot be handled yet, because a request that it may mean could not be read. */
export class UnreadableRequest extends Error {}

export function combine(effects: Effect[]): Effect {
  return {
    reply: [...new Set(effects.flatMap(({ reply }) => reply ?? []))].join("\n\n") || undefined,
    async write(session) {
      for (const effect of effects) await effect.write?.(session);
    },
  };
}
