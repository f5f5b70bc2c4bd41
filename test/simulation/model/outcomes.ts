import { isIntact } from "./answers.ts";
import { type Card, cardsOf, FORGOTTEN, isFreezable, OPEN_LABELS, repliesOf } from "./cards.ts";
import { ENACTED } from "./enactments.ts";
import { wrongBreaches } from "./landings.ts";
import { APP, checkNameOf, checkOf, isBot, isHeld, mayWrite, STAGING, sharers, short } from "./moment.ts";
import type { HistoryRecord } from "./record.ts";
import { wrongOpenings, wrongUses } from "./uses.ts";

const LABELS = { waiting: "Waiting for a yes", approved: "Approved", denied: "Denied" };
const CONCLUSIONS = { waiting: "action_required", approved: "success", denied: "failure" };
const DONE = ["Force-pushed", "Deleted", "Moved"];

/** Whatever is not as it should be at `now`, when the app has had its chance to learn everything. */
export function* wrongStates(record: HistoryRecord, now: number): Generator<string> {
  yield* wrongMerges(record, now);
  yield* wrongRefs(record, now);
  yield* wrongDeployments(record, now);
  yield* wrongGrantsAndThaws(record, now);
  yield* wrongOpenings(record, now);
  yield* wrongUses(record, now);
  yield* missingReplies(record, now);
  yield* wrongBreaches(record, now);
}

function* wrongMerges(record: HistoryRecord, now: number): Generator<string> {
  const moment = record.moments[now];
  const cardOf = (number: number) =>
    cardsOf(moment).find(({ thread, about }) => thread === number && about.kind === "merge");
  for (const pull of moment.pulls) {
    const card = cardOf(pull.number);
    if (!isHeld(pull)) {
      if (card && OPEN_LABELS.includes(card.label)) yield `#${pull.number} is not held, but ${says(card)}`;
      continue;
    }
    const states = record.states(pull.number, now);
    if (!states.some((state) => LABELS[state] === card?.label)) {
      yield `#${pull.number} should be ${states.join(" or ")}, but ${says(card)}`;
    }
    const labels = sharers(moment, { sha: pull.head, name: checkNameOf(pull) }).map(
      ({ number }) => cardOf(number)?.label,
    );
    const worst = labels.includes(LABELS.denied) ? "denied" : labels.includes(LABELS.waiting) ? "waiting" : "approved";
    const conclusion = checkOf(moment, pull)?.conclusion ?? "missing";
    if (conclusion !== CONCLUSIONS[worst]) yield `#${pull.number} is ${worst}, but its check is ${conclusion}`;
  }

  for (const { pulls } of moment.groups) yield `#${pulls.at(-1)?.number} is stuck in the merge queue`;

  for (const check of new Map(moment.checks.map((one) => [`${one.sha} ${one.name}`, one])).values()) {
    const landed = moment.pulls.some(({ state, head }) => state === "merged" && head === check.sha);
    const isGroup = record.groups.some(({ id }) => id === check.sha);
    if (check.conclusion === "success" && !landed && !isGroup && sharers(moment, check).length === 0) {
      yield `"${check.name}" still passes for ${short(check.sha)}, which no open pull request has a yes for`;
    }
  }
}

