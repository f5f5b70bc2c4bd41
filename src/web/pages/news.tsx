import type { Verdict } from "../../core/approval/decide.ts";
import type { Person } from "../../core/approval/person.ts";
import { dueItems } from "../../core/cards/needs.ts";
import type { View } from "../../core/cards/view.ts";
import { code, list } from "../../core/text.ts";
import type { Stage } from "../progress.ts";
import { Flash, type Html, type IconName, Inline, type Tone } from "./parts.tsx";

/** What the visitor has just done: given the answer with this `source`, or taken back the one by the login `revoked`. */
export type Outcome = "changed" | { source: string } | Revoke;
type Revoke = { revoked: string; at: number };

export interface Message {
  tone: Tone;
  icon: IconName;
  /** Markdown. */
  text: string;
}

const STILL_WORKING: Message = {
  tone: "accent",
  icon: "waiting",
  text: "Your answer is saved, and is still being worked on. GitHub has not taken it yet. This page updates by itself.",
};

/** Tells the visitor what became of their answer, and anyone that GitHub has yet to take a verdict. */
export function News(props: { outcome?: Outcome; stage: Stage; view: View; person: Person }): Html | null {
  const message = newsOf(props.view, props.stage, props.outcome, props.person);
  if (!message) return null;
  return (
    <Flash tone={message.tone} icon={message.icon}>
      <Inline text={message.text} />
    </Flash>
  );
}

export function newsOf(view: View, stage: Stage, outcome: Outcome | undefined, person: Person): Message | undefined {
  if (stage === "pending") return STILL_WORKING;
  const news =
    outcome === "changed"
      ? notTaken(view)
      : outcome && ("source" in outcome ? newsOfAnswer(view, outcome.source) : newsOfRevoke(view, outcome, person));
  const isRefusal = news?.icon === "alert";
  return stage === "unconfirmed" && !isRefusal ? unconfirmed(view.verdict, news !== undefined) : news;
}

function unconfirmed({ state }: Verdict, isOwn: boolean): Message {
  const what = isOwn ? "Your answer is saved" : "The verdict is saved";
  const meanwhile =
    state === "approved" || state === "allowed"
      ? "Until then, nothing may have changed there."
      : "Until then, a check that passed before may still be green.";
  const text = `**${what}, but GitHub has not taken it yet.** Kotharo keeps trying. ${meanwhile}`;
  return { tone: "attention", icon: "waiting", text };
}

function notTaken({ ending }: View): Message {
  const next = ending ? "It has ended." : "This is what it asks now; read it before you answer again.";
  const text = `**The request changed after you opened it, so your answer was not taken.** ${next}`;
  return { tone: "attention", icon: "alert", text };
}

/** An answer that was taken back or followed by another is no news. The page then shows only the current state. */
function newsOfAnswer(view: View, source: string): Message | undefined {
  const { answers } = view.verdict;
  const entry = answers.find(({ answer }) => answer.source === source);
  if (!entry) return undefined;
  const { answer, whyNot } = entry;
  const isLatest = answers.findLast((other) => other.answer.by.id === answer.by.id) === entry;
  if (!isLatest || (answer.withdrawn && !answer.refused)) return undefined;
  if (whyNot) {
    const what = answer.says === "yes" ? "yes" : "denial";
    return { tone: "danger", icon: "alert", text: `**Your ${what} does not count:** ${whyNot}.` };
  }
  return answer.says === "yes"
    ? { tone: "success", icon: "yes", text: `Your yes counts. ${whatIsLeft(view)}` }
    : { tone: "neutral", icon: "no", text: "Your denial counts." };
}

function newsOfRevoke(view: View, { revoked, at }: Revoke, person: Person): Message | undefined {
  const standing = view.verdict.answers
    .map(({ answer }) => answer)
    .filter(({ by, withdrawn }) => by.login.toLowerCase() === revoked && !withdrawn)
    .filter(({ by, says }) => says === "no" || by.id === person.id);
  if (standing.length === 0) return { tone: "neutral", icon: "void", text: "That answer no longer counts." };
  // A yes can always be taken back, so one that stands was given afterwards.
  return standing.some((answer) => answer.says === "no" && answer.at <= at) ? notTaken(view) : undefined;
}

function whatIsLeft({ verdict, ending }: View): string {
  if (ending) return "";
  if (verdict.state === "denied") return "A denial still stands.";
  const due = dueItems(verdict).map(({ item }) => code(item.id));
  return due.length > 0 ? `It still needs another yes, to ${list(due)}.` : "";
}
