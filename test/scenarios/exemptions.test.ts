import { expect, test } from "vitest";
import { useWorld } from "./harness/use-world.ts";
import { ALL_RULESETS, namesOf, rowOf, rulesetNamed, writes } from "./protections.ts";

const env = {
  KOTHARO_OBSERVE: "",
  KOTHARO_EXEMPT: "dependabot, @acme/platform",
  KOTHARO_EXEMPT_REFS: "v1,wip/**,main",
};
const world = useWorld({ env });

test("an exempt team may rewrite and delete short-lived branches, and nothing else", async () => {
  const repo = await world.repo();
  const { maintainer, writer } = repo;
  const { sha } = await writer.push("topic", { "a.txt": "a" });
  await writer.push("refs/tags/v2", sha);
  const root = maintainer.commit({ "b.txt": "b" }, { parents: [] });

  expect((await writer.push("topic", root, { force: true })).ok).toBe(false);
  expect((await maintainer.push("topic", root, { force: true })).ok).toBe(true);
  expect((await maintainer.push("topic", null)).ok).toBe(true);
  expect((await maintainer.push("main", root, { force: true })).ok).toBe(false);
  expect((await maintainer.push("refs/tags/v2", null)).ok).toBe(false);
});

test("exempt refs move freely, unless they are long-lived", async () => {
  const { writer } = await world.repo();
  const { sha } = await writer.push("wip/a/b", { "a.txt": "a" });
  await writer.push("refs/tags/v1", sha);
  const root = writer.commit({ "b.txt": "b" }, { parents: [] });

  expect((await writer.push("wip/a/b", root, { force: true })).ok).toBe(true);
  expect((await writer.push("refs/tags/v1", root, { force: true })).ok).toBe(true);
  expect((await writer.push("main", root, { force: true })).ok).toBe(false);
});

test("an exempt actor that GitHub refuses is left out, and not tried again in the next repo", async () => {
  await world.repo().then((repo) => repo.bot("renovate"));
  await world.faults({ rules: [{ path: "/rulesets", body: '"actor_type":"Team"', status: 422 }] });
  await world.restart({ ...env, KOTHARO_EXEMPT: "@acme/platform,renovate" });
  world.clearCalls();
  const repo = await world.repo();

  const { bypass_actors } = await rulesetNamed(repo, "kotharo: branches");
  expect(bypass_actors).toMatchObject([{ actor_type: "Integration" }, { actor_type: "Integration" }]);
  expect(writes(world)).toHaveLength(4);
  expect(await rowOf(repo)).toMatchObject({ enforcement: "enforced" });
});

test("an app that is exempt by its id commits no breach", async () => {
  const repo = await world.repo();
  const bot = await repo.bot("stacker");
  const { id } = await repo.admin.ok("GET", "/apps/stacker");
  await world.restart({ ...env, KOTHARO_EXEMPT: String(id) });
  await bot.push("topic", { "a.txt": "a" });
  expect((await bot.push("topic", null)).ok).toBe(true);
  expect((await repo.ledger()).filter(({ action }) => action === "delete-ref")).toMatchObject([{ event: "exempt" }]);
});

test("observing a repo removes its protections, and enforcing it again holds what is open", async () => {
  const [watched, other] = [await world.repo({ name: "watched-a" }), await world.repo({ name: "watched-b" })];
  await world.restart({ ...env, KOTHARO_OBSERVE: "watched-*,!watched-b" });
  expect(await namesOf(watched)).toEqual([]);
  expect(await namesOf(other)).toEqual(ALL_RULESETS);
  expect(await rowOf(watched)).toMatchObject({ enforcement: "observed" });
  expect((await watched.writer.push("main", { "a.txt": "a" })).ok).toBe(true);
  const pr = await watched.writer.openPull();

  await world.restart(env);
  expect(await namesOf(watched)).toEqual(ALL_RULESETS);
  expect((await watched.check(pr)).conclusion).toBe("action_required");
});
