import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { linkIn, PASSKEY_RULE } from "../web/client.ts";
import { launch, type Person, visit } from "./chromium.ts";

const APPROVE = "Approve with passkey";
const world = useWorld();
let browser: Browser;
let admin: Person;

beforeAll(async () => {
  browser = await launch();
  await world.repo();
  admin = await visit(browser, `${world.app}/passkeys`, "admin");
  await admin.enrol("Phone");
});
afterEach(() => expect(admin.complaints).toEqual([]));
afterAll(() => browser?.close());

async function waiting(options = {}) {
  const repo = await world.repo({ files: PASSKEY_RULE });
  const pr = await repo.agentBot.openPull(options);
  const url = world.app + linkIn(await repo.card(pr));
  await admin.page.goto(url);
  const conclusion = async () => {
    await world.settle();
    return (await repo.check(pr)).conclusion;
  };
  return { repo, pr, url, conclusion };
}

test("a newcomer follows the card's link, enrols, comes back and approves", async () => {
  const { url, conclusion } = await waiting();
  const writer = await visit(browser, url, "writer");
  await writer.page.getByRole("link", { name: "Add a passkey" }).click();
  await writer.enrol("Laptop");
  expect(writer.page.url()).toBe(url);
  await writer.button(APPROVE).click();
  await writer.sees("Your yes counts.");
  expect(await conclusion()).toBe("success");
});

test("a yes can be given by keyboard alone, with a risk gate's tick", async () => {
  const { conclusion } = await waiting({ labels: ["risk:billing"] });
  const { page } = admin;
  for (let tabs = 0; tabs < 20 && (await page.locator("[name=item]:focus").count()) === 0; tabs++)
    await page.keyboard.press("Tab");
  for (const key of ["Space", "Tab", "Enter"]) await page.keyboard.press(key);
  await admin.sees("Your yes counts.");
  expect(await conclusion()).toBe("success");
});

test("Back and reload tick no box", async () => {
  await waiting({ labels: ["risk:billing", "risk:privacy"] });
  const { page } = admin;
  const boxes = () => Promise.all(["[name=item]", "[name=item]:checked"].map((which) => page.locator(which).count()));
  await page.getByLabel("risk:billing").check();
  await admin.button(APPROVE).click();
  await admin.sees("Your yes counts.");
  await page.goBack();
  expect(await boxes()).toEqual([1, 0]);
  await page.getByLabel("risk:privacy").check();
  await page.reload();
  expect(await boxes()).toEqual([1, 0]);

  // Playwright turns the back/forward cache off, so this sends the event that a return from it would.
  await page.getByLabel("risk:privacy").check();
  const restore = 'dispatchEvent(new PageTransitionEvent("pageshow", { persisted: true }))';
  await Promise.all([page.waitForEvent("load"), page.evaluate(restore)]);
  expect(await boxes()).toEqual([1, 0]);
});

test("a replayed assertion is refused", async () => {
  const { url, conclusion } = await waiting();
  const sent = admin.page.waitForRequest((request) => request.url() === url && request.method() === "POST");
  await admin.button(APPROVE).click();
  const data = (await sent).postData() ?? "";
  await admin.button("Take back my yes").click();
  await admin.sees("revoked it");

  const replay = await admin.page.request.post(url, { data });
  expect([replay.status(), await replay.text()]).toEqual([403, expect.stringContaining("was used already")]);
  expect(await conclusion()).toBe("action_required");
});

test("another person's key gives no yes", async () => {
  const { url, conclusion } = await waiting();
  const other = await visit(browser, `${world.app}/passkeys`, "writer2");
  await other.enrol("Own");
  await other.newDevice();
  for (const key of await admin.keys()) await other.holdKey(key);
  await other.page.goto(url);
  await other.button(APPROVE).click();
  await other.sees("this device has none of your passkeys");

  // Without the list of allowed keys the browser signs with the one it has, so the server must notice.
  await other.page.route("**/challenge", async (route) => {
    const { get } = await (await route.fetch()).json();
    await route.fulfill({ json: { get: { ...get, allowCredentials: [] } } });
  });
  await other.button(APPROVE).click();
  await other.sees("That passkey is not one of yours");
  expect(await conclusion()).toBe("action_required");
});

