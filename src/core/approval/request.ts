import { z } from "zod";
import { ACTIONS } from "../policy/actions.ts";
import { ApprovalRule, Origin } from "../policy/policy.ts";
import type { Scope } from "../policy/scope.ts";
import type { Danger, Waiter } from "./danger.ts";
import { Person } from "./person.ts";

/** An `allowed` request needs no yes. A `blocked` one cannot get one until its content changes. */
export const OPEN_STATES = ["waiting", "approved", "allowed", "denied", "blocked"] as const;
export type OpenState = (typeof OPEN_STATES)[number];

/** A request is `done` when it was carried out after a yes, and `closed` when it ended in any other way. */
export const EndState = z.enum(["done", "closed"]);
export type EndState = z.infer<typeof EndState>;

export function isOpen(state: OpenState | EndState): state is OpenState {
  return state !== "done" && state !== "closed";
}

/** Whether a request in this state has its yes, or needs none. */
export function mayPass(state: OpenState | EndState | undefined): boolean {
  return state === "approved" || state === "allowed";
}

/** One line of a card: something that a yes would cover. */
export const Item = z.object({
  /** What people type to name it, such as `plan` or `risk:billing`. */
  id: z.string(),
  /** The action whose approval rules apply to this item. */
  action: z.enum(ACTIONS),
  /** A plain approve covers the next `stop`, or else every `plain` item. It never covers a `named` one. */
  kind: z.enum(["stop", "plain", "named"]),
  /** Markdown, on one line. */
  text: z.string(),
  /** An extra that the request can do without. It is `named`, and naming it also approves every plain item. */
  optional: z.boolean().optional(),
  /** A yes for it outlives changes of content. */
  survives: z.boolean().optional(),
  /** The least role that an approver of this item needs, even if its rules ask for less. */
  role: ApprovalRule.shape.role.optional(),
  /**
   * Where a passkey rule is set that this item could undo. The item then needs a passkey, whatever its own rules say.
   */
  passkey: Origin.optional(),
  /** It lifts this person's denial of another request. Only they or an admin can, whatever the rules say. */
  denier: Person.optional(),
  /** What a change of settings does to the passkey rules. */
  passkeyRules: z.object({ drops: z.array(z.string()), leaves: z.array(z.string()), profile: z.boolean() }).optional(),
  /** The ids of the freezes that it releases. No allowance covers it, and neither does a yes that released others. */
  freezes: z.array(z.string()).optional(),
  /** When each of those freezes began, by id. */
  freezeStarts: z.record(z.string(), z.number()).optional(),
  /** A yes to it also sets aside these denials or risk gates of other pull requests, for the commits listed. */
  waives: z.array(z.object({ pull: z.number(), id: z.string(), commits: z.array(z.string()) })).optional(),
});
export type Item = z.infer<typeof Item>;

/** Why a request needs no yes. `reason` is Markdown that completes "No yes is needed: …". */
export const Allowance = z.object({
  by: z.enum(["level", "exemption", "grant", "merge"]),
  reason: z.string(),
  grantId: z.string().optional(),
});
export type Allowance = z.infer<typeof Allowance>;

/** Someone whom `self = false` excludes. */
export const Involved = z.object({ id: z.number(), as: z.enum(["requester", "author", "pusher", "assigner"]) });
export type Involved = z.infer<typeof Involved>;

/** What a request asks, as it stands now. */
export interface Question {
  /** Identifies the exact content. A yes is bound to it. */
  content: string;
  /** The hex text whose prefix names this content in a command: a head's SHA, or the request's id. */
  handle: string;
  items: Item[];
  involved: Involved[];
  /** What the rules' conditions are tested against. Without it, every conditional rule applies. */
  scope?: Scope;
  /** By item id, for the items that have a scope of their own. */
  itemScopes?: Record<string, Scope>;
  /** Handles that the request has had before. */
  earlierHandles?: string[];
  /** It was made just as another request in its thread ended, so a bare approve may have been meant for that one. */
  followsAnother?: boolean;
  /** No webhook told of this content or of any before it, so it may have replaced one that people saw. */
  isUnannounced?: boolean;
  /** When the content last changed while the handle stayed the same, as when a pull request gets a new base branch. */
  meaningSince?: number;
  /** When the database was last restored. What was shown before then cannot be approved. */
  restoredAt?: number;
  /** Markdown that says why no answer can help. */
  blocker?: string;
  /** It changes only settings, so an admin may stand in for a rule that nobody can meet. */
  repairsSettings?: boolean;
  /** An operator's exemption, a grant or a merge's yes that covers it. */
  allowance?: Allowance;
  /** It needs no yes if the level lets the action of every item run unasked. */
  followsLevel?: boolean;
  /** A gate that leaves this out has every request opened before a yes. An empty list says that it found none. */
  dangers?: Danger[];
  waiter?: Waiter;
  /** When the waiter began to wait, if that was after the request was made. */
  waitingSince?: number;
}

export function scopeOf({ scope, itemScopes }: Question, item: Item): Scope | undefined {
  return itemScopes?.[item.id] ?? scope;
}

/** One content of a request, and when people could first see it. Times are GitHub's. */
export const Revision = z.object({
  content: z.string(),
  handle: z.string(),
  shownAt: z.number().nullable(),
  /** True if the request had other content before this. */
  replaced: z.boolean(),
  /** By item id: when a card or check first listed it. 0 for those that were there from the start. */
  listed: z.record(z.string(), z.number()),
});
export type Revision = z.infer<typeof Revision>;

export const Via = z.enum(["comment", "review", "button", "passkey", "web"]);
export type Via = z.infer<typeof Via>;

/** What someone said, before it is known whether it counts. */
export const Attempt = z.object({
  /** Unique to the comment line, review or click, so that it acts once. */
  source: z.string(),
  by: Person,
  via: Via,
  /** An app acted with the person's token. */
  viaApp: z.boolean().optional(),
  /** When it was given, on GitHub's clock. */
  at: z.number(),
  /** For a button or the web page: how many denials the request had had when that was drawn. */
  denialsSeen: z.number().optional(),
  /** The node id of its comment or review, which is watched for edits, deletion and dismissal. */
  nodeId: z.string().optional(),
});
export type Attempt = z.infer<typeof Attempt>;

export const Answer = Attempt.extend({
  says: z.enum(["yes", "no"]),
  content: z.string(),
  /** The handle of the content it was given for. It stays when a yes is carried to a new head. */
  handle: z.string(),
  covers: z.array(z.string()),
  /** The ids of the freezes that it released. */
  freezes: z.array(z.string()).optional(),
  /** The teams that the person answered as a member of. */
  teams: z.array(z.string()),
  reason: z.string().optional(),
  /** The content has changed since, and the yes does not apply to the new content. */
  lapsed: z.boolean().optional(),
  /** It never counted. */
  refused: z.boolean().optional(),
  /** Why it does not count any more, or never did. */
  withdrawn: z.string().optional(),
});
export type Answer = z.infer<typeof Answer>;

export function standingYeses(answers: Answer[]): Answer[] {
  return answers.filter(({ says, withdrawn }) => says === "yes" && !withdrawn);
}
