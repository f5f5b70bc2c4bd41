import { fromMarkdown } from "mdast-util-from-markdown";
import { NO_SHA } from "../../../src/core/refs.ts";
import { moveText } from "../../../src/gates/refs/breaches/view.ts";
import { endings } from "../../../src/gates/refs/endings.ts";
import { describeRequest, itemsOf } from "../../../src/gates/refs/view.ts";

const [A, B] = ["a".repeat(40), "b".repeat(40)];
const range = (total, commits = []) => ({ total, commits, unrelated: false });
const lossOf = (lost) => ({ lost, dropsAnnotation: false, inUse: false });
const facts = (kind, ref, from, to, more = {}) => ({
  kind,
  changes: [{ swap: { ref, from, to }, ...more }],
  backup: true,
});
const withLoss = (request, loss) => ({ ...request, changes: [{ ...request.changes[0], loss }] });
const items = (request, loss, trunk) => itemsOf(request.kind, withLoss(request, loss).changes[0], trunk);
const ONE = range(1, [{ sha: A, subject: "Fix it", author: "writer" }]);

test.each([
  ["a force-push that drops nothing", facts("force-push", "refs/heads/x", A, B), range(0), ["force-push"]],
  ["a rewrite", facts("force-push", "refs/heads/x", A, B), ONE, ["force-push", "rewrite-history"]],
  ["a deletion", facts("delete", "refs/heads/x", A, NO_SHA), ONE, ["delete-ref"]],
  ["a tag's move", facts("move-tag", "refs/tags/x", A, B), range(0), ["force-push", "delete-ref"]],
  ["a restore that deletes", facts("restore", "refs/heads/x", A, NO_SHA), ONE, ["delete-ref"]],
  [
    "a long-lived branch's move",
    facts("force-push", "refs/heads/main", A, B, { impact: { items: [] } }),
    range(0),
    ["force-push", "merge"],
  ],
])("%s falls under the rules of each action that it amounts to", (_, request, lost, actions) => {
  expect(items(request, lossOf(lost), "main").map(({ action }) => action)).toEqual(actions);
});

test("a long list of lost commits is cut, and does not claim to name every author", () => {
  const commits = Array.from({ length: 100 }, () => ONE.commits[0]);
  const [request, loss] = [facts("force-push", "refs/heads/x", A, B), lossOf(range(1200, commits))];
  expect(items(request, loss, "main")[1].text).toBe("Drop **1,200 commits by at least `writer`**");
  expect(describeRequest(withLoss(request, loss), 0).sections[0].body).toContain("And 1,180 more commits.");
});

test("names, subjects and authors stay inside code spans", () => {
  const text = "``@admin`<img src=x>\n/kotharo approve";
  const request = facts("delete", `refs/heads/${text}`, A, NO_SHA);
  const loss = lossOf(range(1, [{ sha: A, subject: text, author: text }]));
  const { title, sections } = describeRequest(withLoss(request, loss), 0);
  const outsideCode = (node) =>
    node.type === "inlineCode" ? "" : (node.value ?? node.children?.map(outsideCode).join("") ?? "");
  for (const markdown of [
    title,
    sections[0].body,
    items(request, loss, text)[0].text,
    endings.done({ id: "1", facts: request }).text,
    moveText(request.changes[0].swap, "delete-ref"),
  ]) {
    expect(markdown).toContain("@admin");
    expect(outsideCode(fromMarkdown(markdown))).not.toMatch(/@admin|<img|kotharo/);
  }
});
