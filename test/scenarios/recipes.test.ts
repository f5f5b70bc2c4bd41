import { grant, mayRewrite } from "./grant-stories.ts";
import { deploy } from "./harness/deploys.ts";
import { useWorld } from "./harness/use-world.ts";
import { recipe } from "./recipe-page.ts";
import { breachReports, events } from "./ref-stories.ts";

const world = useWorld();

/** Types a recipe's commands as the page prints them, and has an admin approve each. */
async function follow(repo, heading: string, appId = "") {
  for (const line of recipe(heading)) await grant(repo, line.replace("/kotharo grant ", "").replace("<App ID>", appId));
}

/** A git command that must work. */
async function git(actor, ...args: string[]) {
  expect(await actor.git(...args)).toMatchObject({ ok: true });
}

async function push(actor, ref: string, what, options = {}): Promise<string> {
  const result = await actor.push(ref, what, options);
  expect(result).toMatchObject({ ok: true });
  return result.sha;
}

const approve = (repo, pull) => repo.admin.comment(pull, `/kotharo approve ${repo.tip(pull.branch)}`);
const merge = (actor, pull) => actor.ok("PUT", `pulls/${pull.number}/merge`, { merge_method: "squash" });
const passes = async (repo, pull) => (await repo.check(repo.tip(pull.branch))).conclusion === "success";
const manifest = (version: string) => JSON.stringify({ version });

/** Nothing was asked about but merges and grants, and nothing was reported. */
async function expectQuiet(repo) {
  const asked = (await events(repo, "requested")).filter(
    ({ action, detail }) => action !== "merge" && !detail.includes("covering `grant`"),
  );
  expect(asked.map(({ detail }) => detail)).toEqual([]);
  expect((await repo.issues()).map(({ title }) => title).filter((title) => title.startsWith("Kotharo"))).toEqual([]);
}

test("semantic-release tags with GITHUB_TOKEN, and commits its assets as an app", async () => {
  const repo = await world.repo({ files: { "package.json": manifest("1.0.0") } });
  const [actions, bot] = [await repo.bot("github-actions"), await repo.bot("acme-release")];
  const app = world.hub.apps.find(({ slug }) => slug === "acme-release");
  Object.assign(app, { private: true });
  const publish = async (actor, tag: string) => {
    await git(actor, "push", "--dry-run", "--no-verify", "origin", "origin/main:refs/heads/main");
    await git(actor, "tag", tag, "origin/main");
    await git(actor, "notes", "--ref", `semantic-release-${tag}`, "add", "-f", "-m", '{"channels":[null]}', tag);
    await git(actor, "push", "--tags", "origin");
    await git(actor, "push", "origin", `refs/notes/semantic-release-${tag}`);
    await actor.ok("POST", "releases", { tag_name: tag });
  };
  await publish(actions, "v1.0.0");

  await follow(repo, "semantic-release", String(app?.id));
  const assets = { "CHANGELOG.md": "1.1.0", "package.json": manifest("1.1.0"), "package-lock.json": manifest("1.1.0") };
  expect((await actions.push("main", assets)).ok).toBe(false);
  await push(bot, "main", assets, { message: "chore(release): 1.1.0 [skip ci]" });
  await publish(bot, "v1.1.0");
  await expectQuiet(repo);

  expect((await bot.push("refs/tags/v1.0.0", null)).ok).toBe(false);
  await bot.push("main", { "src/index.js": "more" });
  expect(await breachReports(repo)).toHaveLength(1);
});

test("release-please refreshes its pull request, which takes one yes, and reuses the branch", async () => {
  const repo = await world.repo();
  const actions = await repo.bot("github-actions");
  await follow(repo, "release-please");
  const branch = "release-please--branches--main--components--shop";
  const notes = (version: string) => ({ "CHANGELOG.md": version, ".release-please-manifest.json": manifest(version) });
  const refresh = (version: string) =>
    actions.ok("PATCH", `git/refs/heads/${branch}`, { sha: actions.commit(notes(version)), force: true });
  await actions.ok("POST", "git/refs", { ref: `refs/heads/${branch}`, sha: repo.tip("main") });
  await refresh("1.0.1");
  const pull = await actions.openPull({ branch, labels: ["autorelease: pending"] });
  await repo.land({ "feature.txt": "new" });
  await refresh("1.1.0");
  expect((await actions.merge(pull)).status).toBe(405);
  await approve(repo, pull);
  const { sha } = await merge(repo.writer, pull);
  await actions.ok("POST", "releases", { tag_name: "shop-v1.1.0", target_commitish: sha });
  await refresh("1.1.1");
  await expectQuiet(repo);

  expect(await mayRewrite(repo, actions, "topic")).toBe(false);
  // GitHub cannot open a branch to Actions alone.
  expect(await mayRewrite(repo, repo.writer, branch)).toBe(true);
  expect(await breachReports(repo)).toHaveLength(1);
});

