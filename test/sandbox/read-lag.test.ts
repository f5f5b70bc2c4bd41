import { expect, test } from "vitest";
import { send } from "../scenarios/harness/http.ts";
import { useWorld } from "../scenarios/harness/use-world.ts";

const world = useWorld({ replicas: 0 });
const HOUR_MS = 3_600_000;

/** A repo, and the app under test as an actor in it. */
async function setUp() {
  const repo = await world.repo();
  const { app, installations } = world.hub;
  const installation = installations.find((one) => one.app === app);
  const token = world.hub.issueToken({ account: app.bot, app, installation });
  const ask = async (fields: string) => {
    const query = `{ repository(owner: "acme", name: "${repo.name}") { ${fields} } }`;
    return (await send("POST", `${world.api}/graphql`, { query }, token)).data;
  };
  return { repo, ask, app: repo.as(token) };
}

test("a new issue is hidden from the app alone, and takes no comment from it, until the lag is over", async () => {
  const { repo, app, ask } = await setUp();
  await world.faults({ readLagMs: HOUR_MS });
  const { number } = await repo.writer.openIssue({ title: "Talk" });

  expect((await repo.writer.api("GET", `issues/${number}`)).status).toBe(200);
  expect((await app.api("GET", `issues/${number}`)).status).toBe(404);
  expect(await app.list("issues")).toEqual([]);
  expect((await ask(`issue(number: ${number}) { id }`)).errors).toMatchObject([{ type: "NOT_FOUND" }]);
  expect((await app.api("POST", `issues/${number}/comments`, { body: "a" })).status).toBe(422);
  world.advance(3600);
  expect((await app.api("POST", `issues/${number}/comments`, { body: "a" })).status).toBe(201);
  expect(await app.list(`issues/${number}/comments`)).toEqual([]);
});

test("a push, a comment and a review show once the lag is switched off", async () => {
  const { repo, ask } = await setUp();
  const pull = await repo.agentBot.openPull();
  const fields = `pullRequest(number: ${pull.number}) { headRefOid comments { totalCount } reviews { totalCount } }`;
  const read = async () => (await ask(fields)).data.repository.pullRequest;
  const before = await read();
  await world.faults({ readLagMs: HOUR_MS });
  await repo.agentBot.pushTo(pull, { "more.txt": "more" });
  await repo.writer.comment(pull, "Hello");
  await repo.writer.api("POST", `pulls/${pull.number}/reviews`, { event: "APPROVE" });

  expect(await read()).toEqual(before);
  await world.heal();
  expect(await read()).toMatchObject({ comments: { totalCount: 1 }, reviews: { totalCount: 1 } });
  expect((await read()).headRefOid).not.toBe(before.headRefOid);
});

test("a merge can be missing from its commit's pull requests for longer", async () => {
  const { repo, app } = await setUp();
  const pull = await repo.agentBot.openPull();
  await world.faults({ mergeLinkLagMs: HOUR_MS });
  const { sha } = (await repo.writer.merge(pull)).data;

  expect(await app.list(`commits/${sha}/pulls`)).toEqual([]);
  world.advance(3600);
  expect(await app.list(`commits/${sha}/pulls`)).toMatchObject([{ number: pull.number }]);
});
