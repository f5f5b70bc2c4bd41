import { expect, test } from "vitest";
import { cardsOf, deploy, standingIssue } from "../scenarios/harness/deploys.ts";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { Client, linkIn, PASSKEY_RULE } from "./client.ts";

const BATCH = "/requests/batch";
const world = useWorld();

test("one tap approves the ticked requests of several repos, and none if one is dangerous or has changed", async () => {
  const [shop, docs] = [await world.repo({ files: PASSKEY_RULE }), await world.repo({ files: PASSKEY_RULE })];
  const admin = await new Client(world.app).signIn("admin");
  const key = await admin.enrol("Phone");
  const open = async (repo: typeof shop, options = {}) => {
    const pr = await repo.agentBot.openPull(options);
    const path = linkIn(await repo.card(pr));
    const tick = `${path.split("/").at(-1)}:${(await admin.send(path)).token}`;
    return { pr, tick, conclusion: () => world.settle().then(async () => (await repo.check(pr)).conclusion) };
  };
  const [first, second, moved] = [await open(shop), await open(docs), await open(shop)];
  const risky = await open(shop, { labels: ["risk:billing"] });
  const signedBefore = await admin.signed(BATCH, key, { request: [first.tick, moved.tick] });
  await shop.agentBot.pushTo(moved.pr, { "late.txt": "late" });
  await world.settle();

  const refusal = async (request: string[]) => (await admin.challenge(BATCH, { request })).message;
  expect(await refusal([])).toContain("Tick the requests");
  expect(await refusal(Array.from({ length: 51 }, (_, id) => `${id}:x`))).toContain("up to 50");
  expect(await refusal([first.tick, risky.tick])).toMatch(`Nothing was approved, because of ${shop.fullName}#`);
  expect(await refusal([first.tick, moved.tick])).toContain("it has changed since the list showed it");
  expect((await admin.post(BATCH, signedBefore)).status).toBe(409);
  expect((await admin.post(BATCH, { request: [risky.tick] })).status).toBe(409);
  const both = { request: [first.tick, second.tick] };
  const forOne = await admin.signed(BATCH, key, { request: [first.tick] });
  expect((await admin.post(BATCH, { ...forOne, ...both })).status).toBe(403);
  expect((await admin.post(BATCH, both)).text.match(/Your yes does not count/g)).toHaveLength(2);
  expect(await first.conclusion()).toBe("action_required");

  const { text } = await admin.post(BATCH, await admin.signed(BATCH, key, both));
  expect(text.match(/Your yes counts/g)).toHaveLength(2);
  expect([await first.conclusion(), await second.conclusion()]).toEqual(["success", "success"]);
});

test("a deploy that a later one overtakes is not approved from the list, even if no webhook told of it", async () => {
  const repo = await world.repo({ environments: ["staging"] });
  const admin = await new Client(world.app).signIn("admin");
  const jobs = [];
  for (const name of ["first", "second", "third"]) {
    await repo.seed("main", { [name]: name });
    jobs.push(await deploy(world, repo, "staging"));
  }
  const ticks = [];
  for (const { id } of await cardsOf(repo, await standingIssue(repo, "staging")))
    ticks.push(`${id}:${(await admin.send(`/requests/${id}`)).token}`);

  await world.withWebhooks("drop", () => admin.post(BATCH, { request: [ticks[1]] }));
  expect((await admin.post(BATCH, { request: [ticks[0]] })).text).toContain("a danger that the Inbox did not show");
  expect(await jobs[0].state()).toBe("waiting");

  await repo.seed("main", { fourth: "fourth" });
  await deploy(world, repo, "staging");
  const { id } = (await cardsOf(repo, await standingIssue(repo, "staging")))[3];
  const form = { once: "1", request: [`${id}:${(await admin.send(`/requests/${id}`)).token}`] };
  for (const _ of ["a tap", "a double tap"]) expect((await admin.post(BATCH, form)).text).toContain("Your yes counts");
  expect((await admin.post(BATCH, { ...form, once: "2" })).text).toContain("it no longer waits for a yes");
  await world.settle();
  expect((await admin.send("/")).text.match(/Rollback/g)).toHaveLength(2);
});
