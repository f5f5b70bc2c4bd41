import { expect, test } from "vitest";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { until } from "../until.ts";
import { Client } from "./client.ts";

const world = useWorld();
const signedIn = (login: string) => new Client(world.app).signIn(login);

test("Recheck finds a move to the free plan, for writers only, and keeps the filter", async () => {
  const repo = await world.repo({ name: "shop" });
  await world.repo({ name: "unheld", environments: ["production"], plan: "team" });
  const [writer, reader, stranger] = [await signedIn("writer"), await signedIn("reader"), await signedIn("stranger")];
  expect((await reader.send("/repos?state=partly-enforced")).text).toMatch(/unheld.*Partly enforced.*not hold deploy/);
  const before = await writer.send("/repos?state=enforced");
  expect(before.text).toMatch(/acme\/shop.*Enforced Checked just now\. Recheck/);
  expect(before.html).toMatch(/data-filter.*?name="state" value="enforced".*?Find</);

  await repo.control("plan", { plan: "free" });
  const path = `/repos/${repo.id}/recheck`;
  expect((await reader.send("/repos")).text).not.toContain("Recheck");
  expect([(await reader.post(path)).status, (await stranger.post(path)).status]).toEqual([403, 404]);
  expect((await writer.post("/repos/999999/recheck")).status).toBe(404);
  await world.step(() => writer.post(path, { state: "enforced" }));
  expect((await writer.send(`/repos?state=enforced&rechecked=${repo.id}`)).text).toMatch(/acme\/shop.*Detect-only/);
  expect((await writer.send("/repos?page=2&q=shop")).location).toBe("/repos?q=shop");
});

test.each([
  ["its repair fails", { method: "POST", path: "/rulesets$" }, /Misconfigured The app could not install.*502/],
  ["GitHub will not list the rulesets", { method: "GET", path: "/rulesets$" }, /Unconfirmed .*has not finished yet/],
])("a repo whose ruleset was deleted is not called enforced while %s", async (_, rule, shown) => {
  const repo = await world.repo();
  const admin = await signedIn("admin");
  const page = async () => (await admin.send(`/repos?q=${repo.name}`)).text;
  const [{ id }] = await repo.rulesets();
  await world.faults({ rules: [{ ...rule, status: 502 }] });
  await world.together(async () => {
    await repo.admin.ok("DELETE", `rulesets/${id}`);
    await until(async () => shown.test(await page()));
    expect(await page()).not.toContain("Enforced");
    await world.heal();
  });
  expect(await page()).toMatch(/Enforced Checked just now\. Recheck/);
});
