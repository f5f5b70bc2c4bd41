import nock from "nock";
import { expect, test } from "vitest";
import { listEnvironments, stopAdminBypass } from "../../src/github/environment-rules.ts";
import { listHookDeliveries, redeliver } from "../../src/github/hook-deliveries.ts";
import { listRulesets } from "../../src/github/rulesets.ts";
import { tokenApi } from "../../src/github/token.ts";
import { useNock } from "./use-nock.ts";

const HOST = "http://127.0.0.1:1";
const api = tokenApi({ GH_TOKEN: "token", GITHUB_API_URL: HOST });
const repo = { owner: "acme", name: "shop" };
const get = (path: string) => nock(HOST).get(path).query(true);

useNock();

test("a plan without rulesets is an answer, and any other 403 is an error", async () => {
  get("/repos/acme/shop/rulesets").reply(403, { message: "Upgrade to GitHub Pro or make this repository public." });
  expect(await listRulesets(api, repo)).toBeUndefined();
  get("/repos/acme/shop/rulesets").reply(403, { message: "Forbidden" });
  await expect(listRulesets(api, repo)).rejects.toMatchObject({ status: 403 });
});

test("an outage is never read as an environment without rules", async () => {
  get("/repos/acme/shop/environments").reply(200, { total_count: 1, environments: [{ name: "eu/live" }] });
  get("/repos/acme/shop/environments/eu%2Flive/deployment_protection_rules").reply(502);
  await expect(listEnvironments(api, repo)).rejects.toMatchObject({ status: 502 });
});

test("turning admin bypass off keeps an environment's reviewers, timer and branches", async () => {
  const deployment_branch_policy = { protected_branches: true, custom_branch_policies: false };
  const reviewers = [{ type: "Team", reviewer: { id: 4 } }];
  const protection_rules = [
    { type: "wait_timer", wait_timer: 30 },
    { type: "required_reviewers", prevent_self_review: true, reviewers },
  ];
  get("/repos/acme/shop/environments/live").reply(200, { name: "live", deployment_branch_policy, protection_rules });
  const kept = { deployment_branch_policy, wait_timer: 30, prevent_self_review: true };
  const body = { ...kept, can_admins_bypass: false, reviewers: [{ type: "Team", id: 4 }] };
  const put = nock(HOST).put("/repos/acme/shop/environments/live", body).reply(200, {});
  await stopAdminBypass(api, repo, "live");
  expect(put.isDone()).toBe(true);
});

test("deliveries are read page by page back to a time, and an id past 2^53 is redelivered exactly", async () => {
  const entry = (id: string, day: number) =>
    `{"id":${id},"guid":"g${day}","status_code":502,"delivered_at":"2030-01-0${day}T00:00:00Z"}`;
  const more = { "content-type": "application/json", link: `<${HOST}/app/hook/deliveries?cursor=next>; rel="next"` };
  get("/app/hook/deliveries").reply(200, `[${entry("9007199254740993", 5)}]`, more);
  get("/app/hook/deliveries").reply(200, `[${entry("2", 4)},${entry("1", 1)}]`, more);
  const deliveries = await listHookDeliveries(api, Date.parse("2030-01-03"));
  expect(deliveries.map(({ guid }) => guid)).toEqual(["g5", "g4"]);

  nock(HOST).post("/app/hook/deliveries/9007199254740993/attempts").reply(202, {});
  nock(HOST).post("/app/hook/deliveries/2/attempts").reply(422, { message: "Too old" });
  expect(await Promise.all(deliveries.map((delivery) => redeliver(api, delivery)))).toEqual([true, false]);
});
