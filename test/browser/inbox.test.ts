import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { deploy } from "../scenarios/harness/deploys.ts";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { ask, rewrite, SETTINGS } from "../scenarios/ref-stories.ts";
import { until } from "../until.ts";
import { apiOf, inStore } from "../web/agent.ts";
import { linkIn } from "../web/client.ts";
import { expectAccessible } from "./accessible.ts";
import { launch, visit } from "./chromium.ts";
import { answerFromTheInbox } from "./main-story.ts";

const PHONE = { viewport: { width: 390, height: 800 } };
const LONGEST_LOGIN = "w".repeat(39);
const world = useWorld();
let browser: Browser;

beforeAll(async () => {
  browser = await launch();
});
afterAll(() => browser?.close());

test("a person answers from the inbox, which says when it is out of date, suspended or signed out", async () => {
  const { page, sees, complaints } = await visit(browser, `${world.app}/repos`, "admin", PHONE);
  await answerFromTheInbox(world, page);

  // Playwright turns the back/forward cache off, so this sends the event that a return from it would.
  await page.locator("[name=repo]").fill("absent");
  await page.evaluate('dispatchEvent(new PageTransitionEvent("pageshow", { persisted: true }))');
  expect(await page.locator("[name=repo]").inputValue()).toBe("shop");

  await page.goto(world.app);
  await page.context().setOffline(true);
  await sees("This page may be out of date");
  await page.context().setOffline(false);
  await world.step(() => world.control("POST", "installation", { action: "suspend" }));
  await sees("Kotharo is suspended in acme");
  expect(await page.getByText("may be out of date").count()).toBe(0);
  await expectAccessible(page);
  await world.step(() => world.control("POST", "installation", { action: "unsuspend" }));
  await page.context().clearCookies();
  await sees("See what waits for your yes");
  await expectAccessible(page);
  expect(complaints).toEqual([]);
});

test("a sign-in that is cancelled, fails or runs in two tabs still ends at its own page", async () => {
  const repo = await world.repo();
  const url = world.app + linkIn(await repo.card(await repo.agentBot.openPull()));
  const context = await browser.newContext(PHONE);
  const [first, second] = [await context.newPage(), await context.newPage()];
  const pick = (page: typeof first, name: string) => page.getByRole("button", { name, exact: true }).click();
  const again = () => first.getByRole("link", { name: "Sign in with GitHub" }).click();
  await first.goto(url);
  await pick(first, "Cancel");
  await first.getByText("was cancelled").waitFor();
  await expectAccessible(first);
  await again();
  await world.faults({ rules: [{ method: "GET", path: "^/user$", status: 502 }] });
  await pick(first, "writer");
  await first.getByText("GitHub is not answering").waitFor();
  await world.heal();
  await again();
  await second.goto(`${world.app}/repos`);
  await pick(first, "writer");
  await first.waitForURL(url);
  await pick(second, "writer");
  await second.waitForURL(`${world.app}/repos`);
  await pick(first, "Approve");
  await first.getByText("Your yes counts").waitFor();
  await context.close();
});

