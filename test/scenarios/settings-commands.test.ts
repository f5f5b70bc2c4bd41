import { afterEach, expect, test } from "vitest";
import { workspace } from "../cli/workspace.ts";
import { level } from "../core/policy/files.ts";
import { useWorld } from "./harness/use-world.ts";

const PATH = ".claude/kotharo.toml";
const world = useWorld();
afterEach(() => world.profile(null));

async function conversation(files: Record<string, string> = { "README.md": "Hello" }) {
  const repo = await world.repo({ files });
  const issue = await repo.writer.openIssue({ title: "Settings" });
  const say = async (command: string, actor = repo.writer) => {
    await actor.comment(issue, command);
    return (await repo.appComments(issue)).at(-1)?.body;
  };
  return { repo, say, pulls: () => repo.admin.ok("GET", "pulls?state=all") };
}

test("config set opens a pull request, and the policy changes only once that is approved and merged", async () => {
  const { repo, say, pulls } = await conversation({ [PATH]: `# Ours\n${level("balanced")}` });
  const reply = await say("/kotharo:config set autonomy.level autonomous --repo");
  const [{ number, head }] = await pulls();
  const pr = { number, branch: head.ref, base: "main", head: head.sha };
  expect(reply).toContain(`Opened #${number}`);
  expect(await repo.file(PATH, pr.branch)).toBe(`# Ours\n${level("autonomous")}`);
  expect(await repo.card(pr)).toContain("**Loosens** `autonomy.level`");
  expect(await say("/kotharo config show autonomy.level")).toContain("`balanced`");

  await repo.admin.comment(pr, `/kotharo approve ${pr.head}`);
  expect((await repo.admin.merge(pr)).status).toBe(200);
  expect(await say("/kotharo config show --origin autonomy.level")).toContain(`\`autonomous\` | repo: \`${PATH}:3\``);
  expect(await say("/kotharo setup autonomous")).toContain("already has");
});

test("config set writes a number as a number", async () => {
  const { repo, say, pulls } = await conversation();
  expect(await say("/kotharo config set github.grants.max_days 7 --repo")).toContain("`github.grants.max_days = 7`");
  const [{ head }] = await pulls();
  expect(await repo.file(PATH, head.ref)).toContain("max_days = 7\n");
});

test("setup asks for a level, and says when the team profile overrules the answer", async () => {
  const { say } = await conversation();
  expect(await say("/kotharo:setup")).toContain("No level is set");
  await world.profile(level("guided"));
  expect(await say("/kotharo setup autonomous")).toContain(
    "The level stays guided, as set in acme/.github/kotharo/team.toml:2",
  );
});

test("a wrong command, or one from a reader, gets a reason and opens nothing", async () => {
  const { repo, say, pulls } = await conversation();
  expect(await say("/kotharo config set autonomy.allow merge --repo")).toContain("always asks");
  expect(await say("/kotharo config set autonomy.level guided --user")).toContain("your own machine");
  expect(await say("/kotharo setup guided —user")).toContain("your own machine");
  expect(await say("/kotharo config show", repo.reader)).toContain("needs write access");
  expect(await say("/kotharo setup reckless")).toContain("is not a level");
  expect(await say("/kotharo setup autonomous", repo.reader)).toContain("write access");
  expect(await pulls()).toEqual([]);
});

test("errors that arrive after the branch and the pull request were made lead to one of each", async () => {
  const { repo, say, pulls } = await conversation();
  const rules = ["/git/refs$", "/pulls$"].map((path) => ({ method: "POST", path, status: 502, count: 1, after: true }));
  await world.faults({ rules });
  expect(await say("/kotharo setup guided")).toContain("Opened #");
  expect(await pulls()).toHaveLength(1);
  expect(Object.keys(await repo.refs("refs/heads/kotharo/settings/"))).toHaveLength(1);
});

test("under self = false, whoever asked for a settings change cannot approve it", async () => {
  const { repo, say, pulls } = await conversation({ [PATH]: "[[github.approval]]\nself = false\n" });
  await say("/kotharo setup autonomous");
  const [{ number, head }] = await pulls();
  await repo.writer.comment(number, `/kotharo approve ${head.sha}`);
  expect((await repo.check(head.sha)).conclusion).toBe("action_required");
  await repo.writer2.comment(number, `/kotharo approve ${head.sha}`);
  expect((await repo.check(head.sha)).conclusion).toBe("success");
});

test("the terminal reads the team profile with a token, and a refusal is never taken for no profile", async () => {
  await world.profile('autonomy.ask = ["push"]');
  const here = workspace({ [PATH]: level("autonomous") });
  here.git("remote", "add", "origin", `${world.api}/acme/shop.git`);
  const as = (token: string) => ({ env: { GH_TOKEN: token, GITHUB_API_URL: world.api } });

  expect((await here.policy(as(world.tokens.admin))).unasked).toEqual([
    "commit",
    "open-pr",
    "remove-worktree",
    "deploy-dev",
  ]);
  expect(await here.run("can commit", as("expired"))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("401"),
  });
  expect((await here.run("note", as("expired"))).stdout).toContain("ask before every action");
});
