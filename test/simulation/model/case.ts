import { type Answer, isClick, isIntact } from "./answers.ts";
import { type Item, isFreeze, survivesPushes } from "./items.ts";
import { type Maybe, NO } from "./maybe.ts";
import { isAdmin, isBot, type Moment, mayWrite } from "./moment.ts";
import type { Request } from "./requests.ts";
import type { Timeline } from "./timeline.ts";

/** One request at one moment, and what can be said of each single answer to it. */
export class Case {
  readonly answers: Answer[];
  readonly yeses: Answer[];
  /** Only a passkey ends a passkey rule, and no history does that. */
  readonly needsPasskey: boolean;

  constructor(
    readonly time: Timeline,
    readonly all: Answer[],
    readonly request: Request,
    readonly now: number,
  ) {
    this.answers = all.filter(({ since, thread, by }) => since <= now && thread === request.thread && !isBot(by));
    this.yeses = this.answers.filter(({ says }) => says === "approve");
    this.needsPasskey = time.moments[0].settings.passkey;
  }

  /** The last moment at which the app can have taken up the answer. */
  handledBy({ since }: Answer): number {
    return Math.min(this.time.nextSync(since), this.now);
  }

  whileNew(answer: Answer): Moment[] {
    return this.time.span(answer.since, this.handledBy(answer));
  }

  /** Whether the app has learnt of it. It can read comments and reviews again, but not clicks. */
  isHeard(answer: Answer): boolean {
    const { lossy, forgotten } = this.time.moments[answer.since];
    const isSynced = this.time.nextSync(answer.since) <= this.now;
    if (answer.via === "button") return isSynced && !lossy;
    if (isClick(answer)) return isSynced && !forgotten && answer.taken === true;
    if (this.isHiddenFromClick(answer)) return false;
    return (
      this.whileNew(answer).every((one) => isIntact(one, answer)) || (answer.says === "deny" && isSynced && !lossy)
    );
  }

  /** A click reaches the app at once, and so can be acted on while reads still miss what was written just before it. */
  private isHiddenFromClick({ since }: Answer): boolean {
    return this.time.mayLag(since, this.now) && this.yeses.some((yes) => isClick(yes) && yes.since > since);
  }

  hasAccess(answer: Answer, test = mayWrite): Maybe {
    const found = this.whileNew(answer).map((one) => test(one, answer.by));
    return { may: found.includes(true), sure: !found.includes(false) };
  }

  /** Comments have an order. Other answers have only a time in whole seconds, or the time of their webhook. */
  follows(second: Answer, first: Answer): Maybe {
    const [one, other] = [first, second].map(({ since }) => Math.floor(this.time.moments[since].at / 1000));
    const areComments = first.via === "comment" && second.via === "comment";
    const isOrdered = areComments && this.whileNew(first).every((later) => isIntact(later, first));
    return {
      may: second.since > first.since || (!areComments && one === other),
      sure: second.since > first.since && (isOrdered || this.time.nextSync(first.since) < second.since),
    };
  }

  isEligible({ by }: Answer, at: Moment): Maybe {
    const { from, self } = at.settings;
    const listed = mayWrite(at, by) && (!from || from.includes(by));
    const involved = self ? NO : this.request.involves(by, at);
    return { may: listed && !involved.sure, sure: listed && !involved.may };
  }

  /** Whether it is a valid yes at a moment, leaving aside which items it names and whether it was taken back. */
  counts(yes: Answer, item: Item, at: number): Maybe {
    const { time, request } = this;
    const since = time.span(yes.since, at);
    const covered = request.isCovered(yes, at, survivesPushes(item));
    const keptAccess = since.every((one) => one.mark !== "synced" || mayWrite(one, yes.by));
    const isOld = yes.since < time.restoredAt && time.restoredAt <= at;
    const may =
      !yes.viaApp &&
      covered.may &&
      this.hasAccess(yes).may &&
      keptAccess &&
      (isIntact(time.moments[at], yes) || (item.kind === "stop" && isBuiltOn(time.moments[at], yes))) &&
      (!isOld || request.passedBeforeRestore);
    const sure =
      may &&
      !isOld &&
      covered.sure &&
      isIntact(time.moments[at], yes) &&
      this.isHeard(yes) &&
      (!isFreeze(item) || isAdmin(time.moments[at], yes.by)) &&
      (!this.needsPasskey || yes.via === "passkey") &&
      since.every((one) => this.isEligible(yes, one).sure && (request.hasRank?.(one, yes.by) ?? true));
    return { may, sure };
  }

  /** A revoke takes a yes back, and so does a denial by the same person. */
  isTakenBack(yes: Answer): Maybe {
    const { request } = this;
    const later = this.answers.filter((other) => other.by === yes.by && other.says !== "approve");
    const takesBack = (other: Answer) => {
      const isPlain = request.isMeant(other).sure && this.isHeard(other);
      if (other.says === "revoke") {
        const isOwn = !other.whose || (isClick(other) && other.whose === yes.by);
        return isPlain && isOwn && this.follows(other, yes).sure && this.isAsShown(other);
      }
      // However late a click arrives, it was made before the denial.
      const isAfter = isClick(yes) ? other.since > yes.since : this.follows(other, yes).sure;
      return isPlain && isAfter && other.via !== "review" && this.hasAccess(other).sure;
    };
    return {
      may: later.some(
        (other) => request.isMeant(other).may && (other.since > yes.since || !this.follows(yes, other).sure),
      ),
      sure: later.some(takesBack),
    };
  }

  /** False for a click if the check or page that it was made on may have been out of date. */
  isAsShown(answer: Answer): boolean {
    if (!isClick(answer)) return true;
    const { time, request } = this;
    const from = time.lastSync(answer.via === "button" ? answer.since : (answer.shown ?? 0));
    const to = this.handledBy(answer);
    const before = request.itemsAt(from);
    const after = request.itemsAt(to);
    const hasStops = after.some(({ kind }) => kind === "stop");
    const isAlone = this.answers.every(
      (other) => other === answer || other.since <= from || other.since > to || (other.says === "approve" && !hasStops),
    );
    const freezesAt = (at: number) =>
      request
        .itemsAt(at)
        .filter(isFreeze)
        .map(({ id, sure }) => sure && id)
        .join();
    return (
      isAlone &&
      time.indexes(from, to).every((at) => freezesAt(at) === freezesAt(from)) &&
      request.isSteady(from, to) &&
      !(from < time.restoredAt && time.restoredAt <= to) &&
      (!hasStops || time.span(from, to).every((moment) => isQuiet(time.moments[from], moment))) &&
      after.every(({ id }) => before.some((item) => item.id === id && item.sure))
    );
  }
}

/** Each approving review passes one stop, so the next one by the same person does not replace it. */
function isBuiltOn({ reviews }: Moment, { id, via, by, thread }: Answer): boolean {
  const fromThen = reviews.filter((review) => review.by === by && review.thread === thread && review.id >= id);
  return via === "review" && fromThen.every(({ state }) => state === "APPROVED");
}

/** Nothing has happened that could withdraw an earlier yes, and so change which stop is next. */
function isQuiet(before: Moment, after: Moment): boolean {
  const facts = ({ settings, roles, reviews }: Moment) => JSON.stringify([settings, roles, reviews]);
  const isKept = ({ id, edited }) => after.comments.some((one) => one.id === id && one.edited === edited);
  return facts(before) === facts(after) && before.comments.filter(({ by }) => !isBot(by)).every(isKept);
}