test("someone with the longest login restores a breach, rechecks a repo, and can read every page on a small phone", async () => {
  const repo = await world.repo({ name: `a-${"very-".repeat(12)}long-name`, environments: ["production"] });
  const free = await world.repo({ name: "hobby", plan: "free" });
  await world.control("POST", "accounts/maintainer/rename", { login: LONGEST_LOGIN });
  await ask(repo, `force-push topic ${(await rewrite(repo)).next} --no-backup`, repo.maintainer);
  await deploy(world, repo, "production");
  const { sha } = await free.writer.push("topic", { "work.txt": "work" });
  await free.maintainer.push("topic", null);

  const { page, button, sees, complaints } = await visit(browser, `${world.app}/repos`, LONGEST_LOGIN, PHONE);
  await page.goto(world.app);
  await sees("1 open breach");
  const hrefs = (selector: string) =>
    page.evaluate<string[]>(`[...document.querySelectorAll("${selector}")].map(({ href }) => href)`);
  const pairing = (await apiOf(world)("POST", "/pairings", { machine: "ana-laptop" })).data.url;
  for (const url of [...(await hrefs(".tabs a, .row-link")), pairing, `${world.app}/freeze`, `${world.app}/nowhere`]) {
    await page.goto(url);
    await expectAccessible(page);
  }
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto(world.app);
  // The navigation has room for more pages.
  await page.evaluate('document.querySelector(".tabs").append(...[1, 2].map(() => document.links[3].cloneNode(true)))');
  await expectAccessible(page);

  await button("Restore").click();
  await button("Approve").click();
  await until(() => free.tip("topic") === sha);
  await world.settle();
  await page.goto(world.app);
  expect(await page.getByText("open breach").count()).toBe(0);

  await repo.control("plan", { plan: "free" });
  await page.goto(`${world.app}/repos?state=enforced`);
  await page.getByLabel("Find a repo").fill("very");
  await button("Find").click();
  await page.waitForURL(`${world.app}/repos?q=very&state=enforced`);
  await button(`Recheck ${repo.fullName}`).click();
  await page.getByRole("listitem").getByText("Detect-only").waitFor();
  await expectAccessible(page);
  expect(complaints).toEqual([]);
  await page.context().close();
  await world.control("POST", `accounts/${LONGEST_LOGIN}/rename`, { login: "maintainer" });
});

test("each list gives the real reason for what it leaves out", async () => {
  const repo = await world.repo({ files: { [SETTINGS]: '[github]\nagents = ["writer2"]\n' } });
  const [first, last] = [await repo.agentBot.openPull(), await repo.agentBot.openPull()];
  const paths = [linkIn(await repo.card(first)), linkIn(await repo.card(last))];
  for (const [login, path, text] of [
    ["stranger", "/ledger", "You have access to none of Kotharo's repos"],
    ["reader", "/repos", "You can read, but not answer"],
    ["writer2", paths[0], "lists this account as an agent"],
  ]) {
    const { page, button, sees } = await visit(browser, world.app + path, login, PHONE);
    if (login === "reader") await page.goto(world.app);
    await sees(text);
    expect(await button("Approve").count()).toBe(0);
    await expectAccessible(page);
    await page.context().close();
  }

  // A later page, which holds only the newest request.
  const { created_at, id } = await inStore(world, ({ db }) =>
    db
      .selectFrom("requests")
      .selectAll()
      .where("state", "=", "waiting")
      .orderBy("created_at", "desc")
      .orderBy("id", "desc")
      .offset(1)
      .limit(1)
      .executeTakeFirstOrThrow(),
  );
  const { page, button, sees } = await visit(browser, `${world.app}/repos`, "writer", PHONE);
  await page.goto(`${world.app}/?after=${created_at}-${id}`);
  const shown = await page.locator(".row-link").getAttribute("href");
  const [answered, left] = shown === paths[0] ? [first, last] : [last, first];
  await repo.admin.close(answered);
  await page.waitForURL(`${world.app}/`);
  await sees(`${repo.fullName} #${left.number}`);
  expect(await button("Tick all").isVisible()).toBe(true);

  const unheld = await world.repo({ name: "unheld", environments: ["production"], plan: "team" });
  await page.goto(`${world.app}/repos?q=unheld`);
  await page.getByRole("listitem").getByText("Partly enforced").waitFor();
  const [ruleset] = await unheld.rulesets();
  await world.faults({ rules: [{ method: "POST", path: "/rulesets$", status: 502 }] });
  await world.together(async () => {
    await unheld.admin.ok("DELETE", `rulesets/${ruleset.id}`);
    await page.getByRole("listitem").getByText("Misconfigured").waitFor();
    await world.heal();
  });
  await page.context().close();
});
