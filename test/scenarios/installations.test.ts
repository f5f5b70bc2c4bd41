import { expect, test } from "vitest";
import { useWorld } from "./harness/use-world.ts";
import { ALL_RULESETS, approvedPull, MERGE, namesOf, rowOf, rulesetNamed } from "./protections.ts";

const world = useWorld();
const installation = (action: string, owner?: string) =>
  world.step(() => world.control("POST", "installation", { action, owner }));

test("a change to the team profile reaches every repo and every open request", async () => {
  await world.profile("");
  const [shop, blog] = [await world.repo(), await world.repo()];
  const approved = await approvedPull(shop);
  const waiting = await blog.agentBot.openPull();

  await world.profile('[autonomy]\nlevel = "guided"\n[[github.approval]]\ncount = 2\n');
  expect((await shop.check(approved)).conclusion).toBe("action_required");
  expect(await blog.card(waiting)).toContain("guided");
  expect(await rowOf(blog)).toMatchObject({ level: "guided", level_origin: "team" });
  await world.profile("");
});

test("leaving a team takes back a pass at once", async () => {
  const repo = await world.repo({
    files: { ".claude/kotharo.toml": '[[github.approval]]\nfrom = ["@acme/platform"]' },
  });
  const pr = await approvedPull(repo, repo.maintainer);
  await repo.admin.ok("DELETE", "/orgs/acme/teams/platform/memberships/maintainer");
  expect((await repo.check(pr)).conclusion).toBe("action_required");
});

test("a transferred repo is followed into its new owner's installation", async () => {
  await world.control("POST", "accounts", { login: "globex", type: "Organization" });
  await installation("all-repos", "globex");
  const repo = await world.repo();
  await repo.control("transfer", { owner: "globex" });
  expect(await rowOf(repo)).toMatchObject({ owner: "globex", active: 1 });

  await repo.admin.ok("DELETE", `rulesets/${(await rulesetNamed(repo, MERGE)).id}`);
  expect(await namesOf(repo)).toEqual(ALL_RULESETS);
});

test("what happened while the app was suspended is caught up with", async () => {
  const repo = await world.repo();
  await installation("suspend");
  await repo.admin.ok("DELETE", `rulesets/${(await rulesetNamed(repo, MERGE)).id}`);
  const pr = await repo.writer.openPull();
  await world.restart();
  expect(await namesOf(repo)).not.toContain(MERGE);

  await installation("unsuspend");
  expect(await namesOf(repo)).toEqual(ALL_RULESETS);
  expect((await repo.check(pr)).conclusion).toBe("action_required");
});

test("after an uninstall no repo is active, and a new installation takes them over", async () => {
  const repo = await world.repo();
  await installation("delete");
  expect(await rowOf(repo)).toMatchObject({ active: 0 });

  await installation("all-repos");
  expect((await repo.check(await repo.writer.openPull())).conclusion).toBe("action_required");
  expect(await namesOf(repo)).toEqual(ALL_RULESETS);
});

test("an empty repo gets its merge ruleset with its first push", async () => {
  const { admin } = await world.repo();
  await admin.ok("POST", "/orgs/acme/repos", { name: "empty", private: true });
  const names = async () => (await admin.list("/repos/acme/empty/rulesets")).map(({ name }) => name);
  expect(await names()).toHaveLength(3);
  await admin.ok("PUT", "/repos/acme/empty/contents/a.txt", { message: "Start", content: btoa("a") });
  expect(await names()).toContain(MERGE);
});
