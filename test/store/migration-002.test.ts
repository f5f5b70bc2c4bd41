import { copyFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { restore } from "../../src/service/backup.ts";
import { expectReadable } from "./readable.ts";
import { KINDS, useStores } from "./stores.ts";

const stores = useStores();
const REPO = 1015;
const own = `repo:${REPO}`;
const RULE = {
  ...{ for: ["merge"], repos: ["shop"], from: ["bob", "ann"], role: "write", count: 2, self: false, reviews: true },
  ...{ proof: "passkey", origin: { layer: "team", file: "team.toml", line: 1 } },
};
const OLD_RULE_KEY = "team merge in shop: 2 from @ann or @bob; self = false; proof = passkey";
const NEW_RULE_KEY = 'team [["merge"],["shop"],["ann","bob"],"write",2,false,true]';
const PROFILE = [{ layer: "team", file: "team.toml", content: { kind: "unusable", why: "symlink" }, lastValid: "" }];

// With the rows of the fixture, these are all the kinds that version 0.1.0 wrote to its `memory` table.
const CHECKPOINTS = [
  ["app", "deliveries", 5, 0, "deliveries-read", ""],
  ["installation:1017", "profile", PROFILE, 1017, "profile-files", ""],
  [own, "handoff:added:2", { change: "a...b", lines: ["x"] }, REPO, "added-handoff", "2"],
  [own, "issue:refs/heads/kotharo/force/a", { marker: "m" }, REPO, "app-issue", "refs/heads/kotharo/force/a"],
  [own, "merge-groups", [{ sha: "a", ref: "r", base: "main", round: 1 }], REPO, "merge-groups", ""],
  [own, "proposer:kotharo/settings/a", 7, REPO, "proposer", "kotharo/settings/a"],
  [own, "repairs", [["save-ruleset:a", { key: "k", detail: "d" }]], REPO, "planned-repairs", ""],
  [own, "staged:refs/heads/kotharo/force/a", "id", REPO, "latest-staged", "refs/heads/kotharo/force/a"],
  [own, "unlinked:refs/heads/main", { move: 5 }, REPO, "unlinked-since", "refs/heads/main"],
];
const OTHERS = [
  ["service", "readiness", 5],
  [`closers:${REPO}:9`, `${REPO}:2`, { repoId: REPO, thread: 2 }],
  [`risk-labels:${REPO}:9`, "Risk: User Data", true],
  [own, "risks:6", ["hold", "hold-2"].map((id) => ({ id, text: "on hold" }))],
  [own, "released:6", ["hold"]],
  [own, "passkey-rules", [RULE]],
  [own, "passkey-rules:released", [OLD_RULE_KEY]],
  ["profile:acme/.github", "passkey-rules:released", [OLD_RULE_KEY]],
  ...Array.from({ length: 1200 }, (_, n) => [`tips:${REPO}`, `refs/tags/v${n}`, { sha: "a", at: n, heard: ["a..b"] }]),
];

test.each(KINDS)("every kind of state that version 0.1.0 kept is moved, on its way to %s", async (kind) => {
  const file = join(stores.folder(), "old.db");
  copyFileSync("test/store/fixtures/0.1.0.db", file);
  const old = new Database(file);
  const insert = old.prepare("insert into memory values (?, ?, ?)");
  old.transaction(() => {
    for (const [scope, key, value] of [...CHECKPOINTS, ...OTHERS]) insert.run(scope, key, JSON.stringify(value));
  })();
  const [{ id: ended }] = old.prepare("select id from requests where thread = 1").all();
  old.exec(`update memory set value = json_set(value, '$.untidy', json('["${ended}"]')) where key = 'thread:1'`);
  const before = old.prepare("select scope, key from memory").all();
  old.close();

  const location = await stores.location(kind);
  await restore(file, location);
  const { db } = await stores.open(location);
  const rows = (table) => db.selectFrom(table).selectAll().execute();
  await expectReadable(db);

  const checkpoints = await rows("checkpoints");
  for (const [, , value, owner_id, name, key] of CHECKPOINTS)
    expect(checkpoints).toContainEqual(expect.objectContaining({ owner_id, name, key, value: JSON.stringify(value) }));
  const notCheckpoints = /^(tips|backups|closers|risk-labels|profile|service)| (exempt|risks:|released:|passkey-rules)/;
  expect(checkpoints.filter(({ name }) => name !== "restored" && name !== "objections")).toHaveLength(
    before.filter(({ scope, key }) => !notCheckpoints.test(`${scope} ${key}`)).length,
  );
  expect(checkpoints.flatMap(({ name, key }) => (name === "objections" ? key : [])).sort()).toEqual(["2", "3"]);

  const tips = await rows("ref_tips");
  expect(tips).toHaveLength(before.filter(({ scope }) => scope.startsWith("tips:")).length);
  expect(tips).toContainEqual({ repo_id: REPO, ref: "refs/tags/v7", sha: "a", at: 7, moves: '{"heard":["a..b"]}' });
  expect((await rows("ref_backups")).map(({ ref }) => ref).sort()).toEqual(["refs/heads/main", "refs/heads/topic"]);
  expect(await rows("closing_pulls")).toEqual([{ ticket_repo_id: REPO, ticket: 9, repo_id: REPO, pull: 2 }]);
  expect(await rows("passkey_rules")).toMatchObject([{ key: NEW_RULE_KEY, rule: JSON.stringify(RULE) }]);
  expect(await rows("ended_passkey_rules")).toEqual(
    ["profile:acme/.github", own].map((source) => ({ source, key: NEW_RULE_KEY })),
  );
  expect(await db.selectFrom("risk_gates").selectAll().orderBy("id").execute()).toMatchObject([
    { thread: 2, name: "risk:billing", released: 0 },
    { thread: 6, name: "hold", released: 1 },
    { thread: 6, name: "hold-2", released: 0 },
    { thread: 9, name: "risk:user-data", label: "Risk: User Data", released: 0 },
  ]);
  for (const { id, state, card, stale } of await rows("requests"))
    expect([card, stale]).toEqual([expect.any(String), state !== "done" || id === ended ? 1 : 0]);
});
