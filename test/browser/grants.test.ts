import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { mayRewrite } from "../scenarios/grant-stories.ts";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { PASSKEY_RULE } from "../web/client.ts";
import { expectAccessible } from "./accessible.ts";
import { launch, visit } from "./chromium.ts";

const world = useWorld({ env: { KOTHARO_OBSERVE: "shop", KOTHARO_EXEMPT_REFS: "wip/**" } });
let browser: Browser;

beforeAll(async () => {
  browser = await launch();
});
afterAll(() => browser?.close());

test("on a phone, an admin accepts the proposals, then makes, renews and ends a grant, each with one tap", async () => {
  const repo = await world.repo({ name: "shop", files: PASSKEY_RULE });
  const bot = await repo.bot("updater");
  for (const branch of ["updater/a", "updater/b"]) await mayRewrite(repo, bot, branch);
  await repo.writer.push("main", { "fix.txt": "A fix" });
  const viewport = { width: 360, height: 740 };
  const { page, button, sees, enrol, complaints } = await visit(browser, `${world.app}/passkeys`, "admin", {
    viewport,
  });
  await enrol("Phone");

  await page.getByRole("link", { name: "Grants" }).click();
  await page.getByRole("link", { name: /^See what it would have held/ }).click();
  await sees("1 proposed grant would cover 2");
  await expectAccessible(page);
  await button("Accept the ticked grants").click();
  await sees("You made 1 grant");

  await page.getByText("New grant").click();
  await page.getByLabel("Branches, tags").fill("main");
  await button("Grant").click();
  await sees("is the default branch");
  await expectAccessible(page);
  await page.getByLabel("Branches, tags").fill("feature/**");
  await Promise.all([page.waitForEvent("load"), button("Grant").click()]);
  await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: /^Renew/ }).click()]);
  await sees("You made 1 grant");
  await page.getByRole("button", { name: /^End/ }).first().click();
  await sees("because admin ended it");
  await expectAccessible(page);
  expect(complaints).toEqual([]);
});
