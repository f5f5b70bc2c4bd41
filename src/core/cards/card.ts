import { countedYeses, holdingFreeze, type ItemVerdict, type Verdict } from "../approval/decide.ts";
import { needsPasskey, standingDenials } from "../approval/denials.ts";
import type { Answer, OpenState } from "../approval/request.ts";
import { originText } from "../policy/describe.ts";
import { bullets, code, fitComment, list, nameOf, paragraphs, short } from "../text.ts";
import { renderDenialRecord } from "./denial-record.ts";
import { howToAnswer, whoCanAnswer } from "./needs.ts";
import { cardWording, type Section, type View } from "./view.ts";

export const STATE_LABELS: Record<OpenState, string> = {
  waiting: "Waiting for a yes",
  approved: "Approved",
  allowed: "Needs no yes",
  denied: "Denied",
  blocked: "Needs a fix",
};

const ICONS = { waiting: "⏳", approved: "✅", allowed: "✅", denied: "⛔", blocked: "❌", done: "✅", closed: "⚪" };

export function cardMarker(requestId: string): string {
  return `<!-- kotharo:card ${requestId} -->`;
}

export function renderCard(view: View): string {
  const denials = view.ending ? "" : renderDenialRecord(view.verdict);
  return `${cardMarker(view.requestId)}\n${renderSummary(view)}${denials}`;
}

/** The card's text: what waits, what to type and who can, then the detail. */
export function renderSummary(view: View): string {
  const sections = view.sections.filter(({ writersOnly }) => !writersOnly).map(renderSection);
  const text = paragraphs(renderStatus(view), ...sections);
  const fitting = fitComment(text, `The rest is too long for a comment. [See all of it](${view.url}).`);
  return paragraphs(fitting, footer(view));
}

/** The top of the card. */
export function renderStatus(view: View): string {
  return paragraphs(
    `### ${heading(view)}`,
    view.ending ? view.ending.text : nextStep(view),
    bullets(view.verdict.items.filter(({ item, met }) => met || !item.optional || !view.ending).map(itemLine), 40),
    ...(view.ending ? [] : [...answerNotes(view).slice(-5), ...view.notes.map(cardWording)].map((note) => `> ${note}`)),
  );
}

function heading({ ending, verdict, title }: View): string {
  return `${ICONS[ending?.state ?? verdict.state]} ${ending?.label ?? STATE_LABELS[verdict.state]}: ${title}`;
}

/** What a reader can do about an open request. */
export function nextStep(view: View): string | undefined {
  switch (view.verdict.state) {
    case "waiting":
      return paragraphs(freezeNote(view.verdict), howToAnswer(view), whoCanAnswer(view.verdict));
    case "denied": {
      const shown = standingDenials(view.verdict).slice(0, 10);
      return paragraphs(...shown.map((denial) => denialText(view, denial)));
    }
    case "blocked":
      return view.blocker;
    case "allowed":
      return `No yes is needed: ${view.verdict.allowance?.reason}.`;
    case "approved":
      return undefined;
  }
}

/** Says that a freeze holds the request, and what will end that. */
function freezeNote(verdict: Verdict): string | undefined {
  if (!holdingFreeze(verdict)) return undefined;
  const then = verdict.waitsForThaw ? "Nothing else holds it, so it needs no new yes" : "A yes given now is kept for";
  return `❄️ **This repo is frozen.** ${then} after the thaw. An admin can release \`freeze\` for this request alone.`;
}

/** "Denied by X: reason." */
export function deniedBy({ by, via, reason }: Answer): string {
  return `${via === "review" ? "Changes requested" : "Denied"} by ${nameOf(by)}${reason ? `: ${code(reason)}` : ""}.`;
}

/** Everyone whose yes counts. */
export function approvers(verdict: Verdict): string[] {
  return [...new Set(countedYeses(verdict).map(({ by }) => by.login))];
}

function denialText(view: View, denial: Answer): string {
  const lift = needsPasskey(view.verdict)
    ? `They or an admin can [lift it with a passkey](${view.url}).`
    : view.verdict.passkeyOnly?.includes(denial.by.id)
      ? `They can [lift it with their passkey](${view.url}), and an admin can lift it too.`
      : denial.via === "review"
        ? "It stands until they approve or the review is dismissed."
        : `They or an admin can lift it with ${code(`/kotharo revoke ${short(view.handle)} ${denial.by.login}`)}.`;
  return `${deniedBy(denial)} ${lift}`;
}

function itemLine({ item, met, needs }: ItemVerdict): string {
  const people = [...new Set(needs.flatMap(({ by }) => by.map(nameOf)))];
  const yeses = people.length > 0 ? ` · yes from ${list(people)}` : "";
  return `${met ? "✅" : "⬜"} ${code(item.id)} ${item.optional && !met ? "Optional: " : ""}${item.text}${yeses}`;
}

/** Notes on each person's latest yes that no longer counts, or was carried to a new head. */
function answerNotes({ verdict, handle }: View): string[] {
  const yeses = verdict.answers.filter(({ answer }) => answer.says === "yes" && !answer.refused);
  const latest = new Map(yeses.map((entry) => [entry.answer.by.id, entry]));
  return [...latest.values()].flatMap(({ answer, whyNot }) => {
    const yes = `The yes from ${nameOf(answer.by)} for ${code(short(answer.handle))}`;
    if (whyNot) return verdict.state === "approved" ? [] : [`${yes} no longer counts: ${whyNot}.`];
    if (answer.handle === handle || answer.lapsed) return [];
    return [`${yes} still stands: only the base was updated, and the change itself is the same.`];
  });
}

function renderSection({ title, body, open }: Section): string {
  return open ? `**${title}**\n\n${body}` : `<details><summary>${title}</summary>\n\n${body}\n\n</details>`;
}

function footer({ level, url, ending, verdict, handle }: View): string {
  const canDeny = !ending && verdict.state !== "denied";
  const parts = [
    `Level ${level.value}${level.origin.layer === "default" ? "" : `, set in ${code(originText(level.origin))}`}`,
    canDeny && code(`/kotharo deny ${short(handle)} [reason]`),
    !ending && code("/kotharo help"),
    `[Details](${url})`,
  ];
  return `<sub>${parts.filter(Boolean).join(" · ")}</sub>`;
}