function* wrongRefs(record: HistoryRecord, now: number): Generator<string> {
  const moment = record.moments[now];
  const current = cardsOf(moment);
  for (const shown of record.cards.filter(({ since }) => since <= now)) {
    const hasNewId = record.cards.some(({ former, since }) => former?.id === shown.id && since <= now);
    if (shown.about.kind !== "ref" || hasNewId) continue;
    const { ref, to } = shown.about;
    const card = current.find(({ id }) => id === shown.id);
    const name = `request ${shown.id} on ${ref}`;
    const moves = record.span(record.lastIdle(shown.since), now).flatMap(({ moves }) => moves);
    const own = moves.filter((move) => move.ref === ref);
    const staged = moves.filter((move) => move.ref === ref.replace("refs/heads/", STAGING));
    if (!card) {
      // An ended request's card is not brought back.
      if (own.length + staged.length === 0) yield `${name} has no card`;
    } else if (DONE.includes(card.label)) {
      if (!own.some((move) => move.by === APP && move.to.slice(0, 12) === to))
        yield `${name} was not carried out, but ${says(card)}`;
    } else if (card.label === FORGOTTEN) {
      // A restored app makes a lost request again from its command or its staging branch, if those are as they were.
      const commands = record.comments.filter(
        ({ id, thread, by, since }) =>
          thread === shown.thread &&
          by !== APP &&
          since < shown.since &&
          (since > record.lastSync(shown.since) || record.moments[shown.since].comments.some((one) => one.id === id)),
      );
      const isCommandGone = commands.some(({ id }) => !moment.comments.some((one) => one.id === id && !one.edited));
      const hasLostAccess = Object.entries(record.moments[shown.since].roles).some(
        ([login, role]) => moment.roles[login] !== role,
      );
      if (shown.since > record.restoredAt || !(isCommandGone || hasLostAccess || own.length + staged.length > 0))
        yield `a restore cannot have lost ${name}, but ${says(card)}`;
    } else if (!OPEN_LABELS.includes(card.label)) {
      const hasCause = card.label === "Out of date" ? own.length > 0 : card.label === "Replaced" && staged.length > 0;
      if (!hasCause) yield `nothing has ended ${name}, but ${says(card)}`;
    } else if (!record.tipsBehind(shown, ref).includes(moment.refs[ref] ?? "")) {
      yield `the ref of ${name} has moved, but ${says(card)}`;
    } else if (card.label !== "Needs a fix") {
      const states = record.states(shown, now);
      const isRight = states.some((state) => state !== "approved" && LABELS[state] === card.label);
      if (!isRight)
        yield `${name} should be ${states.join(" or ").replace("approved", "carried out")}, but ${says(card)}`;
    }
  }

  for (const [staging, tip] of Object.entries(moment.refs).filter(([ref]) => ref.startsWith(STAGING))) {
    const ref = staging.replace(STAGING, "refs/heads/");
    const isAsked = current.some(
      ({ about }) => about.kind === "ref" && about.ref === ref && about.to === tip.slice(0, 12),
    );
    if (!isAsked) yield `${staging} is at ${short(tip)}, and no card asks for that`;
  }
}

function* wrongGrantsAndThaws(record: HistoryRecord, now: number): Generator<string> {
  const [moment, freezes] = [record.moments[now], record.freezesAt(now)];
  for (const card of cardsOf(moment).filter((one) => !isFreezable(one) && !ENACTED.includes(one.label))) {
    const shown = record.cards.find(({ id }) => id === card.id);
    if (!shown) continue;
    const name = `request ${card.id} for a ${card.about.kind}`;
    const isRuledOut = card.about.kind === "grant" && card.about.terms.kind === "deploy" && moment.settings.asksForDev;
    const isNotice = moment.comments.some(({ id, body }) => id === card.comment && body.includes(": go on letting"));
    const hasCause = {
      "Needs a fix": isRuledOut,
      Closed: isNotice,
      "Not frozen": !freezes
        .itemsAt(now)
        .some(({ id, sure }) => sure && freezes.itemsAt(record.lastSync(shown.since)).some((one) => one.id === id)),
      [FORGOTTEN]: shown.since < record.restoredAt,
    };
    const states = record.states(shown, now);
    if (!hasCause[card.label] && !states.some((state) => state !== "approved" && LABELS[state] === card.label))
      yield `${name} should be ${states.join(" or ").replace("approved", "carried out")}, but ${says(card)}`;
  }
}