test("a failed fingerprint sends nothing, and the next try works", async () => {
  const { conclusion } = await waiting();
  await admin.setVerified(false);
  await admin.button(APPROVE).click();
  await admin.sees("Nothing was sent");
  expect(await conclusion()).toBe("action_required");
  await admin.setVerified(true);
  await admin.button(APPROVE).click();
  await admin.sees("Your yes counts.");
});

test("a lost connection says so, and a card's link leads back from the thread", async () => {
  const { repo, pr, url } = await waiting();
  const { page } = admin;
  await page.route("**/challenge", (route) => route.abort(), { times: 1 });
  await admin.button(APPROVE).click();
  await admin.sees("Kotharo could not be reached");
  await page.getByRole("link", { name: `${repo.fullName} #${pr.number}` }).click();
  await page.getByRole("link", { name: "Approve with your passkey" }).click();
  await page.waitForURL(url);
  await admin.button(APPROVE).click();
  await admin.sees("Your yes counts.");
});

test("a stale page gives no yes, and then shows the new content", async () => {
  const { repo, pr, conclusion } = await waiting();
  await repo.agentBot.pushTo(pr, { "late.txt": "late" });
  await admin.button(APPROVE).click();
  await admin.sees("The request changed after you opened it");
  await admin.sees(pr.head.slice(0, 12));
  expect(await conclusion()).toBe("action_required");
  await admin.button(APPROVE).click();
  await admin.sees("Your yes counts.");
  expect(await conclusion()).toBe("success");
});

test("a second key needs the first, and can then remove it", async () => {
  const url = `${world.app}/passkeys`;
  const owner = await visit(browser, url, "maintainer");
  await owner.enrol("First");

  const elsewhere = await visit(browser, url, "maintainer");
  await elsewhere.button("Add a passkey").click();
  await elsewhere.sees("this device has none of your passkeys");
  expect(await elsewhere.keys()).toEqual([]);

  // The first key signs, and the new one is made on another device.
  await owner.page.route("**/passkeys/challenge", async (route) => {
    if (new URLSearchParams(route.request().postData() ?? "").get("assertion")) await owner.newDevice();
    await route.continue();
  });
  await owner.enrol("Second");
  await owner.sees("2 passkeys");
  await owner.button("Remove First").click();
  await owner.sees("1 passkey");
  expect(await owner.page.getByRole("listitem").allInnerTexts()).toEqual([expect.stringContaining("Second")]);
});

test("markup in a title, a branch name and a reason stays text on every page, and fits a phone", async () => {
  const title = `<script>alert(1)</script> [x](https://other.example) \`a\` ${"long".repeat(30)}`;
  const branch = "<img/src=x/onerror=alert(1)>`</code>";
  const { url } = await waiting({ title, branch });
  const phone = await visit(browser, url, "writer", { viewport: { width: 360, height: 740 } });
  await phone.sees(title);
  const check = async () => {
    expect(await phone.page.locator("main").innerText()).toContain(branch);
    expect(await phone.page.locator('main :is(img, script, a[href*="other.example"])').count()).toBe(0);
    expect(await phone.page.evaluate("document.documentElement.scrollWidth")).toBe(360);
  };
  await phone.page.goto(world.app);
  await check();
  await phone.page.goto(url);
  await phone.page.getByLabel("Reason").fill(title);
  await phone.button("Deny").click();
  await phone.sees("Your denial counts.");
  await check();
  await phone.page.goto(`${world.app}/ledger`);
  await check();
  expect(phone.complaints).toEqual([]);
});
