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

test("an owner west of UTC finds an agent's request by the names shown, also once the repo is gone", async () => {
  const repo = await world.repo({ name: "shop" });
  await repo.agentBot.openPull();
  await repo.admin.ok("PATCH", "/repos/acme/shop", { name: "store" });
  const { page, button, sees, complaints } = await visit(browser, `${world.app}/ledger`, "admin", {
    timezoneId: "Pacific/Honolulu",
  });
  const rows = page.locator(".entry");
  const go = (step: Promise<unknown>) => Promise.all([page.waitForEvent("load"), step]);

  const today = /where it is now (\S+)/.exec(await page.locator("main").innerText())?.[1] ?? "";
  await page.getByLabel("Since (UTC)").fill(today);
  await page.getByLabel("Repo", { exact: true }).fill("acme/shop");
  await page.getByLabel("Person", { exact: true }).fill("claude");
  await page.getByText("Events, and what they mean").click();
  for (const event of ["requested", "denied"]) await page.locator(`[value=${event}]`).check();
  await expectAccessible(page);
  await go(button("Filter").click());
  expect(await rows.allInnerTexts()).toEqual([expect.stringMatching(/Asked to merge.*acme\/shop.*claude\[bot\]/s)]);

  await page.getByLabel("Person", { exact: true }).fill("nobody");
  await go(button("Filter").click());
  await sees("No entries match");
  await page.goBack();
  expect([await page.getByLabel("Person", { exact: true }).inputValue(), await rows.count()]).toEqual(["claude", 1]);

  const filtered = page.url();
  await go(page.getByRole("link", { name: "Verify a branch" }).click());
  await expectAccessible(page);
  await button("Verify").click();
  await sees("acme/shop is now called acme/store.");
  await button("Verify").click();
  await sees("1 change to main: 1 before-install.");
  await expectAccessible(page);

  await repo.control("uninstall");
  await page.goto(filtered);
  await go(page.getByRole("link", { name: "Last 24 hours" }).click());
  expect(await rows.count()).toBe(1);
  await go(page.getByRole("link", { name: /^policy / }).click());
  await sees("autonomy.level");
  await expectAccessible(page);
  expect(complaints).toEqual([]);
});
