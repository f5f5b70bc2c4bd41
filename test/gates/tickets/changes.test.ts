import fc from "fast-check";
import { expect, test } from "vitest";
import { planUndo, type TicketChange } from "../../../src/gates/tickets/changes.ts";
import { seeded } from "../../seeded.ts";

const ticket = { title: "", body: "", state: "open", milestone: null, assignees: [] };

function history(
  ...steps: [who: "agent" | "person", field: TicketChange["field"], before: string | null, after: string | null][]
) {
  return steps.map(([who, field, before, after], seq): TicketChange => {
    const by = { id: 1, login: who, bot: who === "agent" };
    return { by, agent: by.bot, field, before, after, seq, at: seq * 1000 };
  });
}

test.each([
  ["one edit goes back", history(["agent", "title", "a", "b"]), "b", "undone", "a"],
  [
    "several edits go back to the first",
    history(["agent", "title", "a", "b"], ["agent", "title", "b", "c"]),
    "c",
    "undone",
    "a",
  ],
  ["an edit that is already undone needs no write", history(["agent", "title", "a", "b"]), "a", "undone", undefined],
  [
    "a person's later edit stays",
    history(["agent", "title", "a", "b"], ["person", "title", "b", "c"]),
    "c",
    "kept",
    undefined,
  ],
  ["a later edit stays when its webhook was lost", history(["agent", "title", "a", "b"]), "c", "kept", undefined],
  [
    "a person who chose the agent's text keeps it",
    history(["agent", "title", "a", "b"], ["person", "title", "c", "b"]),
    "b",
    "kept",
    undefined,
  ],
  [
    "an edit after a lost one goes back to that one",
    history(["agent", "title", "a", "b"], ["agent", "title", "c", "d"]),
    "d",
    "undone",
    "c",
  ],
])("%s", (_, changes, title, outcome, to) => {
  const undos = planUndo(changes, { ...ticket, title });
  expect(undos.map((undo) => [undo.outcome, undo.edit?.to])).toEqual([[outcome, to]]);
});

test("a move between milestones goes back in one write", () => {
  const changes = history(["agent", "milestone", "1", null], ["agent", "milestone", null, "2"]);
  expect(planUndo(changes, { ...ticket, milestone: "2" })[0]?.edit).toEqual({ field: "milestone", from: "2", to: "1" });
});

test("a new issue that a person has reopened stays open", () => {
  const changes = history(["agent", "created", null, "a"], ["person", "state", "closed", "open"]);
  expect(planUndo(changes, ticket)).toEqual([{ change: changes[0], outcome: "kept" }]);
});

test("in any history and order of arrival, a denial leaves the last text that a person wrote, and only writes once", () => {
  const edits = fc.array(fc.record({ agent: fc.boolean(), text: fc.constantFrom("a", "b", "c"), arrival: fc.nat() }));
  fc.assert(
    fc.property(edits, (all) => {
      let [title, wanted] = ["a", "a"];
      const changes: TicketChange[] = [];
      for (const [at, { agent, text, arrival }] of all.entries()) {
        if (text === title) continue;
        changes.push({
          by: { id: 1, login: "x", bot: agent },
          agent,
          field: "title",
          before: title,
          after: text,
          at,
          seq: arrival,
        });
        title = text;
        if (!agent) wanted = text;
      }
      const arrived = changes.toSorted((a, b) => a.seq - b.seq);
      expect(planUndo(arrived, { ...ticket, title })[0]?.edit?.to ?? title).toBe(wanted);
      expect(planUndo(arrived, { ...ticket, title: wanted })[0]?.edit).toBeUndefined();
    }),
    seeded(1000),
  );
});

test("a move from another repo cannot be undone", () => {
  const changes = history(["agent", "transferred", "acme/old", "acme/new"]);
  expect(planUndo(changes, ticket)).toEqual([{ change: changes[0], outcome: "impossible" }]);
});
