import { expect, test } from "vitest";
import { workspace } from "../cli/workspace.ts";
import { agentKey } from "../web/agent.ts";
import { personIn } from "./ask-stories.ts";
import { grant } from "./grant-stories.ts";
import { useWorld } from "./harness/use-world.ts";
import { SETTINGS } from "./ref-stories.ts";

const world = useWorld();
const AUTONOMOUS = { [SETTINGS]: '[autonomy]\nlevel = "autonomous"\n' };

/** A paired clone. Each event goes to the hook of `kotharo init` and to the plugin's at once, as in Claude Code. */
async function start() {
  const repo = await world.repo({ files: AUTONOMOUS });
  const clone = workspace(AUTONOMOUS);
  clone.git("remote", "add", "origin", `git@github.invalid:${repo.fullName}.git`);
  const env = {
    GITHUB_API_URL: world.api,
    KOTHARO_URL: world.app,
    KOTHARO_KEY: await agentKey(world, "writer"),
    KOTHARO_ASK: "remote",
  };
  let calls = 0;
  const hooks = async (hook_event_name: string, command: string, others = [{ CLAUDE_PLUGIN_ROOT: "/plugin" }]) => {
    const input = JSON.stringify({
      hook_event_name,
      tool_use_id: `call-${calls++}`,
      tool_name: "Bash",
      tool_input: { command },
    });
    const runs = await world.step(() =>
      Promise.all([{}, ...others].map((more) => clone.run("hook", { input, env: { ...env, ...more } }))),
    );
    expect(runs).toEqual(runs.map(() => ({ code: 0, stderr: "", stdout: runs[0]?.stdout })));
    return runs[0]?.stdout ?? "";
  };
  return { repo, clone, env, hooks };
}

const linkIn = (answer: string) => /http:[^\s"\\]+\/requests\/\w+/.exec(answer)?.[0];

test("two hooks make one request, let the command pass once after a yes, and log an unasked action once", async () => {
  const { repo, clone, hooks } = await start();
  const refusal = await hooks("PreToolUse", "npm i zod");
  expect(refusal).toMatch(/"deny".*kotharo wait/);
  await (await personIn(repo)).approve({ url: linkIn(refusal) });
  expect(await hooks("PreToolUse", "npm i zod")).toBe("");
  const again = await hooks("PreToolUse", "npm i zod", []);
  expect(again).toMatch(/"deny".*kotharo wait/);
  expect(linkIn(again)).not.toBe(linkIn(refusal));

  clone.git("checkout", "--quiet", "-b", "PAY-7-zod");
  expect(await hooks("PostToolUse", "git commit -m zod")).toBe("");
  expect(repo.file("docs/work/PAY-7/handoff.md", "kotharo/handoff").match(/git commit -m zod/g)).toHaveLength(1);
  expect(clone.git("status", "--porcelain").toString()).toBe("");
}, 120_000);

test("settings on the machine that are stricter than the repo's still get a person asked", async () => {
  const { clone, env, hooks } = await start();
  clone.write({ [SETTINGS]: '[autonomy]\nlevel = "guided"\n' });
  expect(await hooks("PreToolUse", "git commit -m x", [])).toMatch(/"deny".*kotharo wait/);
  expect((await world.step(() => clone.run("ask push --detail x --no-wait", { env }))).code).toBe(3);
}, 120_000);

test("in a frozen repo the hook refuses a merge that has its yes and a dev deploy, and says why", async () => {
  const { repo, hooks } = await start();
  const pull = await repo.writer.openPull();
  expect(await hooks("PreToolUse", "sls deploy --stage dev", [])).toBe("");
  await repo.admin.comment(pull, "/kotharo approve\n/kotharo freeze because audit");
  expect(await hooks("PreToolUse", `gh pr merge ${pull.number}`, [])).toMatch(/"deny".*The repo is frozen.*audit/);
  expect(await hooks("PreToolUse", "sls deploy --stage dev", [])).toMatch(/"deny".*The repo is frozen.*audit/);
}, 120_000);

test("the hook lets a force-push through inside a grant, and no further", async () => {
  const { repo, clone, hooks } = await start();
  await repo.writer.push("feat/a", { "a.txt": "a" });
  await grant(repo, "rewrite feat/* to writer");
  clone.git("checkout", "--quiet", "-b", "feat/a");
  expect(await hooks("PreToolUse", "git push --force", [])).toBe("");
  expect(await hooks("PreToolUse", "git push --force origin feat/a feat/a:other", [])).toMatch(
    /"deny".*of other needs/,
  );
}, 120_000);
