import { agentKey, apiOf } from "../web/agent.ts";
import { Client } from "../web/client.ts";
import { grant, mayRewrite, replyTo } from "./grant-stories.ts";
import { useWorld } from "./harness/use-world.ts";
import { ALL_RULESETS, namesOf } from "./protections.ts";
import { ask, breachReports, events, SETTINGS } from "./ref-stories.ts";

const world = useWorld();

test("a force-push offers a grant that ends with the pull request, by comment and on the page", async () => {
  const repo = await world.repo();
  const { writer, writer2 } = repo;
  const [pull, other, shared] = [await writer.openPull(), await writer.openPull(), await writer2.openPull()];
  const askToRewrite = (one) =>
    ask(repo, `force-push ${one.branch} ${writer.commit({ "new.txt": one.branch })}`, writer, one);

  const request = await askToRewrite(pull);
  expect(await request.card()).toContain("And let this branch be rewritten until it merges");
  await writer.comment(pull, `/kotharo approve ${request.id} grant`);
  expect(await request.card()).toMatch(/Force-pushed.*is in force until/s);
  expect(await mayRewrite(repo, writer, pull.branch)).toBe(true);

  const browser = await new Client(world.app).signIn("writer");
  const path = `/requests/${(await askToRewrite(other)).id}`;
  const page = await browser.send(path);
  expect(page.html).toMatch(/type="checkbox" name="item" value="grant"/);
  await world.step(() => browser.answer(path, { says: "yes", covers: "next", item: "grant" }));
  expect((await browser.send(path)).text).toMatch(/^(?!.*\/kotharo ).*The grant \w+ is in force/);
  expect(await mayRewrite(repo, writer, other.branch)).toBe(true);

  // Someone else has pushed there, so the grant takes a maintainer, and the force-push does not.
  const third = await askToRewrite(shared);
  expect((await browser.send(`/requests/${third.id}`)).html).not.toContain('value="grant"');
  await writer.comment(shared, `/kotharo approve ${third.id} grant`);
  expect(await third.card()).toMatch(/Force-pushed.*No grant was made, since that needs a maintainer/s);

  await writer.close(pull);
  expect((await events(repo, "grant")).at(-1).detail).toContain(`#${pull.number} was closed`);
  expect(await mayRewrite(repo, writer, pull.branch)).toBe(false);

  // As `gh pr merge --delete-branch` does, faster than GitHub can be closed again.
  await writer.comment(other, `/kotharo approve ${repo.tip(other.branch)}`);
  await world.withWebhooks("hold", async () => {
    await writer.ok("PUT", `pulls/${other.number}/merge`);
    await writer.ok("DELETE", `git/refs/heads/${other.branch}`);
  });
  expect(await breachReports(repo)).toEqual([]);
});

test("a private app is named by its typed App ID, and its merge of a pull request is no granted push", async () => {
  const repo = await world.repo();
  const bot = await repo.bot("inhouse");
  const app = Object.assign(
    world.hub.apps.find(({ slug }) => slug === "inhouse"),
    { private: true },
  );
  const request = await ask(repo, `grant push main to inhouse:${app.id}`);
  expect(await request.card()).toContain(`Check that ${app.id} is the App ID`);
  await request.approve(repo.admin);
  expect((await bot.push("main", { "CHANGELOG.md": "1" })).ok).toBe(true);
  expect(await events(repo, "granted")).toHaveLength(1);

  const pull = await repo.writer.openPull();
  await world.together(async () => {
    await bot.ok("PUT", `pulls/${pull.number}/merge`, { merge_method: "squash" });
    // The activity log lags.
    repo.state.activity = repo.state.activity.filter(({ after }) => after !== repo.tip("main"));
  });
  expect(await events(repo, "granted")).toHaveLength(1);
  expect(await breachReports(repo)).toHaveLength(1);
});

test("an admin's grant makes release branches short-lived, until a settings file lists them", async () => {
  const repo = await world.repo();
  await repo.writer.push("release/2.1.0", repo.tip("main"));
  const request = await ask(repo, "grant rewrite release/**");
  await request.approve(repo.maintainer);
  expect((await repo.writer.push("release/2.1.0", { VERSION: "2.1.0" })).ok).toBe(false);
  await request.approve(repo.admin);
  expect((await repo.writer.push("release/2.1.0", { VERSION: "2.1.0" })).ok).toBe(true);
  expect(await breachReports(repo)).toEqual([]);
  const { data } = await apiOf(world, await agentKey(world, "writer"))("GET", `/repos/${repo.fullName}/policy`);
  expect(data.shortLived).toEqual(["release/**"]);

  await repo.land({ [SETTINGS]: '[github]\nlong_lived = ["release/**"]\n' });
  expect((await repo.writer.push("release/2.1.0", { VERSION: "2.1.1" })).ok).toBe(false);
  expect(await mayRewrite(repo, repo.writer, "release/2.1.0")).toBe(false);
});

test("making release branches short-lived must meet the rules for merging into them", async () => {
  const repo = await world.repo({ files: { [SETTINGS]: '[[github.approval]]\nfor = ["merge"]\nproof = "passkey"\n' } });
  const request = await ask(repo, "grant rewrite release/**");
  await request.approve(repo.admin);
  expect(await request.card()).toContain("Approve with your passkey");
  expect(await events(repo, "grant")).toEqual([]);
});

test("a grant that cannot be made gets a reply that says why, and changes nothing", async () => {
  const repo = await world.repo();
  await repo.bot("hidden");
  Object.assign(
    world.hub.apps.find(({ slug }) => slug === "hidden"),
    { private: true },
  );
  const cases = {
    "rewrite x/* to nobody-we-know": "GitHub has no such app",
    "rewrite x/* to acme/ghosts": "has no team",
    "push main to hidden": "`to hidden:<App ID>`",
    "push main to writer": "only to one app",
    "merge main to claude": "is a coding agent",
    "rewrite x/* in shop-*": "is asked in `acme/.github`",
    "rewrite x/* for soon": "no length of time",
  };
  const issue = await repo.writer.openIssue({ title: "Grants" });
  await repo.writer.comment(
    issue,
    Object.keys(cases)
      .map((text) => `/kotharo grant ${text}`)
      .join("\n"),
  );
  expect((await repo.appComments(issue)).map(({ body }) => body)).toEqual(
    Object.values(cases).map((why) => expect.stringContaining(why)),
  );
  expect(await namesOf(repo)).toEqual(ALL_RULESETS);
});

test("a grant from the profile repo covers later repos, within each repo's own settings", async () => {
  const profile = await world.profile("");
  await grant(profile, "rewrite feat/** in fleet-*");
  const repo = await world.repo({ name: "fleet-a" });
  const strict = await world.repo({
    name: "fleet-b",
    files: { [SETTINGS]: '[[github.approval]]\nfor = ["delete-ref"]\nproof = "passkey"\n' },
  });
  expect(await mayRewrite(repo, repo.writer, "feat/a")).toBe(true);
  expect(await mayRewrite(profile, profile.writer, "feat/a")).toBe(false);
  expect(await mayRewrite(strict, strict.writer, "feat/a")).toBe(false);
  expect(await replyTo(strict, "grants")).toContain("its yes does not meet the approval rule");
  expect(await (await ask(strict, "grant rewrite feat/**")).card()).toContain("Approve with your passkey");

  await repo.land({ "CLAUDE.md": '```toml kotharo\n[github.grants]\nforbid = ["rewrite"]\n```\n' });
  expect(await mayRewrite(repo, repo.writer, "feat/a")).toBe(false);
});
