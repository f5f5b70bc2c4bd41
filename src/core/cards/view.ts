import { z } from "zod";
import { Danger, Waiter } from "../approval/danger.ts";
import { Verdict } from "../approval/decide.ts";
import { Person } from "../approval/person.ts";
import { EndState, Involved } from "../approval/request.ts";
import { LEVELS } from "../policy/actions.ts";
import { Origin } from "../policy/policy.ts";

/** Both parts are Markdown. A section is folded unless it is `open`. */
export const Section = z.object({
  title: z.string(),
  body: z.string(),
  open: z.boolean().optional(),
  /** Only the web page shows it, and only to people with write access. */
  writersOnly: z.boolean().optional(),
});
export type Section = z.infer<typeof Section>;

/** A note has two wordings if the card's tells what to type, which means nothing beside the page's buttons. */
const Note = z.union([z.string(), z.object({ card: z.string(), page: z.string() })]);
export type Note = z.infer<typeof Note>;

export function cardWording(note: Note): string {
  return typeof note === "string" ? note : note.card;
}

export function pageWording(note: Note): string {
  return typeof note === "string" ? note : note.page;
}

/** The commits whose files and checks the page shows, and the pull request that describes them. */
const ShownCommits = z.object({ from: z.string().optional(), to: z.string(), pull: z.number().optional() });
export type ShownCommits = z.infer<typeof ShownCommits>;

/** What a gate has to say about a request. All text is Markdown. */
export const Description = z.object({
  /** Starts with a verb in lower case: "merge `a` into `b`". */
  title: z.string(),
  /** One line of context for the web pages, which do not show the thread. */
  summary: z.string().optional(),
  /** The branches, tags or environments that it would change, as plain text for the ledger. */
  names: z.array(z.string()).optional(),
  requester: Person.optional(),
  notes: z.array(Note),
  sections: z.array(Section),
  change: ShownCommits.optional(),
  /** What a denial does, if it cannot be lifted. */
  finalDenial: z.string().optional(),
});
export type Description = z.infer<typeof Description>;

export const Ending = z.object({
  state: EndState,
  /** One word or two for the card's heading, such as "Merged" or "Expired". */
  label: z.string(),
  /** Markdown: what happened and, if anything can be done, what. */
  text: z.string(),
  /** The page's wording, if `text` tells what to type. */
  pageText: z.string().optional(),
  /** The backup that puts things back as they were, and for how long after the ending it is kept. */
  undo: z.object({ backup: z.string(), days: z.number() }).optional(),
  /** For a merged pull request: the commit that its base was at afterwards, and who merged it. */
  landed: z.string().optional(),
  mergedBy: Person.optional(),
});
export type Ending = z.infer<typeof Ending>;

/** An ending's `text` and `pageText`, made of these sentences. */
export function endingTexts(sentences: Note[]): Pick<Ending, "text" | "pageText"> {
  const joined = (wording: (note: Note) => string): string => sentences.map(wording).filter(Boolean).join(" ");
  const [text, pageText] = [joined(cardWording), joined(pageWording)];
  return pageText === text ? { text } : { text, pageText };
}

/** The asker may now act by itself, such as merge. `until` is when that ends. */
export const GoAhead = z.object({ until: z.number().optional() });
export type GoAhead = z.infer<typeof GoAhead>;

/** What `decide()` last found. Code that needs another request's verdict reads this, and never its view. */
export const Decision = z.object({
  verdict: Verdict,
  involved: z.array(Involved),
  /** The SHA or id by which a command names this request as it is now, and those that named it before. */
  handle: z.string(),
  earlierHandles: z.array(z.string()).optional(),
  /** Changes whenever a plain yes would cover something else. Buttons and pages send it back with their answer. */
  token: z.string(),
  /** Set once the request is approved and the asker may act by itself, such as merge. */
  goAhead: GoAhead.optional(),
  /** Missing if its gate names none, or if an earlier release stored it. It then counts as dangerous. */
  dangers: z.array(Danger).optional(),
  waiter: Waiter.optional(),
  waitingSince: z.number().optional(),
  /** The accounts that `github.agents` lists, whose answers never count. Left out if there are none. */
  agents: z.array(z.string()).optional(),
});
export type Decision = z.infer<typeof Decision>;

/** The part of a view that is only for show. */
export const Display = Description.extend({
  requestId: z.string(),
  url: z.string(),
  blocker: z.string().optional(),
  level: z.object({ value: z.enum(LEVELS), origin: Origin }),
  policy: z.string(),
  /** It has no card yet. */
  quiet: z.boolean().optional(),
  ending: Ending.optional(),
});
export type Display = z.infer<typeof Display>;

/** All that is shown of a request. The card, the check, `status` and the web pages are all drawn from it. */
export type View = Display & Decision;
