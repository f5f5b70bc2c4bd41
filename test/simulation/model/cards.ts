import { APP, type Comment, type Moment } from "./moment.ts";

/** A card as a person reads it. */
export interface Card {
  id: string;
  comment: number;
  thread: number;
  /** Such as `Waiting for a yes` or `Out of date`. */
  label: string;
  about: { kind: "merge" } | { kind: "ref"; ref: string; to: string } | { kind: "deploy"; run: number };
}

/** A card with the moment at which it first appeared, and the deployment that it is for. */
export type Shown = Card & { since: number; deployment?: number };

export const OPEN_LABELS = ["Waiting for a yes", "Approved", "Denied", "Needs a fix"];

export function cardsOf({ comments }: Pick<Moment, "comments">): Card[] {
  return comments.flatMap((comment) => (comment.by === APP && readCard(comment)) || []);
}

export function repliesOf({ comments }: Moment): Comment[] {
  return comments.filter(({ by, body }) => by === APP && body.startsWith("<!-- kotharo:reply "));
}

export function isBreach({ body }: Comment): boolean {
  return body.includes(" Breach: ");
}

function readCard({ id: comment, thread, body }: Comment): Card | undefined {
  const [, id, label, title] = /^<!-- kotharo:card (\w+) -->\n### \S+ (.+?): (.+)/.exec(body) ?? [];
  // A request that ended before the app could read it has a card that does not say what it asked.
  if (!id || title.startsWith("request")) return undefined;
  const card = { id, comment, thread, label };
  const [name, to = ""] = [...title.matchAll(/`(.+?)`/g)].map((match) => match[1]);
  if (title.startsWith("merge")) return { ...card, about: { kind: "merge" } };
  if (title.startsWith("deploy")) {
    return { ...card, about: { kind: "deploy", run: Number(/Workflow run (\d+)/.exec(body)?.[1]) } };
  }
  return { ...card, about: { kind: "ref", ref: `refs/${title.includes(" tag ") ? "tags" : "heads"}/${name}`, to } };
}