function* wrongDeployments(record: HistoryRecord, now: number): Generator<string> {
  const moment = record.moments[now];
  for (const { id, environment, state } of moment.deployments) {
    const name = `deployment ${id} to ${environment}`;
    const shown = record.cardsOfDeployment(id).findLast(({ since }) => since <= now);
    const card = cardsOf(moment).find((one) => one.id === shown?.id);
    const lines = moment.handoff.filter((line) => line.includes(`deployment ${id} `));
    const life = record.indexes(0, now).filter((at) => record.moments[at].deployments.some((one) => one.id === id));
    const unasked = life.map((at) => record.isUnasked(environment, at));
    const lately = record.indexes(record.lastIdle(life[0]), now);
    const byLevel = environment === "dev" && lately.some((at) => record.moments[at].settings.devUnasked);
    const byGrant = lately.some((at) => record.grantsAt(at).mayBeOpen({ does: "deploy", target: environment }, at));
    if (lines.length > 0 && !byLevel) yield `${name} could not run unasked, but is in the handoff log`;

    if (state === "waiting") {
      const mayInherit =
        shown &&
        record.span(0, now).some((_, at) =>
          record
            .requestOf(shown, at)
            .itemsAt(at)
            .some(({ isInherited }) => isInherited),
        );
      const mayBeHeld = mayInherit || record.freezesAt(now).isFrozen(now).may;
      if (unasked.every(({ sure }) => sure) && !mayBeHeld) yield `${name} may run unasked, but waits`;
      else if (!shown || card?.label !== LABELS.waiting) yield `${name} waits, but ${says(card)}`;
      else if (!record.states(shown, now).includes("waiting")) yield `${name} has its answer, but waits`;
    } else if (state === "approved") {
      const ranUnasked = !shown || card?.label === "Let through";
      if (ranUnasked && !byGrant && lines.length === 0) yield `${name} ran unasked, but is not in the handoff log`;
      if (card && !ranUnasked && card.label !== "Released") yield `${name} was released, but ${says(card)}`;
    } else {
      if (!shown || !record.mayHaveBeen("denied", shown, shown.since, now))
        yield `${name} was stopped without a denial`;
      if (card && card.label !== LABELS.denied) yield `${name} was stopped, but ${says(card)}`;
    }
  }
}

/** A yes that cannot count gets its reply, and a wish to change a ref gets a card or a reply. */
function* missingReplies(record: HistoryRecord, now: number): Generator<string> {
  const moment = record.moments[now];
  const refused = record.answers.filter((answer) => {
    if (answer.since > now || answer.via !== "comment" || answer.says !== "approve") return false;
    // A restored app replays the answers of the gap without replies, and counts none of its yeses.
    if (
      record.moments[answer.since].lossy &&
      record.nextSync(answer.since) > record.restoredAt &&
      answer.since < record.restoredAt
    )
      return false;
    const whileNew = record.span(answer.since, record.nextSync(answer.since));
    const isBarred = isBot(answer.by) || answer.viaApp || !whileNew.some((one) => mayWrite(one, answer.by));
    return isBarred && whileNew.every((one) => isIntact(one, answer));
  });
  for (const { thread, by } of refused) {
    const due = refused.filter((other) => other.thread === thread && other.by === by).length;
    const got = repliesOf(moment).filter(
      (reply) => reply.thread === thread && reply.body.includes(by.replace("[bot]", "")),
    );
    if (got.length < due)
      yield `${by} gave ${due} yeses in #${thread} that do not count, and got ${got.length} replies`;
  }

  for (const { since, ref, to, comment: id } of record.asks) {
    const comment = moment.comments.find((one) => one.id === id && !one.edited);
    if (!comment) continue;
    const hasReply = repliesOf(moment).some((reply) => reply.thread === comment.thread && reply.id > comment.id);
    const hasCard = record.cards.some(
      (card) =>
        card.since > since && card.about.kind === "ref" && card.about.ref === ref && card.about.to === to.slice(0, 12),
    );
    const hasMoved = record.span(since, now).some(({ moves }) => moves.some((move) => move.ref === ref));
    if (!hasReply && !hasCard && !hasMoved) yield `"${comment.body}" got neither a card nor a reply`;
  }
}

function says(card?: Card): string {
  return card ? `its card says "${card.label}"` : "it has no card";
}
