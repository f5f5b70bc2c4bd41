import { type Answer, type Ask, answersOf, asksOf } from "./answers.ts";
import { cardsOf, type Shown } from "./cards.ts";
import type { Moment, Move } from "./moment.ts";
import { cardRequest, mergeRequest } from "./requests.ts";
import { Timeline } from "./timeline.ts";
import { type State, statesOf } from "./verdict.ts";

export type Property = "no pass without a yes" | "nothing twice" | "the right state in the end";

export interface Violation {
  property: Property;
  /** The index of a moment. */
  at: number;
  text: string;
}

/** One history as the three properties see it. */
export class HistoryRecord extends Timeline {
  readonly answers: Answer[] = answersOf(this);
  readonly asks: Ask[] = asksOf(this);
  readonly cards: Shown[] = this.firsts(cardsOf).map((card) => {
    const { about, label, since } = card;
    const attempts = this.moments[since].deployments.filter(({ run }) => about.kind === "deploy" && run === about.run);
    const ended = label.startsWith("Waiting") ? undefined : attempts.findLast(({ state }) => state !== "waiting");
    return { ...card, deployment: (ended ?? attempts.at(-1))?.id };
  });

  /** `subject` is a pull request's number, or any other request's card. */
  states(subject: number | Shown, now: number): State[] {
    const request =
      typeof subject === "number" ? mergeRequest(this, subject) : cardRequest(this, subject, this.asks, this.answers);
    return statesOf(this, this.answers, request, now);
  }

  /** Whether it may have been in that state at any moment from one to the other. */
  mayHaveBeen(state: State, subject: number | Shown, from: number, to: number, when = (_: Moment) => true): boolean {
    return this.indexes(from, to).some((at) => when(this.moments[at]) && this.states(subject, at).includes(state));
  }

  cardsOfDeployment(id: number): Shown[] {
    return this.cards.filter(({ deployment }) => deployment === id);
  }

  /** The tips that a ref had while the app made a card for it. The card is for one of them. */
  tipsBehind(card: Shown, ref: string): string[] {
    return this.span(this.lastIdle(card.since), card.since).map(({ refs }) => refs[ref] ?? "");
  }

  /** The cards that ask for just this change. */
  cardsOfMove({ ref, from, to }: Move, now: number): Shown[] {
    return this.cards.filter(
      (card) =>
        card.since < now &&
        card.about.kind === "ref" &&
        card.about.ref === ref &&
        card.about.to === to.slice(0, 12) &&
        this.tipsBehind(card, ref).includes(from),
    );
  }
}
