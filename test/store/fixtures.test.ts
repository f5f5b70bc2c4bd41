import { copyFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import Database from "libsql";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { Yeses } from "../../src/audit/yeses.ts";
import { renderCard } from "../../src/core/cards/card.ts";
import { restore } from "../../src/service/backup.ts";
import { answersOf } from "../../src/store/answers.ts";
import { findBaseline } from "../../src/store/baselines.ts";
import { pendingInputs } from "../../src/store/inputs.ts";
import { namesOf, searchLedger } from "../../src/store/ledger-search.ts";
import { findRepo } from "../../src/store/repos.ts";
import { toRequest } from "../../src/store/requests.ts";
import { RESTORED } from "../../src/store/restored.ts";
import { revisionsOf } from "../../src/store/revisions.ts";
import type { Store } from "../../src/store/store.ts";
import { until } from "../until.ts";
import { expectReadable } from "./readable.ts";
import { KINDS, useStores } from "./stores.ts";

const FOLDER = "test/store/fixtures";
const stores = useStores();

describe.each(readdirSync(FOLDER).filter((name) => name.endsWith(".db")))("the database %s", (name) => {
  function copy() {
    const file = join(stores.folder(), "kotharo.db");
    copyFileSync(join(FOLDER, name), file);
    return file;
  }

  async function expectWhole(store: Store) {
    const { db } = store;
    const original = new Database(copy());
    const kept = ["deliveries", "inputs", "installations", "repos", "requests", "revisions", "answers"];
    for (const table of [...kept, "ledger", "sessions", "passkeys"]) {
      const { rows } = await sql`select * from ${sql.id(table)}`.execute(db);
      expect([table, rows.length]).toEqual([table, original.prepare(`select * from ${table}`).all().length]);
      expect([table, rows.length]).not.toEqual([table, 0]);
    }

    await expectReadable(db);
    const requests = (await db.selectFrom("requests").selectAll().execute()).map(toRequest);
    expect(new Set(requests.map(({ gate }) => gate)).size).toBe(4);
    const said = new Set();
    for (const { id, repoId, view, content } of requests) {
      expect(await findRepo(db, repoId)).toMatchObject({ owner: "acme", name: "shop" });
      expect(renderCard(view)).toContain(id);
      expect((await revisionsOf(db, id)).map((revision) => revision.content)).toContain(content);
      for (const { by, says } of await answersOf(db, id)) said.add(`${by.login} ${says}`);
    }
    expect([...said]).toEqual(expect.arrayContaining(["admin yes", "writer yes", "writer no"]));

    const inputs: unknown[] = [];
    await store.startWork(async ({ subject }) => void inputs.push(...(await pendingInputs(db, subject, z.unknown()))));
    await until(store.isIdle);
    expect(JSON.stringify(inputs)).toContain("status");
  }

  test("opens in place, whole, with the tables and indexes of a new one", async () => {
    const [old, fresh] = [await stores.open({ kind: "sqlite", file: copy() }), await stores.open("sqlite")];
    const schemaOf = async ({ db }: Store) => (await sql`select sql from sqlite_master order by name`.execute(db)).rows;
    // If this fails, a released migration was edited. Add a new one instead.
    expect(await schemaOf(old)).toEqual(await schemaOf(fresh));
    await expectWhole(old);
  });

  test.each(KINDS)("restores to %s, whole", async (kind) => {
    const location = await stores.location(kind);
    await restore(join(FOLDER, name), location);
    const store = await stores.open(location);
    expect(await RESTORED.get(store.db)).toEqual({ from: expect.any(Number) });
    await RESTORED.clear(store.db);
    await expectWhole(store);
  });
});

test("entries from version 0.1.0 are found by all their actions, name what they are about, and keep their values", async () => {
  const [file, original] = [join(stores.folder(), "kotharo.db"), join(stores.folder(), "original.db")];
  for (const copy of [file, original]) copyFileSync(join(FOLDER, "0.1.0.db"), copy);
  const { db } = await stores.open({ kind: "sqlite", file });
  const found = async (action: string) =>
    (await (await searchLedger(db, { action }))("asc", 99)).map((row) => `${row.event} ${namesOf(row)}`);
  const story = (name: string) =>
    ["requested", "verdict", "approved", "verdict", "done"].map((event) => `${event} ${name}`);
  expect(await found("install-dependency")).toEqual(story("main"));
  expect(await found("rewrite-history")).toEqual(story("topic"));
  expect(await found("pass-risk-gate")).toEqual(["requested main", "verdict main", "refused main"]);
  expect(await found("deploy-production")).toContain("approved production");

  const before = new Database(original).prepare("select * from ledger order by id").all() as Record<string, number>[];
  expect(await db.selectFrom("ledger").selectAll().orderBy("id").execute()).toMatchObject(before);
  expect(await findBaseline(db, before[0]?.repo_id ?? 0)).toEqual({ at: before[0]?.at });
});

test("an audit finds the yes of a merge that version 0.1.0 approved, and of no other", async () => {
  const file = join(stores.folder(), "kotharo.db");
  copyFileSync(join(FOLDER, "0.1.0.db"), file);
  const store = await stores.open({ kind: "sqlite", file });
  const merges = store.db.selectFrom("requests").selectAll().where("gate", "=", "merge").orderBy("thread");
  const found = [];
  for (const { repo_id, thread, sha } of await merges.execute()) {
    const yeses = new Yeses({ store, repo: await findRepo(store.db, repo_id) });
    found.push(await yeses.ofMerge({ number: thread, head: sha, base: "main" }, "main"));
  }
  const unapproved = { verdict: "unapproved" };
  expect(found).toMatchObject([
    { verdict: "approved", approvers: ["admin"], proof: "comment" },
    unapproved,
    unapproved,
  ]);
});
