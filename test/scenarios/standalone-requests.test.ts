import { expect, test } from "vitest";
import { NO_SHA } from "../../src/core/refs.ts";
import { subjectOfRequest } from "../../src/engine/inputs.ts";
import { FEW_REQUESTS } from "../../src/engine/requests/open-request.ts";
import { enqueue } from "../../src/engine/subjects.ts";
import { DEPLOY_LIMIT } from "../../src/gates/deploys/ask.ts";
import { refRequests } from "../../src/gates/refs/facts.ts";
import { withStore } from "../../src/service/storage.ts";
import { findRepo } from "../../src/store/repos.ts";
import { inStore } from "../web/agent.ts";
import { Client } from "../web/client.ts";
import { deploy, deployWithYes, entries, lastCard, standingIssue } from "./harness/deploys.ts";
import { useWorld } from "./harness/use-world.ts";

const world = useWorld();

test("a request without a thread is shown and answered on its page, and posts nothing", async () => {
  const repo = await world.repo();
  const { sha } = await repo.writer.push("topic", { "a.txt": "work\n" }, { from: repo.tip("main") });
  const requester = { id: repo.writer.id, login: "writer", bot: false };
  const facts = {
    kind: "delete",
    changes: [{ swap: { ref: "refs/heads/topic", from: sha, to: NO_SHA } }],
    requester,
    backup: true,
  };
  await world.fleet.stop("SIGKILL");
  const { id } = await withStore(async (store) => {
    const request = await refRequests.add(store.db, { repoId: repo.id, key: "k", sha, facts, createdAt: Date.now() });
    await enqueue(store, [subjectOfRequest(await findRepo(store.db, repo.id), request)]);
    return request;
  }, world.appEnv);
  await world.startApp();

  const browser = await new Client(world.app).signIn("admin");
  for (const path of ["/", `/requests/${id}`]) expect((await browser.send(path)).text).toMatch(/delete.*topic/i);
  expect(repo.tip("topic")).toBe(sha);
  await world.step(() => browser.answer(`/requests/${id}`, { says: "yes" }));

  expect(repo.tip("topic")).toBeUndefined();
  expect(await entries(repo, "done")).toHaveLength(1);
  expect(await entries(repo, "breach")).toEqual([]);
  expect(await repo.issues()).toEqual([]);
  expect(world.calls().filter(({ path }) => /\/comments/.test(path))).toEqual([]);
});

test("an event makes no more calls when more deployments wait", async () => {
  const repo = await world.repo({ environments: ["staging"] });
  const addWaiting = async (count: number) => {
    for (let n = 0; n < count; n++) await deploy(world, repo, "staging");
  };
  async function callsByEvent() {
    const issue = await standingIssue(repo, "staging");
    const { id } = await lastCard(repo, issue);
    const events = {
      "a deployment": () => deploy(world, repo, "staging"),
      "a pull request": () => repo.writer.openPull(),
      "a plain comment": () => repo.writer.comment(issue, "Soon"),
      status: () => repo.writer.comment(issue, "/kotharo status"),
      "a denial without write access": () => repo.reader.comment(issue, "/kotharo deny"),
      "a yes by id": () => repo.admin.comment(issue, `/kotharo approve ${id}`),
    };
    const calls: Record<string, number> = {};
    for (const [name, happen] of Object.entries(events)) {
      world.clearCalls();
      await happen();
      calls[name] = world.calls().length;
    }
    return calls;
  }

  // The first success changes what each later deployment is compared with, and so what it costs to read.
  await deployWithYes(world, repo, "staging");
  await addWaiting(FEW_REQUESTS + 1);
  const before = await callsByEvent();
  await addWaiting(10);
  const after = await callsByEvent();
  // Each of the few requests that an event reads costs one more call once its card is not among the latest comments.
  expect(Object.entries(after).filter(([name, calls]) => calls > before[name] + FEW_REQUESTS)).toEqual([]);
  expect(await entries(repo, "done")).toHaveLength(3);
});

test("past a person's limit of waiting deploys theirs is rejected, and another person's still waits", async () => {
  const repo = await world.repo({ environments: ["staging"] });
  await deploy(world, repo, "staging");
  await inStore(world, async ({ db }) => {
    const first = await db.selectFrom("requests").selectAll().where("repo_id", "=", repo.id).executeTakeFirstOrThrow();
    const copies = Array.from({ length: DEPLOY_LIMIT.person - 2 }, (_, n) => `copy-${n}`);
    await db
      .insertInto("requests")
      .values(copies.map((id) => ({ ...first, id, key: id, thread: 9999 })))
      .execute();
  });

  const stateOf = async (fields?: object) => (await deploy(world, repo, "staging", fields)).state();
  expect([await stateOf(), await stateOf(), await stateOf({ by: "writer2" })]).toEqual([
    "waiting",
    "rejected",
    "waiting",
  ]);
  expect(await entries(repo, "refused")).toMatchObject([
    { detail: expect.stringContaining("one person can have 100") },
  ]);
});
