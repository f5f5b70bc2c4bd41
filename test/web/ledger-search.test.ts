import { describe, expect, test } from "vitest";
import { record } from "../../src/store/ledger.ts";
import { type LedgerFilter, type Reader, searchLedger } from "../../src/store/ledger-search.ts";
import { addChallenge, takeChallenge } from "../../src/store/passkeys.ts";
import { saveRepo } from "../../src/store/repos.ts";
import { exportLedger } from "../../src/web/ledger-export.ts";
import { readFilter } from "../../src/web/ledger-filter.ts";
import { KINDS, useStores } from "../store/stores.ts";

const stores = useStores();
const repo = (id: number, name: string) => ({
  id,
  name,
  nodeId: "",
  installationId: 1,
  owner: "acme",
  defaultBranch: "main",
  active: true,
});
const [shop, vault] = [repo(1, "Shop"), repo(2, "vault")];
const [admin, writer] = [
  { id: 10, login: "Admin" },
  { id: 11, login: "writer" },
];
const day = (number: number) => Date.UTC(2026, 2, number);

describe.each(KINDS)("on %s", (kind) => {
  async function filled() {
    const { db } = await stores.open(kind);
    for (const one of [shop, vault]) await saveRepo(db, one);
    await record(db, { detail: "a", at: day(1), event: "approved", repo: shop, actor: admin, action: "merge" });
    await record(db, { detail: "b", at: day(3) - 1, event: "denied", repo: vault, actor: admin, action: "merge" });
    await record(db, { detail: "c", at: day(3), event: "passkey", actor: admin });
    await record(db, { detail: "d", at: day(2), event: "approved", repo: shop, actor: writer, action: "force-push" });
    await record(db, { detail: "e", at: day(4), event: "passkey", actor: writer });
    const details = async (filter: LedgerFilter, reader?: Reader) =>
      (await (await searchLedger(db, filter, reader))("asc", 10)).map(({ detail }) => detail).join("");
    return { db, details };
  }

  test("filters narrow the ledger, whatever their case and spaces, and both end days count", async () => {
    const { details } = await filled();
    const cases = [
      [{}, "abcde"],
      [{ repo: " ACME/shop " }, "ad"],
      [{ repo: "vault", person: "" }, "b"],
      [{ person: "@admin" }, "abc"],
      [{ action: "merge", event: "approved" }, "a"],
      [{ since: "2026-03-02", until: "2026-03-02" }, "bd"],
      [{ since: "2027-01-01" }, ""],
    ] as const;
    for (const [typed, expected] of cases) {
      const read = readFilter(typed);
      expect("filter" in read && (await details(read.filter))).toBe(expected);
    }
  });

  test("a request for several refs is found by the commit of each", async () => {
    const { db, details } = await filled();
    const [old, moved, deleted] = ["1", "2", "3"].map((digit) => digit.repeat(40));
    const changes = [
      { swap: { ref: "refs/heads/a", from: old, to: moved } },
      { swap: { ref: "refs/heads/b", from: deleted, to: "0".repeat(40) } },
    ];
    const request = { id: "r", key: "r", repo_id: shop.id, thread: 0, gate: "ref", state: "done", content: "" };
    await db
      .insertInto("requests")
      .values({ ...request, facts: JSON.stringify({ changes }), created_at: 0, changed_at: 0 })
      .execute();
    await record(db, { detail: "f", at: day(5), event: "approved", repo: shop, requestId: "r", sha: moved });
    expect(await Promise.all([old, moved, deleted].map((commit) => details({ commit })))).toEqual(["", "f", "f"]);
  });

  test("an entry is found by each action, by the commit that landed, by a former name and by an app's bare name", async () => {
    const { db, details } = await filled();
    const [head, landed] = ["1".repeat(40), `abcdef0${"2".repeat(33)}`];
    const about = { at: Date.now(), repo: shop, requestId: "r", sha: head, action: "merge" };
    const actor = { id: 12, login: "claude", bot: true };
    await record(db, { ...about, detail: "f", event: "requested", actor, actions: ["merge", "run-migration"] });
    await record(db, { ...about, detail: "g", event: "approved", actor: admin, actions: ["pass-risk-gate"] });
    await record(db, { ...about, detail: "h", event: "done", landed });
    await saveRepo(db, { ...shop, name: "store" });
    const cases = [
      [{ action: "run-migration" }, "f"],
      [{ action: "pass-risk-gate", person: "admin" }, "g"],
      [{ action: "merge" }, "abfgh"],
      [{ commit: "ABCDEF0" }, "fgh"],
      [{ commit: landed, event: "approved" }, "g"],
      [{ commit: "abcdef1" }, ""],
      [{ event: "denied, Done,denied" }, "bh"],
      [{ person: "claude" }, "f"],
      [{ person: "claude[bot]", event: "requested,done" }, "f"],
      [{ repo: "acme/shop" }, "adfgh"],
      [{ repo: "shop", action: "run-migration" }, "f"],
      [{ repo: "hop" }, ""],
      [{ since: "7d" }, "fgh"],
    ] as const;
    for (const [typed, expected] of cases) {
      const read = readFilter(typed);
      for (const reader of [undefined, { id: 99, repoIds: [1, 2] }])
        expect([typed, "filter" in read && (await details(read.filter, reader))]).toEqual([typed, expected]);
    }
  });

  test("a reader sees their repos and their own passkeys, with few repos or many", async () => {
    const { details } = await filled();
    const many = Array.from({ length: 70_000 }, (_, index) => index + 100);
    for (const repoIds of [[shop.id], [shop.id, ...many]]) {
      expect(await details({}, { id: writer.id, repoIds })).toBe("ade");
      expect(await details({ person: "admin" }, { id: writer.id, repoIds })).toBe("a");
      expect(await details({ repo: "vault" }, { id: writer.id, repoIds })).toBe("");
    }
    expect(await details({}, { id: 99, repoIds: [] })).toBe("");
  });

  test("pages neither skip nor repeat an entry", async () => {
    const pages = await searchLedger((await filled()).db, {}, { id: admin.id, repoIds: [1, 2] });
    const first = await pages("desc", 2);
    const second = await pages("desc", 3, first.at(-1)?.id);
    expect([...first, ...second].map(({ detail }) => detail).join("")).toBe("dcba");
  });

  test("an export longer than a batch has every entry once", async () => {
    const store = await stores.open(kind);
    const rows = Array.from({ length: 4001 }, (_, at) => ({ at, event: "done", detail: "" }));
    await store.db.insertInto("ledger").values(rows).execute();
    let text = "";
    for await (const batch of exportLedger(await searchLedger(store.db, {}), "jsonl")) text += batch;
    expect(
      text
        .trimEnd()
        .split("\n")
        .map((line) => Date.parse(JSON.parse(line).at)),
    ).toEqual(rows.map(({ at }) => at));
  });

  test("a challenge goes to one taker, only to its owner, and not once it has expired", async () => {
    const { db } = await stores.open(kind);
    await addChallenge(db, { id: "fresh", user_id: 1, purpose: "p", expires_at: Date.now() + 60_000 });
    await addChallenge(db, { id: "old", user_id: 1, purpose: "p", expires_at: Date.now() - 1 });
    expect(await takeChallenge(db, "old", 1)).toBeUndefined();
    expect(await takeChallenge(db, "fresh", 2)).toBeUndefined();
    const takers = await Promise.all(Array.from({ length: 5 }, () => takeChallenge(db, "fresh", 1)));
    expect(takers.filter(Boolean)).toEqual(["p"]);
  });
});

