import { copyFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { digestOf } from "../../src/core/digest.ts";
import { NO_SHA } from "../../src/core/refs.ts";
import { findBreach } from "../../src/store/breaches.ts";
import { useStores } from "./stores.ts";

const stores = useStores();
const REPO = 1015;
const OLD = "a".repeat(40);

test("the breaches that version 0.1.0 recorded get the ids that they would get today", async () => {
  const cases = [
    ["00000000000a", `**ann** force-pushed branch \`main\` from \`${OLD}\` to \`b\`.`, "refs/heads/main", OLD],
    ["00000000000b", `**ann** deleted tag \`v1\`, which was at \`${OLD}\`.`, "refs/tags/v1", OLD],
    ["00000000000c", "**ann** made branch `release/1` at `b`.", "refs/heads/release/1", NO_SHA],
    ["deploy:7", "**ann** deployed `b` to `production` (deployment 7), and nobody had said yes to that."],
  ] as const;
  const file = join(stores.folder(), "old.db");
  copyFileSync("test/store/fixtures/0.1.0.db", file);
  const old = new Database(file);
  const insert = old.prepare(
    "insert into ledger (key, at, repo_id, event, action, detail) values (?, 5, ?, 'breach', 'merge', ?)",
  );
  for (const [key, text] of cases) insert.run(`breach:${REPO}:${key}`, REPO, text);
  old.close();

  const { db } = await stores.open({ kind: "sqlite", file });
  for (const [key, text, ref, from] of cases) {
    const id = ref ? key : digestOf([REPO, key]).slice(0, 12);
    expect(await findBreach(db, id)).toMatchObject({ state: "open", text, move: ref && { ref, from } });
  }
});
