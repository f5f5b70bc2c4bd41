import { beforeAll, expect, test } from "vitest";
import type { ToolCall } from "../../../src/agent/hook/event.ts";
import { findActions } from "../../../src/agent/hook/find.ts";
import { thisMachine } from "../../../src/agent/hook/machine.ts";
import { setUpAgent } from "../../../src/agent/init/init.ts";
import { resolvePolicy } from "../../../src/core/policy/resolve.ts";
import { workspace } from "../../cli/workspace.ts";
import { casesOf } from "./corpus.ts";
import { useMachine } from "./in-process.ts";

const { stepsOf } = await import("../../../src/agent/hook/steps.ts");
const space = workspace({ "src/a.txt": "a", "local/.env": "\uFEFFDATABASE_URL='postgres://localhost/app'\r\n" });
const root = space.path(".");

beforeAll(() => {
  useMachine(space);
  setUpAgent("claude", "repo", root);
  space.write({ "shared/.env": "DATABASE_URL=postgres://db.example.com/app\n" });
  space.git("checkout", "--quiet", "-b", "feat/login");
  space.git("tag", "v1.0.0");
  for (const branch of ["main", "master", "develop", "staging", "production", "release/2.1"])
    space.git("update-ref", `refs/remotes/origin/${branch}`, "HEAD");
  const aliases = { pf: "push --force-with-lease", ci: "commit", st: "status", ship: "!git commit -a && git push" };
  for (const [name, text] of Object.entries({ ...aliases, loop: "loop" })) space.git("config", `alias.${name}`, text);
});

/** What the hook makes of a call at the default level, where every action asks. */
async function labelOf(call: ToolCall): Promise<string> {
  const findings = await findActions(call, root, { ...thisMachine, env: {}, home: space.path("~/") });
  const { local, github } = stepsOf(findings, {
    project: { root, isRepo: true },
    policy: resolvePolicy([]),
    defaultBranch: "main",
  });
  const labels = [
    ...findings.flatMap(({ kind }) => (kind === "human-only" || kind === "doubt" ? kind : [])),
    ...local.map(({ action }) => action),
    ...github.map((step) => (step.kind === "merge" ? "merge" : step.change.replace(/^push/, "long-lived-push"))),
  ];
  return [...new Set(labels)].sort().join(" ") || "nothing";
}

/** A shell function, a copy that may or may not be a deploy, and another language. docs/hooks.md counts these. */
const KNOWN_MISSES = [/^retry\(\)/, /^aws s3 sync/, /^python3 -c "import json/];

test.each([
  ["first", []],
  ["held-out", KNOWN_MISSES],
])("the hook agrees with the labels in commands/%s.txt", async (name, misses) => {
  const wrong = [];
  for (const { command, label } of casesOf(name)) {
    const found = await labelOf({ kind: "shell", command });
    if (found !== label) wrong.push(`${command}: ${found}, not ${label}`);
  }
  expect(casesOf(name).length).toBeGreaterThan(150);
  expect(wrong).toEqual(misses.map((miss) => expect.stringMatching(miss)));
});

test.each([
  ["cd local && python manage.py migrate", "nothing"],
  ["cd local && python manage.py migrate --settings=shop.settings.production", "run-migration"],
  ["cd local && DATABASE_URL=postgres://localhost:pw@db.example.com/app alembic upgrade head", "run-migration"],
  ["cd shared && npx prisma migrate dev", "run-migration"],
  ["(cd local); python manage.py migrate", "run-migration"],
  ["git add .\r\ngit push --force\r\n", "force-push"],
  ["git loop", "doubt"],
  [`git status ${"x".repeat(1_000_000)}`, "doubt"],
  [`${"for a in 1 2 3 4 5 6 7 8 9; do ".repeat(12)}git status${"; done".repeat(12)}`, "doubt"],
])("case %# is read as the shell would run it", async (command, label) => {
  expect(await labelOf({ kind: "shell", command })).toBe(label);
});

const REPO = { owner: "acme", repo: "shop" };

test.each<[string, Record<string, unknown>, string]>([
  ["mcp__github__merge_pull_request", { ...REPO, pullNumber: 12 }, "merge"],
  ["github-mcp-server-create_pull_request", REPO, "open-pr"],
  ["mcp__github__pull_request_review_write", { method: "create", event: "APPROVE" }, "human-only"],
  ["mcp__github__pull_request_review_write", { method: "create", event: "COMMENT" }, "nothing"],
  ["mcp__github__add_issue_comment", { body: "/kotharo approve" }, "human-only"],
  ["mcp__github__add_issue_comment", { body: "Ready for /kotharo approve" }, "nothing"],
  ["mcp__github__push_files", { ...REPO, branch: "main" }, "long-lived-push"],
  ["mcp__github__create_or_update_file", { ...REPO, branch: "fix" }, "push"],
  ["mcp__github__issue_write", { method: "update" }, "change-ticket"],
  ["mcp__github__issue_read", {}, "nothing"],
  ["mcp__github__list_issues", {}, "nothing"],
  ["mcp__atlassian__transitionJiraIssue", {}, "change-ticket"],
  ["mcp__atlassian__getTransitionsForJiraIssue", {}, "nothing"],
  ["mcp_atlassian_jira_update_issue", {}, "change-ticket"],
  ["mcp__linear__save_issue", {}, "change-ticket"],
  ["create_issue", {}, "change-ticket"],
  ["mcp__linear__create_issue_label", {}, "nothing"],
  ["mcp__filesystem__delete_file", { path: "a" }, "nothing"],
  ["mcp__kotharo__ask", { action: "merge" }, "nothing"],
])("the tool %s with %j is %s", async (name, input, label) => {
  expect(await labelOf({ kind: "mcp", name, input })).toBe(label);
});

test.each<[string, string | undefined, string, string]>([
  [".claude/settings.json", '"command": "kotharo hook"', '"command": "true"', "human-only"],
  [".claude/settings.json", undefined, "{}", "human-only"],
  [".claude/settings.local.json", undefined, '{ "disableAllHooks": true }', "human-only"],
  [".claude/settings.json", '"hooks": {', '"model": "opus", "hooks": {', "nothing"],
  ["docs/hooks.md", "kotharo hook", "", "nothing"],
])("an edit of %s from %j to %j is %s", async (path, removed, added, label) => {
  expect(await labelOf({ kind: "edit", path, removed, added })).toBe(label);
});