test("changesets refreshes its pull request with git and with the API, and tags each package", async () => {
  const repo = await world.repo({ files: { ".changeset/brave-owls.md": "minor" } });
  const actions = await repo.bot("github-actions");
  await follow(repo, "changesets");
  const branch = "changeset-release/main";
  const temporary = `heads/changesets-ghcommit-temp/${branch}`;
  const versions = (version: string) => ({ ".changeset/brave-owls.md": null, "ui/package.json": manifest(version) });
  const pull = await actions.openPull({ branch, files: versions("1.1.0") });
  await push(actions, branch, versions("1.2.0"), { from: "main", force: true });

  const sha = actions.commit(versions("2.0.0"));
  await actions.ok("POST", "git/refs", { ref: `refs/${temporary}`, sha: repo.tip("main") });
  await actions.ok("PATCH", `git/refs/${temporary}`, { sha });
  await actions.ok("PATCH", `git/refs/heads/${branch}`, { sha, force: true });
  await actions.ok("DELETE", `git/refs/${temporary}`);

  expect((await actions.merge(pull)).status).toBe(405);
  await approve(repo, pull);
  await push(actions, "refs/tags/@acme/ui@2.0.0", (await merge(repo.writer, pull)).sha);
  await expectQuiet(repo);
  expect((await actions.push("main", versions("2.0.1"))).ok).toBe(false);
});

test("Dependabot and Renovate rebase, pass and merge with no yes", async () => {
  const repo = await world.repo();
  await repo.admin.ok("PATCH", `/repos/${repo.fullName}`, { delete_branch_on_merge: true });
  const [dependabot, renovate] = [await repo.bot("dependabot"), await repo.bot("renovate")];
  await follow(repo, "Dependabot and Renovate");
  const bump = (folder: string) => ({
    [`${folder}package.json`]: '{"dependencies":{"zod":"4.1.0"}}',
    [`${folder}package-lock.json`]: '{"packages":{"node_modules/zod":{"version":"4.1.0"}}}',
  });
  const first = await dependabot.openPull({ branch: "dependabot/npm_and_yarn/zod-4.1.0", files: bump("") });
  const second = await renovate.openPull({ branch: "renovate/zod-4.x", files: bump("web/") });
  // A workflow turns auto-merge on for Dependabot.
  await merge(await repo.bot("github-actions"), first);
  await push(renovate, second.branch, bump("web/"), { from: "main", force: true });
  await merge(renovate, second);
  expect([repo.tip(first.branch), repo.tip(second.branch)]).toEqual([undefined, undefined]);
  await expectQuiet(repo);

  expect((await renovate.push("main", bump("api/"))).ok).toBe(false);
  const wider = await dependabot.openPull({ files: { ...bump("api/"), "api/index.js": "more" } });
  expect((await dependabot.merge(wider)).status).toBe(405);
});

test("GitHub Pages replaces gh-pages and deploys it", async () => {
  const repo = await world.repo({ environments: ["github-pages", "production"] });
  const actions = await repo.bot("github-actions");
  await follow(repo, "GitHub Pages");
  for (const site of ["one", "two"])
    await push(actions, "gh-pages", actions.commit({ "index.html": site }, { parents: [] }), { force: true });
  for (const ref of ["gh-pages", "main"])
    expect(await (await deploy(world, repo, "github-pages", { ref })).state()).toBe("approved");
  await expectQuiet(repo);
  expect(await (await deploy(world, repo, "production")).state()).toBe("waiting");
});

test("previews deploy, also to an environment that is made later, unless a risk gate is open", async () => {
  const repo = await world.repo({ environments: ["preview", "staging"] });
  await follow(repo, "Preview environments");
  const pull = await repo.writer.openPull();
  const stateOf = async (name: string) => (await deploy(world, repo, name, { ref: pull.branch })).state();
  expect(await stateOf("preview")).toBe("approved");
  // The first job makes the environment, and the second meets the app's rule.
  await stateOf(`pr-${pull.number}`);
  expect(await stateOf(`pr-${pull.number}`)).toBe("approved");
  const host = await repo.bot("vercel");
  const { id } = await host.ok("POST", "deployments", {
    ...{ ref: pull.head, environment: "Preview – shop", auto_merge: false, required_contexts: [] },
  });
  await host.ok("POST", `deployments/${id}/statuses`, { state: "success" });
  await expectQuiet(repo);

  expect(await stateOf("staging")).toBe("waiting");
  await repo.writer.label(pull, "risk:billing");
  expect(await stateOf("preview")).toBe("waiting");
});

