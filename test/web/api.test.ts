import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Ajv2020 } from "ajv/dist/2020.js";
import { beforeAll, describe, expect, test } from "vitest";
import { CALL_LIMITS } from "../../src/web/api/limits.ts";
import { send } from "../scenarios/harness/http.ts";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { POSTGRES_URL } from "../store/postgres.ts";
import { agentKey, apiOf } from "./agent.ts";
import { Client } from "./client.ts";

const MAY_COMMIT = { ".claude/kotharo.toml": '[autonomy]\nallow = ["commit"]\n' };
const MIGRATE = { ask: { kind: "local", action: "run-migration", detail: "rails db:migrate" } };

/** A repo with a pull request, for whose merge a new key of `login` has asked. */
async function waiting(world, login = "writer") {
  const repo = await world.repo({ files: MAY_COMMIT });
  const pr = await repo.agentBot.openPull();
  const key = await agentKey(world, login);
  const api = apiOf(world, key);
  const { data } = await api("POST", `/repos/${repo.fullName}/requests`, { ask: { kind: "merge", pull: pr.number } });
  expect(data.state).toBe("waiting");
  await world.settle();
  const approve = () => repo.admin.comment(pr, `/kotharo approve ${pr.head}`);
  return {
    repo,
    pr,
    key,
    api,
    approve,
    id: data.id,
    wait: (seconds = 50) => api("GET", `/requests/${data.id}?wait=${seconds}`),
  };
}

