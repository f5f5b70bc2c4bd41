import type { Page } from "playwright-core";
import { expect } from "vitest";
import type { World } from "../scenarios/harness/world.ts";
import { PASSKEY_RULE } from "../web/client.ts";
import { expectAccessible } from "./accessible.ts";

/**
 * A morning's answers on a phone, told once for every browser. `page` is signed in as `admin`, who has no passkey yet,
 * on a device that can make one.
 */
export async function answerFromTheInbox(world: World, page: Page): Promise<void> {
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const sees = (text: string) => page.getByText(text).first().waitFor();
  const box = (branch: string) => page.getByRole("checkbox", { name: `merge "${branch}" into` });
  /** Polls now, as a return to the tab does. */
  const poll = () => page.evaluate('document.dispatchEvent(new Event("visibilitychange"))');

  const repo = await world.repo({ name: "shop", files: PASSKEY_RULE });
  const open = (branch: string, options = {}) => repo.agentBot.openPull({ branch, title: `Fix ${branch}`, ...options });
  const [typo, links, moving] = [await open("typo"), await open("links"), await open("moving")];
  const risky = await open("prices", { labels: ["risk:billing"], files: { "db/migrations/1.sql": "drop table x" } });

  await page.goto(world.app);
  await sees("Add a passkey first");
  await page.getByRole("link", { name: "Passkeys" }).click();
  await page.getByLabel("Name").fill("Phone");
  await button("Add a passkey").click();
  await sees("1 passkey");
  await page.getByRole("link", { name: "Inbox" }).click();
  await sees("4 requests");
  await button("Tick all").click();
  await button("Approve 3 with passkey").waitFor();
  await expectAccessible(page);

  // The list follows GitHub by itself. Ticks and focus stay, but for the row whose content has changed.
  await box("links").focus();
  await page.evaluate("window.sameLoad = true");
  await repo.agentBot.pushTo(moving, { "late.txt": "late" });
  await open("newer", { draft: true });
  await sees("5 requests");
  await sees('No longer ticked, because it changed or no longer waits: merge "moving" into "main"');
  const ticks = () => Promise.all(["typo", "links", "moving"].map((branch) => box(branch).isChecked()));
  expect(await ticks()).toEqual([true, true, false]);
  expect(await page.evaluate("document.activeElement.ariaLabel")).toContain('merge "links" into');
  await repo.admin.close(risky);
  await poll();
  await sees("4 requests");
  expect([await ticks(), await page.evaluate("window.sameLoad")]).toEqual([[true, true, false], true]);
  await expectAccessible(page);

  await button("Approve 2 with passkey").click();
  await sees("Your answers");
  await world.settle();
  const conclusions = await Promise.all([typo, links, moving].map(async (pr) => (await repo.check(pr)).conclusion));
  expect(conclusions).toEqual(["success", "success", "action_required"]);
  await expectAccessible(page);

  await page.getByRole("link", { name: "Back to the Inbox" }).click();
  await page.getByRole("link", { name: "Merge moving into main" }).click();
  await button("Approve with passkey").click();
  await sees("Your yes counts");
  await expectAccessible(page);

  // After Back, a filter form says what the rows were chosen by.
  for (const [path, field, submit] of [
    ["/repos?q=shop", "[type=search]", "Find"],
    ["/ledger?repo=shop", "[name=repo]", "Filter"],
  ] as const) {
    await page.goto(world.app + path);
    await page.locator(field).fill("absent");
    await button(submit).click();
    await page.getByRole("heading", { name: /^No .* match$/ }).waitFor();
    await page.evaluate("history.back()");
    await sees("acme/shop");
    expect(await page.locator(field).inputValue()).toBe("shop");
    await expectAccessible(page);
  }
}
