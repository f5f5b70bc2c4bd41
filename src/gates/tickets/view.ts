import type { Answer } from "../../core/approval/request.ts";
import { deniedBy } from "../../core/cards/card.ts";
import type { Description, Ending, Section } from "../../core/cards/view.ts";
import { bullets, code, codeBlock, count, list, nameOf, paragraphs } from "../../core/text.ts";
import type { TicketChange, Undo } from "./changes.ts";

const MOST_CHANGES = 20;
const MOST_LINES = 30;

type ShownChange = Pick<TicketChange, "by" | "viaApp" | "field" | "before" | "after">;

export const KEPT: Ending = { state: "done", label: "Approved", text: "The changes stay." };

/** `changes` are the agents' own, oldest first. */
export function describeTicket(changes: TicketChange[]): Description {
  const lines = changes.slice(-MOST_CHANGES).map(changeText);
  const earlier = changes.length - lines.length;
  const body = paragraphs(earlier > 0 && `${count(earlier, "earlier change")}, and then:`, bullets(lines));
  const agents = list([...new Set(changes.map(agentOf))], 3);
  return {
    title: `keep what ${agents} did to this issue`,
    requester: changes[0]?.by,
    finalDenial: "It undoes the changes.",
    notes: ["GitHub cannot hold a change to an issue, so this asks after the fact."],
    sections: [{ title: "What changed", body, open: true }, ...descriptionSection(changes)],
  };
}

export function changeText(change: ShownChange): string {
  return `${agentOf(change)} ${deedOf(change)}`;
}

export function undoneEnding(denial: Answer, undos: Undo[]): Ending {
  const things = (wanted: Undo["outcome"]): string =>
    list(undos.filter(({ outcome }) => outcome === wanted).map(({ change }) => thingOf(change)));
  const [undone, kept, impossible] = [things("undone"), things("kept"), things("impossible")];
  const parts = [
    deniedBy(denial),
    undone && `Undone: ${undone}.`,
    kept && `Left alone, because someone has changed it since: ${kept}.`,
    impossible && `Kotharo cannot undo ${impossible}, so do that by hand.`,
  ];
  return { state: "closed", label: "Denied", text: parts.filter(Boolean).join(" ") };
}

function agentOf({ by, viaApp }: ShownChange): string {
  return viaApp && !by.bot ? `${code(viaApp)} (as ${nameOf(by)})` : nameOf(by);
}

function deedOf({ field, before, after }: ShownChange): string {
  const [old, now] = [code(before ?? "", 120), code(after ?? "", 120)];
  switch (field) {
    case "created":
      return `opened it as ${now}`;
    case "title":
      return `changed the title from ${old} to ${now}`;
    case "body":
      return "edited the description";
    case "state":
      return after === "closed" ? "closed it" : "reopened it";
    case "assignee":
      return after ? `assigned ${now}` : `unassigned ${old}`;
    case "milestone":
      return after ? `put it in milestone ${after}` : `took it out of milestone ${before}`;
    case "transferred":
      return `moved it here from ${old}`;
    case "removed":
      return after ? `moved ${old} to ${now}` : `deleted ${old}`;
  }
}

function thingOf({ field, before, after }: ShownChange): string {
  return {
    created: "opening it",
    title: "the title",
    body: "the description",
    state: after === "closed" ? "closing it" : "reopening it",
    assignee: `the assignee ${code(before ?? after ?? "")}`,
    milestone: "the milestone",
    transferred: `the move from ${code(before ?? "")}`,
    removed: "its removal",
  }[field];
}

/** The lines that the description lost and gained. */
function descriptionSection(changes: TicketChange[]): Section[] {
  const edits = changes.filter(({ field }) => field === "body");
  const before = new Set(edits[0]?.before?.split(/\r?\n/));
  const after = new Set(edits.at(-1)?.after?.split(/\r?\n/));
  const only = (sign: string, these: Set<string>, those: Set<string>): string[] => {
    const lines = [...these].filter((line) => line.trim() && !those.has(line)).map((line) => `${sign} ${line}`);
    return lines.length > MOST_LINES
      ? [...lines.slice(0, MOST_LINES), `… ${count(lines.length - MOST_LINES, "more line")}`]
      : lines;
  };
  const lines = [...only("-", before, after), ...only("+", after, before)];
  return lines.length > 0 ? [{ title: "Lines of the description that changed", body: codeBlock(lines) }] : [];
}
