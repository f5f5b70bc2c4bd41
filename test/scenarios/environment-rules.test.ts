import { expect, test } from "vitest";
import type { TestRepo } from "./harness/repo.ts";
import { useWorld } from "./harness/use-world.ts";
import { repairs, rowOf, writes } from "./protections.ts";

const world = useWorld();
const rulesOf = async ({ admin }: TestRepo, name: string) =>
  (await admin.ok("GET", `environments/${name}/deployment_protection_rules`)).custom_deployment_protection_rules;
const adminsBypass = async ({ admin }: TestRepo, name: string) =>
  (await admin.ok("GET", `environments/${name}`)).can_admins_bypass;

test("every environment but an exempt one gets the rule, without admin bypass", async () => {
  const repo = await world.repo({ environments: ["production", "Copilot"] });
  expect(await rulesOf(repo, "production")).toMatchObject([{ app: { id: world.hub.app.id } }]);
  expect(await adminsBypass(repo, "production")).toBe(false);
  expect(await rulesOf(repo, "Copilot")).toEqual([]);
  expect(await adminsBypass(repo, "Copilot")).toBe(true);
});

test("a sweep puts back a removed rule and the ban on bypass, and protects a new environment", async () => {
  const repo = await world.repo({ environments: ["production"] });
  const [{ id }] = await rulesOf(repo, "production");
  await repo.admin.ok("DELETE", `environments/production/deployment_protection_rules/${id}`);
  await repo.admin.ok("PUT", "environments/production", { can_admins_bypass: true });
  await repo.admin.ok("PUT", "environments/staging", {});
  await world.restart();

  expect(await rulesOf(repo, "production")).toHaveLength(1);
  expect(await adminsBypass(repo, "production")).toBe(false);
  expect(await rulesOf(repo, "staging")).toHaveLength(1);
  expect(await repairs(repo)).toHaveLength(2);

  world.clearCalls();
  await world.restart();
  expect(writes(world)).toEqual([]);
});

test("a plan without custom rules is reported, and an upgrade is found", async () => {
  const repo = await world.repo({ environments: ["production"], plan: "team" });
  expect(await adminsBypass(repo, "production")).toBe(true);
  expect(await rowOf(repo)).toMatchObject({
    enforcement: "partly-enforced",
    enforcement_reason: expect.stringContaining("kotharo gate deploy"),
  });

  await repo.control("plan", { plan: "enterprise" });
  await world.restart();
  expect(await rulesOf(repo, "production")).toHaveLength(1);
});

test("an observed repo loses the rule", async () => {
  const repo = await world.repo({ environments: ["production"] });
  await world.restart({ KOTHARO_OBSERVE: repo.name });
  expect(await rulesOf(repo, "production")).toEqual([]);
});
