import type { Answer, Ask } from "./answers.ts";
import { cardsOf, type Shown } from "./cards.ts";
import { isHeld, isLongLived, type Moment, type Pull, pullAt } from "./moment.ts";
import type { Timeline } from "./timeline.ts";

/** Where the design allows either outcome, a thing may be so without being sure. */
export interface Maybe {
  may: boolean;
  sure: boolean;
}

export const NO: Maybe = { may: false, sure: false };

/** What differs between the gates. */
export interface Request {
  thread: number;
  needsMaintainer?: boolean;
  /** Whether a denial or a revoke is about this request. */
  isMeant(answer: Answer): Maybe;
  /** Whether a yes is for the content that this request has at `now`. */
  isCovered(yes: Answer, now: number): Maybe;
  /** Whether `self = false` rules someone out. */
  involves(login: string, moment: Moment): Maybe;
}

/** The 10 seconds of a bare approve, less and plus what GitHub's whole seconds can hide. */
const READING_MS = { least: 8000, most: 12_000 };

const sameContent = (one: Pull, other?: Pull) =>
  isHeld(other) && one.base === other.base && one.change === other.change;

export function mergeRequest(time: Timeline, thread: number): Request {
  const pulls = (from: number, to: number) => time.span(from, to).map((moment) => pullAt(moment, thread));
  const untilSync = ({ since }: Answer) => pulls(since, time.nextSync(since));
  const isUnshared = ({ since, handle = "" }: Answer) =>
    time.span(0, since).every(({ pulls }) => pulls.every(({ number, head }) => number === thread || head !== handle));

  /** The contents that the person can have had in mind. */
  function meant(yes: Answer, then: Pull): Pull[] {
    const { since, handle, shown } = yes;
    if (yes.via === "comment" && !handle) return isTooSoon(yes, then) ? [] : [then];
    const sha = handle ?? then.head;
    const recent = pulls(time.lastSync(shown ?? since), since);
    const isSteady = recent.every((pull) => isHeld(pull) && pull.head.startsWith(sha));
    return (isSteady ? recent : pulls(0, since)).filter((pull): pull is Pull => pull?.head.startsWith(sha) === true);
  }

  function isTooSoon({ since }: Answer, then: Pull): boolean {
    const first = time.moments.findIndex((moment) => pullAt(moment, thread)?.head === then.head);
    const replaced = time
      .span(0, first - 1)
      .some((moment) => moment.mark === "synced" && isHeld(pullAt(moment, thread)));
    return replaced && time.moments[since].at - time.moments[first].at < READING_MS.least;
  }

  /** Nothing about what it means was in motion while the app dealt with it. */
  function isPlain(yes: Answer, then: Pull): boolean {
    const synced = time.lastSync(yes.since);
    const before = pulls(synced, yes.since);
    const isSame = (pull?: Pull) => sameContent(then, pull) && pull?.head === then.head;
    if (!then.head.startsWith(yes.handle ?? "")) return false;
    if (yes.via === "comment" && yes.handle) {
      const isSameBase = before.every((pull) => !pull || (isHeld(pull) && pull.base === then.base));
      return before.every(isSame) || (isSameBase && untilSync(yes).every(isSame));
    }
    if (!before.every(isSame) || !untilSync(yes).every(isSame)) return false;
    if (yes.via !== "comment") return yes.via === "review" || isUnshared(yes);
    const isOnlyCard = time
      .span(synced, time.nextSync(yes.since))
      .every((moment) => cardsOf(moment).every((card) => card.thread !== thread || card.about.kind === "merge"));
    const isFirst = pulls(0, yes.since).every((pull) => !pull || isSame(pull));
    return isOnlyCard && (isFirst || time.moments[yes.since].at - time.moments[synced].at >= READING_MS.most);
  }

  return {
    thread,
    isMeant(answer) {
      const named = answer.via === "comment" && answer.handle;
      if (answer.thread !== thread || named) return NO;
      const wasHeld = answer.via === "review" || untilSync(answer).some(isHeld);
      return { may: wasHeld, sure: untilSync(answer).every(isHeld) && (answer.via !== "button" || isUnshared(answer)) };
    },
    isCovered(yes, now) {
      const [then, current] = [yes.since, now].map((index) => pullAt(time.moments[index], thread));
      if (yes.thread !== thread || !then || !current) return NO;
      if (yes.via === "review" && current.pushers.includes(yes.by)) return NO;
      const may = meant(yes, then).some((pull) => sameContent(pull, current));
      return { may, sure: may && pulls(yes.since, now).every((pull) => sameContent(then, pull)) && isPlain(yes, then) };
    },
    involves(login, moment) {
      const pull = pullAt(moment, thread);
      const sure = pull?.author === login || pull?.pushers.includes(login) === true;
      return { may: sure, sure };
    },
  };
}

/** A request that is named by the id on its card, and whose content never changes. */
export function cardRequest(time: Timeline, card: Shown, asks: Ask[], answers: Answer[]): Request {
  const { id, thread, about } = card;
  const isNamed = (answer: Answer) => answer.via === "comment" && answer.thread === thread && answer.handle === id;
  const isBare = (answer: Answer) => answer.via === "comment" && answer.thread === thread && !answer.handle;
  const sameRef = about.kind === "ref" ? asks.filter(({ ref, since }) => ref === about.ref && since < card.since) : [];
  const askers = sameRef.filter(({ to }) => about.kind === "ref" && to.startsWith(about.to) && !to === !about.to);
  // Asking again must not get round a denial, so the app may refuse a yes after one on the same ref.
  const rivals = time.firsts(cardsOf).filter((other) => {
    return other.id !== id && other.about.kind === "ref" && about.kind === "ref" && other.about.ref === about.ref;
  });
  const followsDenial = answers.some(
    (answer) =>
      answer.says === "deny" &&
      rivals.some((other) => (answer.handle ? answer.handle === other.id : answer.thread === other.thread)),
  );

  // A denial survives pushes, so one for the push that this request replaced may land here.
  const namesEarlier = ({ handle }: Answer) =>
    rivals.some((other) => other.id === handle && other.thread === thread && other.since <= card.since);

  return {
    thread,
    needsMaintainer: about.kind === "ref" && (about.ref.startsWith("refs/tags/") || isLongLived(about.ref)),
    isMeant: (answer) => ({
      may: isNamed(answer) || ((isBare(answer) || namesEarlier(answer)) && card.since <= time.nextSync(answer.since)),
      sure: isNamed(answer) || (isBare(answer) && card.since < answer.since),
    }),
    isCovered: (yes) => ({
      may: isNamed(yes) || (isBare(yes) && card.since < yes.since),
      sure: isNamed(yes) && !followsDenial,
    }),
    involves(login, moment) {
      if (about.kind === "deploy") {
        const started = moment.deployments.some(({ id, by }) => id === card.deployment && by === login);
        const sure = started || pullAt(moment, thread)?.author === login;
        return { may: sure, sure };
      }
      return { may: sameRef.some(({ by }) => by === login), sure: askers.every(({ by }) => by === login) };
    },
  };
}