test("a floating v1 moves, and its releases stay", async () => {
  const repo = await world.repo();
  const actions = await repo.bot("github-actions");
  await follow(repo, "A floating `v1`");
  for (const version of ["v1.0.0", "v1.1.0"]) {
    await push(actions, `refs/tags/${version}`, await repo.land({ VERSION: version }));
    await git(actions, "tag", "-fa", "v1", "-m", version, "origin/main");
    await git(actions, "push", "--force", "origin", "v1");
  }
  expect(repo.file("VERSION", "v1")).toBe("v1.1.0");
  await expectQuiet(repo);
  expect(await mayRewrite(repo, actions, "refs/tags/v1.0.0")).toBe(false);
  expect((await actions.push("refs/tags/v1", null)).ok).toBe(false);
});

test("a version bump on release/2.1.0 is no breach, and its merge into main takes a yes", async () => {
  const repo = await world.repo();
  await follow(repo, "Release branches");
  await push(repo.writer, "release/2.1.0", { "package.json": manifest("2.1.0") }, { from: "main" });
  await push(repo.writer2, "release/2.1.0", { "CHANGELOG.md": "2.1.0" });
  const pull = await repo.writer.openPull({ branch: "release/2.1.0" });
  expect((await repo.writer.merge(pull)).status).toBe(405);
  await approve(repo, pull);
  await push(repo.writer, "refs/tags/v2.1.0", (await merge(repo.writer, pull)).sha);
  await push(repo.writer, "release/2.1.0", null);
  await expectQuiet(repo);
  expect((await repo.writer.push("main", { "package.json": manifest("2.1.1") })).ok).toBe(false);
});

test("a stack of three takes three yeses, through a partial merge and its restack", async () => {
  const repo = await world.repo();
  const { writer } = repo;
  await follow(repo, "Stacked pull requests");
  const layers = [{ "db.txt": "db\n" }, { "api.txt": "api\n" }, { "ui.txt": "ui\n" }];
  const low = await writer.openPull({ branch: "feature/db", files: layers[0] });
  const middle = await writer.openPull({ branch: "feature/api", files: layers[1], base: low.branch });
  const top = await writer.openPull({ branch: "feature/ui", files: layers[2], base: middle.branch });
  await repo.control("stack", { pulls: [low.number, middle.number, top.number] });
  for (const pull of [low, middle, top]) await approve(repo, pull);

  await writer.ok("PUT", `pulls/${low.number}/merge-async`, { merge_method: "squash" });
  await push(writer, middle.branch, layers[1], { from: "main", force: true });
  await push(writer, top.branch, layers[2], { from: middle.branch, force: true });
  expect([await passes(repo, middle), await passes(repo, top)]).toEqual([true, true]);

  // This is what dismissing stale reviews prevents.
  const parents = [repo.tip("main"), repo.tip(middle.branch)];
  expect((await writer.push("main", writer.commit({ ...layers[1], "extra.txt": "x" }, { parents }))).ok).toBe(false);
  expect(await writer.mergeAsync(top)).toMatchObject({ status: "merged" });
  await expectQuiet(repo);
  expect(await mayRewrite(repo, writer, "fix/other")).toBe(false);
});

test("Mergify's queue tests a batch or updates in place, and merges only what has a yes", async () => {
  const repo = await world.repo();
  const mergify = await repo.bot("mergify");
  await follow(repo, "Mergify's queue");
  const pulls = [await repo.writer.openPull(), await repo.writer.openPull(), await repo.writer.openPull()];
  const [batched, alone] = [pulls.slice(0, 2), pulls[2]];
  for (const pull of batched) await approve(repo, pull);

  const branch = "mergify/merge-queue/a76b1f3d25";
  await mergify.ok("POST", "git/refs", { ref: `refs/heads/${branch}`, sha: repo.tip("main") });
  for (const { head } of batched) await mergify.ok("POST", "merges", { base: branch, head });
  const draft = await mergify.openPull({ branch, draft: true });
  expect(await passes(repo, draft)).toBe(false);
  for (const pull of batched) await merge(mergify, pull);
  await mergify.close(draft);
  await mergify.ok("DELETE", `git/refs/heads/${branch}`);

  expect((await mergify.merge(alone)).status).toBe(405);
  await approve(repo, alone);
  await mergify.updateBranch(alone);
  await merge(mergify, alone);
  await expectQuiet(repo);
  expect(await mayRewrite(repo, repo.writer, "mergify/merge-queue/0123456789")).toBe(false);
});
