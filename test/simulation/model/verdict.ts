import { type Answer, isIntact } from "./answers.ts";
import { isBot, type Moment, mayWrite } from "./moment.ts";
import { type Maybe, NO, type Request } from "./requests.ts";
import type { Timeline } from "./timeline.ts";

export type State = "waiting" | "approved" | "denied";

/** Every state that an app which read GitHub at `now` may rightly find a request in. Mostly there is one. */
export function statesOf(time: Timeline, all: Answer[], request: Request, now: number): State[] {
  const answers = all.filter(({ since, thread, by }) => since <= now && thread === request.thread && !isBot(by));
  const moment = time.moments[now];
  const whileNew = ({ since }: Answer) => time.span(since, Math.min(time.nextSync(since), now));
  const syncedBetween = (first: Answer, second: Answer) => time.nextSync(first.since) < second.since;

  /** Whether the app has learnt of it. It can read comments and reviews, but only a webhook tells of a button. */
  function isHeard(answer: Answer): boolean {
    const arrived = !time.moments[answer.since].lossy && time.nextSync(answer.since) <= now;
    if (answer.via === "button") return arrived;
    return whileNew(answer).every((one) => isIntact(one, answer)) || (answer.says === "deny" && arrived);
  }

  function hasAccess(answer: Answer, test = mayWrite): Maybe {
    const found = whileNew(answer).map((one) => test(one, answer.by));
    return { may: found.includes(true), sure: !found.includes(false) };
  }

  /** Comments have an order. Other answers have only a time in whole seconds, or the time of their webhook. */
  function follows(second: Answer, first: Answer): Maybe {
    const [one, other] = [first, second].map(({ since }) => Math.floor(time.moments[since].at / 1000));
    const areComments = first.via === "comment" && second.via === "comment";
    const isOrdered = areComments && whileNew(first).every((later) => isIntact(later, first));
    return {
      may: second.since > first.since || (!areComments && one === other),
      sure: second.since > first.since && (isOrdered || syncedBetween(first, second)),
    };
  }

  function isEligible({ by }: Answer, at: Moment): Maybe {
    const { from, self } = at.settings;
    const listed = mayWrite(at, by) && (!from || from.includes(by));
    const involved = self ? NO : request.involves(by, at);
    return { may: listed && !involved.sure, sure: listed && !involved.may };
  }

  function isRevoked(yes: Answer): Maybe {
    const later = answers.filter((other) => other.by === yes.by && other.says !== "approve");
    return {
      may: later.some((other) => request.isMeant(other).may && (other.since > yes.since || !follows(yes, other).sure)),
      sure: later.some(
        (other) =>
          other.says === "revoke" &&
          !other.whose &&
          request.isMeant(other).sure &&
          follows(other, yes).sure &&
          isHeard(other),
      ),
    };
  }

  function counts(yes: Answer, at = now): Maybe {
    const since = time.span(yes.since, at);
    const covered = request.isCovered(yes, at);
    const keptAccess = since.every((one) => one.mark !== "synced" || mayWrite(one, yes.by));
    const may = !yes.viaApp && covered.may && hasAccess(yes).may && keptAccess && isIntact(time.moments[at], yes);
    const sure = may && covered.sure && isHeard(yes) && since.every((one) => isEligible(yes, one).sure);
    return { may, sure: sure && (!request.needsMaintainer || since.every((one) => maintains(one, yes.by))) };
  }

  function isLifted(denial: Answer): Maybe {
    if (denial.via === "review") return isIntact(moment, denial) ? NO : { may: true, sure: true };
    const tries = answers.filter((other) => other.says !== "deny" && !other.viaApp && other.via !== "button");
    const found = tries.map((other): Maybe => {
      const own = other.by === denial.by;
      const right = own ? hasAccess(other) : other.via === "comment" ? hasAccess(other, isAdmin) : NO;
      const order = follows(other, denial);
      const may = right.may && order.may;
      const sure = right.sure && order.sure && isHeard(other);
      if (other.says === "approve") {
        const dealtWith = Math.min(time.nextSync(other.since), now);
        return { may, sure: sure && counts(other, dealtWith).sure };
      }
      const meant = request.isMeant(other);
      const isAimed = other.whose ? other.whose === denial.by : own;
      return { may: may && meant.may && (isAimed || !other.whose), sure: sure && meant.sure && isAimed };
    });
    return { may: found.some(({ may }) => may), sure: found.some(({ sure }) => sure) };
  }

  const denials = answers
    .filter(({ says }) => says === "deny")
    .map((denial): Maybe => {
      const [meant, access, lifted] = [request.isMeant(denial), hasAccess(denial), isLifted(denial)];
      const keptAccess = time.span(denial.since, now).every((one) => mayWrite(one, denial.by));
      return {
        may: meant.may && access.may && !lifted.sure,
        sure: meant.sure && keptAccess && isHeard(denial) && !lifted.may,
      };
    });
  const yeses = answers
    .filter(({ says }) => says === "approve")
    .map((yes) => {
      const [valid, revoked] = [counts(yes), isRevoked(yes)];
      return {
        by: yes.by,
        may: valid.may && isEligible(yes, moment).may && !revoked.sure,
        sure: valid.sure && !revoked.may,
      };
    });
  const isMet = (how: keyof Maybe) => {
    const people = [...new Set(yeses.filter((yes) => yes[how]).map(({ by }) => by))];
    const hasRank = !request.needsMaintainer || people.some((login) => maintains(moment, login));
    return people.length >= moment.settings.count && hasRank;
  };

  if (denials.some(({ sure }) => sure)) return ["denied"];
  return [
    ...(denials.some(({ may }) => may) ? ["denied" as const] : []),
    ...(isMet("may") ? ["approved" as const] : []),
    ...(isMet("sure") ? [] : ["waiting" as const]),
  ];
}

const isAdmin = ({ roles }: Moment, login: string) => roles[login] === "admin";
const maintains = (moment: Moment, login: string) => moment.roles[login] === "maintain" || isAdmin(moment, login);
