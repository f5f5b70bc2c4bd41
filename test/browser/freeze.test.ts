import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { expectAccessible } from "./accessible.ts";
import { launch, visit } from "./chromium.ts";

const world = useWorld();
let browser: Browser;

beforeAll(async () => {
  browser = await launch();
});
afterAll(() => browser?.close());

test("an admin freezes with one press, acknowledges a breach and asks for the thaw", async () => {
  const repo = await world.repo({ name: "shop", plan: "free" });
  await world.repo({ name: "payments" });
  await repo.admin.merge(await repo.agentBot.openPull());
  const { page, button, sees, complaints } = await visit(browser, `${world.app}/freeze`, "admin");

  await button("Freeze now").click();
  await sees("until thawed");
  await expectAccessible(page);

  await page.goto(world.app);
  await sees("2 repos are frozen");
  await page.getByRole("link", { name: /moved branch/ }).click();
  await page.getByLabel("Why can it stay?").fill("A typo fix");
  await expectAccessible(page);
  await button("Acknowledge").click();
  await sees("The breach is accepted");

  await page.goto(`${world.app}/freeze`);
  await button("Ask to thaw").click();
  await sees("Whatever has a yes");
  expect(complaints).toEqual([]);
});
