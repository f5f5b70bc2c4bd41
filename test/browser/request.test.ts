import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { ask, rewrite } from "../scenarios/ref-stories.ts";
import { linkIn, PASSKEY_RULE } from "../web/client.ts";
import { expectAccessible } from "./accessible.ts";
import { launch, type Person, visit } from "./chromium.ts";

const APPROVE = "Approve with passkey";
const LONGEST_LOGIN = "w".repeat(39);
const world = useWorld();
let browser: Browser;
let phone: Person;

beforeAll(async () => {
  browser = await launch();
  await world.control("POST", "accounts", { login: LONGEST_LOGIN });
  await makeRepo();
  phone = await visit(browser, `${world.app}/passkeys`, LONGEST_LOGIN, { viewport: { width: 375, height: 740 } });
  await phone.enrol("Phone");
});
afterEach(() => expect(phone.complaints).toEqual([]));
afterAll(() => browser?.close());

async function makeRepo(options = {}) {
  const repo = await world.repo(options);
  await repo.admin.ok("PUT", `collaborators/${LONGEST_LOGIN}`, { permission: "maintain" });
  return repo;
}

const text = () => phone.page.locator("main").innerText();

/** Taps again while the first tap's form is on its way. */
async function doubleTap(name: string): Promise<void> {
  const loaded = phone.page.waitForEvent("load");
  await phone.button(name).evaluate((button: HTMLElement) => {
    button.click();
    setInterval(() => button.click(), 10);
  });
  await loaded;
}

test("a merge is read, approved, taken back and denied on a phone, with double taps, Back and an outage", async () => {
  const repo = await makeRepo({ files: PASSKEY_RULE });
  const files = { "src/checkout/a-rather-long-folder-name/discount-calculator.ts": "1\n2\n3\n", "README.md": "Cart\n" };
  const pr = await repo.agentBot.openPull({ files, title: "Add discounts", body: "Adds codes.\n\n- [x] Tested" });
  await repo.agentBot.ok("POST", "check-runs", { name: "unit tests", head_sha: pr.head, conclusion: "failure" });
  const { page } = phone;
  await page.goto(world.app + linkIn(await repo.card(pr)));
  await phone.sees("discount-calculator.ts");
  await expectAccessible(page);

  await doubleTap(APPROVE);
  await phone.sees("Your yes counts.");
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Download receipt").click()]);
  expect(download.suggestedFilename()).toMatch(/^receipt-.*\.json$/);
  await doubleTap("Take back my yes");
  await phone.sees("That answer no longer counts.");
  await phone.button(APPROVE).click();
  await phone.sees("Your yes counts.");
  await page.goBack();
  await phone.button("Take back my yes").waitFor();
  expect(await text()).not.toMatch(/was not taken|That answer|Your yes/);

  await world.faults({ rules: [{ method: "POST", path: "check-runs$", status: 502 }] });
  await doubleTap("Deny");
  await phone.sees("GitHub has not taken it yet");
  expect((await repo.check(pr)).conclusion).toBe("success");
  await expectAccessible(page);
  await world.heal();
  await phone.sees("Your denial counts.");
  const answers = (await repo.ledger())
    .map(({ event }) => event)
    .filter((event) => /approved|denied|refused/.test(event));
  expect(answers).toEqual(["approved", "approved", "denied"]);
});

test("an open page keeps what was typed, never swaps in new content, and can still take back a yes", async () => {
  const repo = await makeRepo({ files: { ".claude/kotharo.toml": "[[github.approval]]\ncount = 3\n" } });
  const pr = await repo.agentBot.openPull();
  const { page } = phone;
  await page.goto(world.app + linkIn(await repo.card(pr)));
  await phone.button("Approve").click();
  await phone.sees("Your yes counts.");
  await page.getByLabel("Reason").fill("half a thought");
  await repo.admin.comment(pr, `/kotharo approve ${pr.head}`);
  await phone.sees("admin said yes");
  expect(await page.getByLabel("Reason").inputValue()).toBe("half a thought");

  await repo.agentBot.pushTo(pr, { "late.txt": "late" });
  await page.getByRole("link", { name: "Show it as it is now" }).waitFor();
  expect(await text()).not.toContain("late.txt");
  await phone.button("Take back my yes").click();
  await phone.sees("That answer no longer counts.");
  await phone.sees("late.txt");
});

test("a force-push shows its outcome without a reload, and Undo puts the branch back", async () => {
  const repo = await makeRepo();
  const { old, next } = await rewrite(repo);
  const { page } = phone;
  await page.goto(`${world.app}/requests/${(await ask(repo, `force-push topic ${next}`)).id}`);
  await world.faults({ rules: [{ path: "graphql", body: "updateRefs", status: 502 }] });
  expect(await page.getByLabel("And let this branch be rewritten").isChecked()).toBe(false);
  await expectAccessible(page);
  await phone.button("Approve").click();
  await phone.sees("Waiting for GitHub");
  await page.evaluate("window.isSamePage = true");
  await world.heal();
  await phone.button("Undo").waitFor();
  expect([await page.evaluate("window.isSamePage"), repo.tip("topic")]).toEqual([true, next]);
  expect(await text()).toContain("Force-pushed");
  expect(await text()).not.toMatch(/Deny|Take back|\/kotharo/);
  await expectAccessible(page);

  await doubleTap("Undo");
  await phone.sees("Restore branch topic");
  expect(repo.tip("topic")).toBe(next);
  await phone.button("Approve").click();
  await phone.sees("Restored");
  expect(repo.tip("topic")).toBe(old);
});

test("an open page says when its session has ended, and goes when access does", async () => {
  const repo = await makeRepo();
  const url = world.app + linkIn(await repo.card(await repo.agentBot.openPull()));
  const { page, button, sees, complaints } = await visit(browser, url, "writer2");
  await page.context().clearCookies();
  await page.getByRole("link", { name: "Sign in again" }).waitFor();
  await expectAccessible(page);
  await page.getByRole("link", { name: "Sign in again" }).click();
  await button("writer2").click();
  await page.waitForURL(url);
  await repo.admin.ok("DELETE", "collaborators/writer2");
  await repo.admin.comment({ number: 1 }, "/kotharo deny");
  await sees("Not found");
  expect(complaints).toEqual([]);
});

test("a second passkey gets a name of its own, and a cancelled Remove leaves its row intact", async () => {
  const { page } = phone;
  await page.goto(`${world.app}/passkeys`);
  await page.route("**/passkeys/challenge", async (route) => {
    if (new URLSearchParams(route.request().postData() ?? "").get("assertion")) await phone.newDevice();
    await route.continue();
  });
  await phone.enrol("Phone");
  const name = page.getByText("Phone 2", { exact: true });
  const before = await name.boundingBox();
  await phone.setVerified(false);
  await phone.button("Remove Phone 2").click();
  await phone.sees("Nothing was sent");
  expect(await name.boundingBox()).toMatchObject({ width: before?.width, height: before?.height });
  await expectAccessible(page);
});