test.each([
  ["=1+1", "'=1+1"],
  ["@SUM(A1)", "'@SUM(A1)"],
  ["-2", "'-2"],
  ["  +1", `"'  +1"`],
  ["a;=1", `"a;=1"`],
  ["one\n- two", '"one\n- two"'],
  ["\t1", `"'\t1"`],
  ["Größe/日本語", "Größe/日本語"],
  ['say "no", twice', '"say ""no"", twice"'],
  ["a=b", "a=b"],
])("in CSV, %j is written as %j", async (detail, cell) => {
  const { db } = await stores.open("sqlite");
  await record(db, { at: 0, event: "done", detail });
  const batches = [];
  for await (const batch of exportLedger(await searchLedger(db, {}), "csv")) batches.push(batch);
  expect(batches).toEqual([
    "\uFEFFid,at,event,repo,thread,request,action,actor,actorId,sha,policy,detail,actions,names,landed,mergedBy,answerUrl,meaning\r\n",
    `1,1970-01-01T00:00:00.000Z,done,,,,,,,,,${cell},,,,,,"A request was carried out."\r\n`,
  ]);
});

test.each([
  [{ since: "yesterday" }, "since"],
  [{ until: "2026-02-30" }, "until"],
  [{ since: "2026-03-02", until: "2026-03-01" }, "until"],
  [{ action: "mrege" }, "action"],
  [{ event: "approved,aproved" }, "event"],
  [{ event: "," }, "event"],
  [{ commit: "abc" }, "commit"],
  [{ since: "0d" }, "since"],
  [{ repo: "a\0b" }, "repo"],
  [{ person: "x' or 1=1" }, "person"],
])("the filter %j is refused, naming its field", (typed, field) => {
  expect(readFilter(typed)).toMatchObject({ field, problem: expect.stringMatching(/^must /) });
});
