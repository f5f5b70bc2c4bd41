import { describe, expect, test } from "vitest";
import { KEPT_MS, prune } from "../../src/store/prune.ts";
import { KINDS, useStores } from "./stores.ts";

const stores = useStores();
const NOW = 10 * KEPT_MS;
const [OLD, RECENT] = [NOW - KEPT_MS - 1, NOW - KEPT_MS + 1];

const checkpoint = (scope, owner_id, key, changed_at = OLD) => ({
  scope,
  owner_id,
  name: scope,
  key,
  value: "1",
  changed_at,
});
const request = (id, repo_id, thread, more = {}) => ({
  ...{ id, repo_id, thread, gate: "merge", key: id, state: "done", content: "", facts: "{}" },
  ...{ stale: 0, created_at: 0, changed_at: OLD, ...more },
});

describe.each(KINDS)("on %s", (kind) => {
  async function open() {
    const store = await stores.open(kind);
    const add = (table, ...rows) => store.db.insertInto(table).values(rows).execute();
    const column = async (table, name) =>
      (await store.db.selectFrom(table).select(name).orderBy(name).execute()).map((row) => row[name]);
    return { store, add, column };
  }

  test("a thread's state goes only once it and all its requests have been idle for 30 days", async () => {
    const { store, add, column } = await open();
    const threads = [
      // Requests without a thread share the number 0.
      { goes: false, requests: [{ state: "waiting", gate: "local" }] },
      { goes: true, requests: [] },
      { goes: true, requests: [{}, { state: "closed" }] },
      { goes: true, requests: [{ state: "waiting", repo_id: 2 }] },
      { goes: false, requests: [{}, { state: "waiting" }] },
      { goes: false, requests: [{ state: "denied" }] },
      { goes: false, requests: [{ stale: 1 }] },
      { goes: false, requests: [{ changed_at: RECENT }] },
      { goes: false, requests: [{}], changedAt: RECENT },
    ];
    for (const [thread, { requests, changedAt }] of threads.entries()) {
      await add("checkpoints", checkpoint("thread", 1, String(thread), changedAt));
      for (const [n, more] of requests.entries()) await add("requests", request(`${thread}-${n}`, 1, thread, more));
    }
    await prune(store, NOW);
    expect(await column("checkpoints", "key")).toEqual(
      threads.flatMap(({ goes }, thread) => (goes ? [] : `${thread}`)),
    );
  });

  test("a removed repo keeps the state of a thread with an open request", async () => {
    const { store, add, column } = await open();
    const names = { node_id: "1", owner: "acme", name: "gone", default_branch: "main" };
    await add("repos", { id: 1, ...names, installation_id: 1, active: 0, inactive_since: OLD });
    await add("checkpoints", checkpoint("repo", 1, ""), checkpoint("thread", 1, "7"));
    await add("requests", request("r", 1, 7, { state: "approved" }));
    await prune(store, NOW);
    expect(await column("checkpoints", "key")).toEqual(["7"]);
  });

  test("a repo's state goes 30 days after it was last removed, and its record and holds stay", async () => {
    const { store, add, column } = await open();
    const [active, removed, removedAgain] = [1, 2, 3];
    for (const id of [active, removed, removedAgain]) {
      const names = { node_id: `${id}`, owner: "acme", name: `${id}`, default_branch: "main" };
      await add("repos", { id, ...names, installation_id: removed, active: id === active ? 1 : 0 });
      await add("checkpoints", checkpoint("repo", id, ""), checkpoint("thread", id, "1"));
      await add("ref_tips", { repo_id: id, ref: "refs/heads/main", sha: "a", at: 0, moves: "{}" });
      await add("ref_backups", { repo_id: id, id: "b", ref: "refs/heads/main", sha: "a", at: 0 });
    }
    // An installation can have the same id as a repo.
    await add("checkpoints", checkpoint("installation", removed, ""));
    const lasting = {
      requests: request("r", removed, 1, { state: "waiting" }),
      answers: { request_id: "r", source: "s", data: "{}" },
      ledger: { at: 0, repo_id: removed, event: "done", detail: "" },
      risk_gates: { repo_id: removed, thread: 1, name: "hold", text: "", released: 0 },
      pull_commits: { repo_id: removed, sha: "a", pull: 1, position: 0 },
      passkey_rules: { repo_id: removed, key: "k", position: 0, rule: "{}" },
    };
    for (const [table, row] of Object.entries(lasting)) await add(table, row);
    const setActive = (value) =>
      store.db.updateTable("repos").set({ active: value }).where("id", "=", removedAgain).execute();

    await prune(store, OLD);
    await setActive(1);
    await prune(store, RECENT);
    expect(await column("ref_tips", "repo_id")).toEqual([active, removed, removedAgain]);
    await setActive(0);
    await prune(store, NOW);

    for (const table of ["ref_tips", "ref_backups"])
      expect(await column(table, "repo_id")).toEqual([active, removedAgain]);
    expect(await column("checkpoints", "owner_id")).toEqual([active, removed, removed, removedAgain]);
    // The thread of an open request keeps its state, in case the repo comes back.
    expect(await column("checkpoints", "scope")).toEqual(["installation", "repo", "repo", "thread"]);
    for (const [table, row] of Object.entries(lasting))
      expect(await store.db.selectFrom(table).selectAll().execute()).toMatchObject([row]);
  });
});
