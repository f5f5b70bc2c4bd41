import { sql } from "kysely";
import { expect, test } from "vitest";
import { withStore } from "../../src/service/storage.ts";
import { KEPT_MS, prune } from "../../src/store/prune.ts";
import { until } from "../until.ts";
import { useWorld } from "./harness/use-world.ts";
import { ask } from "./ref-stories.ts";

const world = useWorld();
const execute = (query) => withStore(({ db }) => query.execute(db), world.appEnv);

test.each([
  ["an answer", "answers", "data", sql`request_id in (select id from requests where state = 'approved')`],
  ["a request's facts", "requests", "facts", sql`state = 'approved'`],
  ["a decision", "requests", "decision", sql`state = 'approved'`],
  ["a checkpoint", "checkpoints", "value", sql`name = 'thread' and owner_id = (select max(id) from repos)`],
])(
  "%s of the wrong shape fails the job, which holds the merge until it is repaired",
  async (_, table, column, where) => {
    const repo = await world.repo();
    const pull = await repo.writer.openPull();
    await repo.admin.comment(pull, "/kotharo approve");
    const { rows } = await execute(sql`select ${sql.id(column)} as value from ${sql.id(table)} where ${where}`);
    const store = (value) => execute(sql`update ${sql.id(table)} set ${sql.id(column)} = ${value} where ${where}`);
    const logged = world.log().length;

    await store('{"renamed":true}');
    await world.together(async () => {
      await repo.admin.comment(pull, "/kotharo deny");
      await until(async () => (await repo.check(pull)).conclusion !== "success").finally(() => store(rows[0].value));
    });
    expect(world.log().slice(logged)).toContain("is not what this version of Kotharo expects");
    expect((await repo.check(pull)).output.title).toBe("Denied by admin");
  },
);

test("a thread that wakes after it was pruned runs none of its old commands again", async () => {
  const repo = await world.repo();
  const { sha } = await repo.writer.push("topic", { "a.txt": "work\n" }, { from: repo.tip("main") });
  const { thread, approve } = await ask(repo, "delete branch topic");
  await approve(repo.admin);
  await repo.writer.comment(thread, "/kotharo help");
  await repo.seed("topic", sha);
  const before = await repo.appComments(thread);

  const later = KEPT_MS + 3600_000;
  world.advance(later / 1000);
  await withStore((store) => prune(store, Date.now() + later), world.appEnv);
  const left = sql`select name from checkpoints where scope = 'thread' and owner_id = ${repo.id} union select key from inputs`;
  expect((await execute(left)).rows).toEqual([]);

  await repo.writer.comment(thread, "/kotharo status");
  await repo.writer.comment(thread, "Thanks");
  expect(await repo.appComments(thread)).toMatchObject([...before, { body: expect.stringContaining("Nothing waits") }]);
  expect(repo.tip("topic")).toBe(sha);
});
