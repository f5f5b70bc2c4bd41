import { APP, type Comment, type Moment } from "./moment.ts";

/** A card as a person reads it. */
export interface Card {
  id: string;
  comment: number;
  thread: number;
  /** Such as `Waiting for a yes` or `Out of date`. */
  label: string;
  about:
    | { kind: "merge" }
    | { kind: "ref"; ref: string; to: string }
    | { kind: "deploy"; run: number }
    | { kind: "grant"; terms: GrantTerms }
    | { kind: "thaw" };
}

export interface GrantTerms {
  kind: "rewrite" | "move-tag" | "deploy" | "push";
  glob: string;
  /** `anyone`, a login or a team. */
  to: string;
  lastsMs: number;
}

/** A card with the moment at which it first appeared, and the deployment that it is for. */
export interface Shown extends Card {
  since: number;
  deployment?: number;
  /** A restored app gives a request that it has forgotten a new id, on the same comment. */
  former?: Card & { since: number };
}

export const OPEN_LABELS = ["Waiting for a yes", "Approved", "Denied", "Needs a fix"];
export const FORGOTTEN = "Forgotten";

const UNIT_MS = { minute: 60_000, day: 86_400_000 };
const KINDS = { force: "rewrite", move: "move-tag", deploy: "deploy", push: "push" } as const;
const read = new WeakMap<Comment[], Card[]>();

export function cardsOf({ comments }: Pick<Moment, "comments">): Card[] {
  const cards = read.get(comments) ?? comments.flatMap((comment) => (comment.by === APP && readCard(comment)) || []);
  read.set(comments, cards);
  return cards;
}

/** A freeze holds merges, ref changes and deploys. */
export const isFreezable = ({ about }: Card) => about.kind !== "grant" && about.kind !== "thaw";

export function repliesOf({ comments }: Moment): Comment[] {
  return comments.filter(({ by, body }) => by === APP && body.startsWith("<!-- kotharo:reply "));
}

export function isBreach({ body }: Comment): boolean {
  return /^### (🚨|✅) breach/im.test(body);
}

/** What the app says unasked: that a request waits, that commits were dropped, that grants are ending, or that it was restored. */
export function isNotice({ body }: Comment): boolean {
  return /^🔔 @|if that was not meant|To renew it, \[|cannot tell which grants were ended|was restored from a backup, so it cannot tell whether/m.test(
    body,
  );
}

/** One line for each breach, whether it has a comment to itself or shares one. */
export function breachLinesOf(moment: Moment): string[] {
  const lines = repliesOf(moment)
    .filter(isBreach)
    .flatMap(({ body }) => body.split("\n"));
  return lines.filter((line) => /`[0-9a-f]{40}`/.test(line));
}

function readCard({ id: comment, thread, body }: Comment): Card | undefined {
  const [, id, label, title] = /^<!-- kotharo:card (\w+) -->\n### \S+ (.+?): (.+)/.exec(body) ?? [];
  // A request that ended before the app could read it has a card that does not say what it asked.
  if (!id || title.startsWith("request")) return undefined;
  const card = { id, comment, thread, label };
  const [name, to = ""] = [...title.matchAll(/`(.+?)`/g)].map((match) => match[1]);
  if (title.startsWith("merge")) return { ...card, about: { kind: "merge" } };
  if (title.startsWith("thaw")) return { ...card, about: { kind: "thaw" } };
  if (/^(let|go on letting) /.test(title)) return { ...card, about: { kind: "grant", terms: readTerms(title, body) } };
  if (title.startsWith("deploy")) {
    return { ...card, about: { kind: "deploy", run: Number(/Workflow run (\d+)/.exec(body)?.[1]) } };
  }
  return { ...card, about: { kind: "ref", ref: `refs/${title.includes(" tag ") ? "tags" : "heads"}/${name}`, to } };
}

function readTerms(title: string, body: string): GrantTerms {
  const [, who, verb, glob] = /(?:let|letting) (.+?) (force|move|deploy|push)\b.*?`(.+?)`/.exec(title) ?? [];
  if (!who) throw new Error(`The model cannot read this grant: ${title}`);
  const name = /[`*]+(.+?)[`*]/.exec(who)?.[1] ?? "anyone";
  const to = who.startsWith("the app") ? `${name.replace("[bot]", "")}[bot]` : name;
  const [, amount, unit] = /\*\*for (\d+) (minute|day)/.exec(body) ?? [];
  return { kind: KINDS[verb], glob, to, lastsMs: amount ? Number(amount) * UNIT_MS[unit] : Number.POSITIVE_INFINITY };
}
