import type { Browser } from "playwright-core";
import { afterAll, beforeAll, test } from "vitest";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { launchFirefox } from "./firefox.ts";
import { answerFromTheInbox } from "./main-story.ts";

const world = useWorld();
let browser: Browser;

beforeAll(async () => {
  browser = await launchFirefox(world.hub.dir);
});
afterAll(() => browser?.close());

test("in Firefox, a person answers from the inbox", async () => {
  const context = await browser.newContext({ viewport: { width: 390, height: 800 } });
  // BiDi has no virtual authenticator, so Playwright's script stands in for `navigator.credentials`.
  await context.credentials.install();
  const page = await context.newPage();
  await page.goto(`${world.app}/login`);
  await page.getByRole("button", { name: "admin", exact: true }).click();
  await page.waitForURL(`${world.app}/`);
  await answerFromTheInbox(world, page);
});