describe("the API", () => {
  const world = useWorld();
  beforeAll(() => world.repo());

  test("serves the OpenAPI file that docs/ holds (UPDATE_SCHEMA=1 writes it)", async () => {
    const { data } = await apiOf(world)("GET", "/openapi.json");
    if (process.env.UPDATE_SCHEMA) writeFileSync("docs/openapi.json", `${JSON.stringify(data, null, 2)}\n`);
    expect(JSON.parse(readFileSync("docs/openapi.json", "utf8"))).toEqual(data);
  });

  test("answers as that file says, and wants a key wherever it says so", async () => {
    const { repo, api } = await waiting(world);
    const spec = (await api("GET", "/openapi.json")).data;
    const ajv = new Ajv2020({ strict: false, validateFormats: false });
    const { id } = (await api("POST", `/repos/${repo.fullName}/requests`, MIGRATE)).data;
    const bodies = { AskBody: MIGRATE, HandoffBody: { action: "commit", detail: "" } };
    const keyed = Object.entries(spec.paths)
      .flatMap(([path, methods]) => Object.entries(methods).map(([method, one]) => ({ path, method, ...one })))
      .filter(({ security, operationId }) => !security && operationId !== "revokeKey");
    expect(keyed.length).toBeGreaterThan(7);
    for (const { path, method, requestBody, responses } of keyed) {
      const nameOf = (part) => part?.content?.["application/json"].schema.$ref.split("/").pop();
      const call = [
        method,
        path.replace("{owner}/{repo}", repo.fullName).replace("{id}", id),
        bodies[nameOf(requestBody)],
      ];
      expect((await apiOf(world, repo.admin.token)(...call)).status).toBe(401);
      const { status, data } = await api(...call);
      expect([path, String(status)]).toEqual([path, Object.keys(responses)[0]]);
      if (status === 200)
        expect([path, ajv.validate(spec.components.schemas[nameOf(responses[200])], data)]).toEqual([path, true]);
    }
  });

  test("a wait ends with the yes, and costs no GitHub call until then, even when it is renewed", async () => {
    const { wait, approve } = await waiting(world);
    world.clearCalls();
    for (const seconds of [0.05, 0.05]) expect((await wait(seconds)).data.state).toBe("waiting");
    expect(world.calls()).toEqual([]);
    const waits = [wait(), wait()];
    await approve();
    expect((await Promise.all(waits)).map(({ data }) => data.state)).toEqual(["approved", "approved"]);
  });

  test("a wait ends with a denial's reason", async () => {
    const { repo, pr, wait } = await waiting(world);
    const waited = wait();
    await repo.admin.comment(pr, "/kotharo deny not on a Friday");
    expect((await waited).data).toMatchObject({ state: "denied", reason: expect.stringContaining("not on a Friday") });
  });

  test("a key that is revoked during a wait is not told of the yes", async () => {
    const { api, wait, approve } = await waiting(world);
    const waited = wait();
    await sleep(100);
    await api("DELETE", "/key");
    await approve();
    expect((await waited).status).toBe(401);
  });

  test("access that is lost during a wait gives no yes, even if no webhook tells of it", async () => {
    const { repo, wait, approve } = await waiting(world);
    const waited = wait();
    await world.withWebhooks("drop", () => repo.admin.ok("PUT", "collaborators/writer", { permission: "pull" }));
    await approve();
    expect((await waited).status).toBe(404);
  });

  test("lost access ends the next poll, and looks like a repo that does not exist", async () => {
    const { repo, api, wait } = await waiting(world);
    await repo.admin.ok("PUT", "collaborators/writer", { permission: "pull" });
    const missing = await api("GET", "/repos/acme/none/policy");
    for (const refused of [await wait(), await api("GET", `/repos/${repo.fullName}/policy`)]) {
      expect([refused.status, refused.data]).toEqual([404, missing.data]);
    }
  });

  test("a key follows its account through a rename, and not its old login", async () => {
    const repo = await world.repo();
    await world.control("POST", "accounts", { login: "ana" });
    await repo.admin.ok("PUT", "collaborators/ana", { permission: "push" });
    const [api, policy] = [apiOf(world, await agentKey(world, "ana")), `/repos/${repo.fullName}/policy`];
    await world.control("POST", "accounts/ana/rename", { login: "ana-b" });
    await world.control("POST", "accounts", { login: "ana" });
    await repo.admin.ok("PUT", "collaborators/ana", { permission: "push" });
    await repo.admin.ok("DELETE", "collaborators/ana-b");
    expect((await api("GET", policy)).status).toBe(404);
    await repo.admin.ok("PUT", "collaborators/ana-b", { permission: "push" });
    expect((await api("GET", policy)).status).toBe(200);
    expect((await api("GET", "/key")).data.login).toBe("ana-b");
  });

  test("a key cannot answer or open a page, and a session does not open the API", async () => {
    const { repo, pr, key, id } = await waiting(world, "admin");
    const bearer = { authorization: `Bearer ${key}` };
    const agent = new Client(world.app);
    agent.cookies.set("kotharo-session", key);
    expect((await agent.post(`/requests/${id}`, { says: "yes" }, bearer)).status).toBe(401);
    expect((await agent.send("/passkeys", { headers: bearer })).status).toBe(302);
    expect((await (await new Client(world.app).signIn("admin")).send("/api/v1/key")).status).toBe(401);
    expect((await repo.check(pr)).conclusion).toBe("action_required");
  });

  test("a handoff line reaches the branch, the ledger and the card, only for what may run unasked", async () => {
    const repo = await world.repo({ files: MAY_COMMIT });
    const api = apiOf(world, await agentKey(world, "writer"));
    const log = async (body) =>
      (await api("POST", `/repos/${repo.fullName}/handoff`, { detail: "@acme/all\n/kotharo approve", ...body })).status;
    expect(await log({ action: "commit", branch: "pay-142-refunds" })).toBe(202);
    expect(await log({ action: "commit", branch: "tidy" })).toBe(202);
    for (const body of [{ action: "merge" }, { action: "deploy-dev" }, { action: "commit", ticket: "../x" }])
      expect(await log(body)).toBe(422);
    await world.settle();
    expect(repo.file("docs/work/PAY-142/handoff.md", "kotharo/handoff")).toContain(
      "commit ran unasked: `by writer, @acme/all /kotharo approve`",
    );
    expect((await repo.ledger()).filter(({ event }) => event === "unasked")).toMatchObject(
      Array(2).fill({ actor: "writer", action: "commit" }),
    );
    expect(await repo.card(await repo.agentBot.openPull({ branch: "tidy" }))).toContain("commit ran unasked");
  });

  test("input past a limit is refused with the cause", async () => {
    const { repo, api, key, wait } = await waiting(world);
    const path = `/repos/${repo.fullName}/requests`;
    const notJson = await fetch(`${world.app}/api/v1${path}`, {
      method: "POST",
      body: "{",
      headers: { authorization: `Bearer ${key}` },
    });
    expect(notJson.status).toBe(400);
    expect((await api("POST", path, { ask: { kind: "merge", pull: -1 } })).data.message).toContain("ask.pull");
    expect((await api("POST", path, { ask: { kind: "merge", pull: 999 } })).status).toBe(422);
    expect((await api("POST", path, { ...MIGRATE, why: "x".repeat(70_000) })).status).toBe(413);
    expect([(await wait(51)).status, (await api("GET", "/requests/%00")).status]).toEqual([400, 404]);

    const waits = Array.from({ length: CALL_LIMITS.waitsByKey + 1 }, () => wait());
    const first = await Promise.race(waits);
    expect([first.status, first.headers.get("retry-after")]).toEqual([429, "5"]);
    await repo.admin.close(1);
    expect((await Promise.all(waits)).filter(({ data }) => data.state === "closed")).toHaveLength(
      CALL_LIMITS.waitsByKey,
    );
  });

  test("an outage of GitHub gives an error, and no yes", async () => {
    const { approve, wait } = await waiting(world);
    await approve();
    await world.faults({ errorRate: 1 });
    expect((await wait()).status).toBe(503);
  });

  test("a server that is told to stop answers its waits, and the next one takes them up", async () => {
    await world.spawnApp();
    const { wait, approve } = await waiting(world);
    const waited = wait();
    await wait(0.2);
    await world.stopApp("SIGTERM");
    expect((await waited).data.state).toBe("waiting");
    await world.startApp();
    const renewed = wait();
    await approve();
    expect((await renewed).data.state).toBe("approved");
  });
});

(POSTGRES_URL ? describe : describe.skip)("the API on two replicas", () => {
  const world = useWorld({ replicas: 2 });

  test("each replica's wait ends with the yes, whichever stored it", async () => {
    const { key, id, approve } = await waiting(world);
    const waits = world.fleet.replicas.map(({ url }) =>
      send("GET", `${url}/api/v1/requests/${id}?wait=50`, undefined, key),
    );
    await approve();
    expect((await Promise.all(waits)).map(({ data }) => data.state)).toEqual(["approved", "approved"]);
  });
});
