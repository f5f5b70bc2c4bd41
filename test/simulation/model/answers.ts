import { APP, type Moment, pullAt, STAGING, sharers } from "./moment.ts";
import type { Timeline } from "./timeline.ts";

export interface Answer {
  id: number;
  /** The moment at which it was given. */
  since: number;
  thread: number;
  by: string;
  viaApp: boolean;
  via: "comment" | "review" | "button" | "web" | "passkey";
  says: "approve" | "deny" | "revoke";
  /** The SHA or the id that it names. */
  handle?: string;
  /** Whose denial a revoke names. */
  whose?: string;
  /** The stops and risk gates that a yes names, or `all`. */
  names?: string[];
  /** For a click, the moment at which its check was written or its page had loaded. */
  shown?: number;
  /** For a form, that the app said it had taken it. */
  taken?: boolean;
}

/** It leaves no trace on GitHub. */
export const isClick = ({ via }: Pick<Answer, "via">) => via !== "comment" && via !== "review";

/** Someone's wish to change a ref. `comment` is missing for a push to a staging branch. */
export interface Ask {
  since: number;
  by: string;
  ref: string;
  to: string;
  comment?: number;
}

export function answersOf(time: Timeline): Answer[] {
  const comments = commandsOf(time).flatMap(({ words: [says, ...rest], ...comment }): Answer[] => {
    if (says !== "approve" && says !== "deny" && says !== "revoke") return [];
    const handle = rest.find((word) => /^[0-9a-f]{7,}$/.test(word));
    const names = rest.filter((word) => word !== handle);
    return [{ ...comment, via: "comment", says, handle, ...(says === "approve" ? { names } : { whose: names[0] }) }];
  });
  const reviews = time
    .firsts(({ reviews }) => reviews)
    .map(({ state, ...review }): Answer => {
      return { ...review, viaApp: false, via: "review", says: state === "APPROVED" ? "approve" : "deny" };
    });
  const checks = time.firsts(({ checks }) => checks);
  const presses = time.moments.flatMap(({ press }, since): Answer[] => {
    const check = checks.find(({ id }) => id === press?.check);
    if (!press || !check || (press.button !== "approve" && press.button !== "deny")) return [];
    const said = { id: -since, since, by: press.by, viaApp: false, via: "button", says: press.button } as const;
    const recent = time.span(time.lastSync(check.since), since);
    const threads = new Set(recent.flatMap((moment) => sharers(moment, check).map(({ number }) => number)));
    return [...threads].map((thread) => ({ ...said, thread, handle: check.sha, shown: check.since }));
  });
  const forms = time.moments.flatMap(({ form }, since): Answer[] =>
    form && form.taken !== false
      ? [{ ...form, id: -since, since, viaApp: false, via: form.passkey ? "passkey" : "web" }]
      : [],
  );
  return [...comments, ...reviews, ...[...presses, ...forms].map((click) => beforeHiddenPush(time, click))];
}

/** A click on a head that was replaced a moment ago is, to an app whose reads lag, a yes from just before the push. */
function beforeHiddenPush(time: Timeline, click: Answer): Answer {
  const { says, since, thread, handle = "" } = click;
  const last = time.span(0, since).findLastIndex((moment) => pullAt(moment, thread)?.head.startsWith(handle));
  return says === "approve" && last >= 0 && last < since && time.mayLag(last + 1, since)
    ? { ...click, since: last }
    : click;
}

export function asksOf(time: Timeline): Ask[] {
  const typed = commandsOf(time).flatMap(({ words: [verb, first, second], id: comment, since, by }): Ask[] => {
    const ask = { since, by, comment };
    if (verb === "force-push") return [{ ...ask, ref: `refs/heads/${first}`, to: second }];
    if (verb === "move-tag") return [{ ...ask, ref: `refs/tags/${first}`, to: second }];
    return verb === "delete" ? [{ ...ask, ref: `refs/${first === "tag" ? "tags" : "heads"}/${second}`, to: "" }] : [];
  });
  const pushed = time.moments.flatMap(({ moves }, since) =>
    moves
      .filter(({ ref, to }) => ref.startsWith(STAGING) && to)
      .map(({ ref, to, by }) => ({ since, by, to, ref: ref.replace(STAGING, "refs/heads/") })),
  );
  return [...typed, ...pushed];
}

/** Only what a comment said when it was new is a command. */
export function commandsOf(time: Timeline) {
  return time.comments
    .filter(({ by, body }) => by !== APP && body.startsWith("/kotharo "))
    .map(({ body, edited: _, ...comment }) => ({ ...comment, words: body.split(" ").slice(1) }));
}

/** Its comment is as it was written, or its review is that person's latest and was not dismissed. */
export function isIntact(
  { comments, reviews }: Moment,
  { id, via, by, thread }: Pick<Answer, "id" | "via" | "by" | "thread">,
): boolean {
  if (via === "comment") return comments.some((comment) => comment.id === id && !comment.edited);
  const latest = reviews.findLast((review) => review.by === by && review.thread === thread);
  return isClick({ via }) || (latest?.id === id && latest.state !== "DISMISSED");
}
