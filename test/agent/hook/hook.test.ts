import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import { delimiter } from "node:path";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { runHook } from "../../../src/agent/hook/run.ts";
import { workspace } from "../../cli/workspace.ts";
import { stubApi, useMachine } from "./in-process.ts";

const AUTONOMOUS = '[autonomy]\nlevel = "autonomous"\n';
const DBA_RULE = '[[github.approval]]\nfor = ["run-migration"]\nfrom = ["@acme/dba"]\n';
const WAITING = { id: "r1", state: "waiting", url: "https://kotharo.test/r1", reason: null, title: "A request" };
const CLEARED = { cleared: true, reason: "It has a yes." };

const api = await stubApi();
const space = workspace({ "a.txt": "a" });
const cwd = space.path(".");
space.git("remote", "add", "origin", "git@github.com:acme/shop.git");
space.git("checkout", "--quiet", "-b", "PAY-1-login");
for (const branch of ["main", "trunk", "PAY-1-login"]) space.git("update-ref", `refs/remotes/origin/${branch}`, "HEAD");
const head = space.git("rev-parse", "HEAD").toString().trim();

function given({ settings = "", paired = false, env = {} } = {}): void {
  space.write({ "~/.claude/kotharo.toml": settings });
  useMachine(space, { ...(paired && api.env), ...env });
}

beforeEach(() => {
  given();
  rmSync(space.path("~/.cache"), { recursive: true, force: true });
  api.calls = [];
  api.replies = {
    policy: { files: [], defaultBranch: "trunk" },
    clearances: { cleared: false, reason: "No yes." },
    requests: WAITING,
    handoff: [202, {}],
  };
});

async function send(payload: object, agent: Parameters<typeof runHook>[0] = "claude") {
  const output = await runHook(agent, JSON.stringify({ cwd, ...payload }));
  return output ? JSON.parse(output) : undefined;
}

const bash = (command: string) => ({ tool_name: "Bash", tool_input: { command } });

/** "deny: why", "ask: why" or "nothing". */
async function before(command: string, more = {}): Promise<string> {
  const answer = (await send({ hook_event_name: "PreToolUse", ...bash(command), ...more }))?.hookSpecificOutput;
  return answer ? `${answer.permissionDecision}: ${answer.permissionDecisionReason}` : "nothing";
}

async function after(command: string, stdout = ""): Promise<string | undefined> {
  const answer = await send({ hook_event_name: "PostToolUse", ...bash(command), tool_response: { stdout } });
  return answer?.hookSpecificOutput.additionalContext;
}

describe("with no server", () => {
  test.each([
    ["", "git status", /^nothing$/],
    ["", "git commit -m x", /^ask: .*commit must ask \(the default level/],
    [AUTONOMOUS, "git commit -m x && git push && gh pr create --fill", /^nothing$/],
    [AUTONOMOUS, "sls deploy --stage dev", /^nothing$/],
    [AUTONOMOUS, "sls deploy --stage dev-shared", /^ask: .*"dev-shared" is a shared environment/],
    [AUTONOMOUS, "fly deploy", /^ask: .*deploy-production always asks/],
    [AUTONOMOUS, "npm i zod", /^ask: .*install-dependency always asks/],
    [AUTONOMOUS, "git push -f", /^ask: A force-push of PAY-1-login needs/],
    [AUTONOMOUS, "cd not-yet-made && git push origin main", /^ask: A push to the long-lived branch main/],
    [`${AUTONOMOUS}[github]\nlong_lived = ["PAY-*"]`, "git push", /^ask: A push to the long-lived branch PAY-1/],
    [AUTONOMOUS, "git push origin main:release/3", /^ask: .*Making the long-lived branch "release\/3"/],
    [`${AUTONOMOUS}broken`, "git commit -m x", /^ask: /],
    [DBA_RULE, "alembic upgrade head", /^deny: .*a prompt is not enough.*kotharo login/],
    [AUTONOMOUS, "gh pr review --approve", /^deny: Only the person may approve/],
    [AUTONOMOUS, "kotharo logout", /^ask: .*team's profile/],
    [AUTONOMOUS, "git push 'oops", /^ask: .*could not be read as a shell command/],
  ])("under %j, %s", async (settings, command, answer) => {
    given({ settings });
    expect(await before(command)).toMatch(answer);
  });

  test("what would be a prompt is a refusal where there is none", async () => {
    expect(await before("npm i zod", { permission_mode: "dontAsk" })).toMatch(/^deny: .*kotharo login/);
    given({ env: { CLAUDE_CODE_ENTRYPOINT: "sdk-cli" } });
    expect(await before("git push -f")).toMatch(/^deny: .*kotharo login/);
  });

  test("the policy is that of the repo in which the command runs", async () => {
    const other = workspace({ ".claude/kotharo.toml": AUTONOMOUS });
    expect(await before(`git -C '${other.path(".")}' commit -m x`)).toBe("nothing");
    expect(await before(`git commit -m x; cd '${other.path(".")}'; git commit -m x`)).toMatch(/^ask/);
  });

  test("an unasked action that succeeds gets a line in the work tree's log, unless it only commits that log", async () => {
    const own = workspace({ ".claude/kotharo.toml": AUTONOMOUS });
    own.git("checkout", "--quiet", "-b", "PAY-2-x");
    const ran = (command: string, stdout?: string) => after(`cd '${own.path(".")}' && ${command}`, stdout);
    await ran("git push | tail -1", "error: failed to push some refs");
    await ran("npm i zod");
    expect(existsSync(own.path("docs"))).toBe(false);
    await ran("git commit -m Login");
    own.commit();
    await ran("git commit -m Log");
    expect(own.read("docs/work/PAY-2/handoff.md")).toMatch(/^- \S+ commit ran unasked: `git commit -m Login`\n$/);
  });
});

describe("with a server", () => {
  beforeEach(() => given({ settings: AUTONOMOUS + DBA_RULE, paired: true }));

  test.each([
    ["git push -f", "`kotharo ask force-push PAY-1-login`"],
    ["git push -f origin a b", "`kotharo ask force-push a b`"],
    ["git push origin +HEAD~0:other", "First point the local branch other at HEAD~0."],
    ["git commit --amend && git push -f", "No part of this command ran."],
    ["git push origin -d 'a;b' c", "`kotharo ask delete-branch 'a;b' c`"],
    ['git push origin -d "$(pick)"', "`kotharo ask delete-branch <name>`"],
    ["git push origin :v1.2.0", "`kotharo ask delete-tag v1.2.0`"],
    ["git push -f origin HEAD:refs/tags/latest", `\`kotharo ask move-tag latest ${head}\``],
    ["git push origin HEAD:trunk", "only through a pull request"],
    ["gh pr merge 12 --squash", "`kotharo ask merge 12`"],
    ["gh pr merge https://github.com/acme/api/pull/7", "Run that in a clone of acme/api."],
  ])("%s is refused with what to run, and makes no request", async (command, advice) => {
    const answer = await before(command);
    expect(answer).toMatch(/^deny: /);
    expect(answer).toContain(advice);
    expect(api.sent("requests")).toEqual([]);
  });

  test.each([
    ["git push -f", { kind: "force-push", branches: [{ name: "PAY-1-login", to: head }] }],
    ["git push origin :old", { kind: "delete-branch", names: ["old"] }],
    ["gh pr merge 12", { kind: "merge", pull: 12 }],
    ["npm i zod", { kind: "local", action: "install-dependency", detail: "npm i zod" }],
  ])("%s passes when a yes covers it", async (command, ask) => {
    api.replies.clearances = CLEARED;
    expect(await before(command)).toBe("nothing");
    expect(api.sent("clearances")).toEqual([{ ask }]);
  });

  test("a merge with no number is that of the pull request which gh finds", async () => {
    space.write({ "~/bin/gh": "#!/bin/sh\necho '{\"number\":31}'\n" });
    chmodSync(space.path("~/bin/gh"), 0o755);
    const { PATH } = process.env;
    vi.stubEnv("PATH", space.path("~/bin") + delimiter + PATH);
    const answer = await before("gh pr merge --squash");
    vi.stubEnv("PATH", PATH);
    expect(answer).toContain("`kotharo ask merge 31`");
  });

  test("the agent's own prompt is used where it is enough", async () => {
    expect(await before("npm i zod")).toMatch(/^ask: /);
    expect(await before("git push -f fork")).toMatch(/^ask: /);
    expect(api.sent("requests")).toEqual([]);
  });

  test("a rule that names approvers makes a request, with secrets masked, and its yes is used once", async () => {
    const command = "DATABASE_URL=postgres://app:hunter2@db.example.com/app alembic upgrade head";
    expect(await before(command)).toMatch(/^deny: .*https:\/\/kotharo.test\/r1\nRun `kotharo wait r1`/s);
    expect(JSON.stringify(api.calls)).not.toContain("hunter2");
    expect(api.sent("clearances")).toEqual([]);

    api.replies.requests = { ...WAITING, state: "approved" };
    expect(await before(command)).toMatch(/^deny: .*just been used/s);
    api.replies.clearances = CLEARED;
    expect(await before(command)).toBe("nothing");
  });

  test("KOTHARO_ASK=remote makes one request for a whole command, and passes a denial's reason on", async () => {
    given({ paired: true, env: { KOTHARO_ASK: "remote" } });
    api.replies.requests = { ...WAITING, state: "denied", reason: "Use valibot" };
    const detail = "npm i zod && git commit -am zod && git push";
    expect(await before(detail)).toMatch(/^deny: .*The person said no: Use valibot/s);
    expect(api.sent("requests")).toEqual([{ ask: { kind: "local", action: "install-dependency", detail } }]);
  });

  test("the server's policy is kept for a minute, for one key and in a private file, and a clearance never is", async () => {
    api.replies.clearances = CLEARED;
    expect(await before("git push -f")).toBe("nothing");
    api.replies.clearances = api.replies.policy = [401, {}];
    expect(await before("git commit -m x")).toBe("nothing");
    expect(await before("git push -f")).toMatch(/^ask: .*revoked/);
    expect(api.sent("policy")).toHaveLength(1);

    const folder = space.path("~/.cache/kotharo/recent");
    const file = `${folder}/${readdirSync(folder)[0]}`;
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(file + readFileSync(file, "utf8")).not.toContain(api.env.KOTHARO_KEY);
    vi.stubEnv("KOTHARO_KEY", "kth_other");
    expect(await before("git commit -m x")).toMatch(/^ask: .*revoked/);
    vi.stubEnv("KOTHARO_KEY", api.env.KOTHARO_KEY);
    for (const seconds of [-61, 3600]) {
      utimesSync(file, 0, Date.now() / 1000 + seconds);
      expect(await before("git commit -m x")).toMatch(/^ask: .*revoked/);
    }
  });

  test("a cache folder that cannot be made changes no answer", async () => {
    space.write({ "~/.cache/kotharo/recent": "a file" });
    expect(await before("git commit -m x")).toBe("nothing");
    expect(await before("npm i zod", { tool_use_id: "1" })).toMatch(/^ask: Kotharo: install-dependency/);
  });

  test("a call's id, used again, does not repeat a yes", async () => {
    api.replies.clearances = CLEARED;
    expect(await before("npm i zod", { tool_use_id: "call_0" })).toBe("nothing");
    api.replies.clearances = { cleared: false, reason: "No yes." };
    expect(await before("npm i zod", { tool_use_id: "call_0" })).toMatch(/^ask: /);
  });

  test("a denial is passed on, and not put to the person again at the prompt", async () => {
    api.replies.clearances = { cleared: false, denied: true, reason: "Use valibot" };
    expect(await before("npm i zod")).toMatch(/^deny: .*said no: Use valibot/s);
  });

  test.each([
    ["", "fly deploy && npm i zod", "deploy-production"],
    [
      '[[github.approval]]\nfor = ["install-dependency"]\nfrom = ["@acme/security"]',
      "fly deploy && npm i zod",
      "install-dependency",
    ],
  ])("under %j, the request for %s is one for %s", async (settings, command, action) => {
    given({ settings, paired: true, env: settings ? {} : { KOTHARO_ASK: "remote" } });
    await before(command);
    expect(api.sent("requests")).toMatchObject([{ ask: { action } }]);
  });

  test.each([
    ['environments = ["production-eu"]', "sls deploy --stage production-eu", "deny"],
    ['environments = ["production-eu"]', "sls deploy --stage production-us", "ask"],
    ['environments = ["production-eu"]', "fly deploy", "deny"],
    ['environments = ["production-eu"]', "npm i zod", "ask"],
    ['paths = ["infra"]', "fly deploy", "deny"],
    ['paths = ["infra"]', "npm i zod", "ask"],
    ['branches = ["main"]', "fly deploy", "ask"],
    ['authors = ["agents"]', "npm i zod", "deny"],
  ])(
    "with a rule for %s, %s gets %s: a request if the rule applies, else the prompt",
    async (condition, command, is) => {
      given({ settings: `[[github.approval]]\n${condition}\nfrom = ["@acme/ops"]`, paired: true });
      expect(await before(command)).toMatch(new RegExp(`^${is}: Kotharo: `));
      expect(api.sent("requests")).toHaveLength(is === "deny" ? 1 : 0);
    },
  );

  test("a command in two clones of a repo uses one yes", async () => {
    const other = workspace({ "a.txt": "a" });
    other.git("remote", "add", "origin", "git@github.com:acme/shop.git");
    api.replies.clearances = CLEARED;
    expect(await before(`npm i zod && cd '${other.path(".")}' && npm i zod`)).toBe("nothing");
    expect(api.sent("clearances")).toHaveLength(1);
  });

  test("no yes is spent on a command that is refused for something else", async () => {
    expect(await before("npm i zod && git push origin main")).toMatch(/^deny: /);
    expect(api.sent("clearances")).toEqual([]);
  });

  test.each([
    ["policy", 401, "git commit -m x", /revoked or expired/],
    ["policy", 503, "git commit -m x", /Down/],
    ["clearances", 503, "git push -f", /Down/],
    ["clearances", 200, "gh pr merge 1", /does not understand/],
  ])("if %s answers %i, %s does not pass", async (route, status, command, cause) => {
    api.replies[route] = [status, { message: "Down." }];
    expect(await before(command)).toMatch(/^ask: Kotharo could not check/);
    const answer = await before(command, { permission_mode: "dontAsk" });
    expect(answer).toMatch(/^deny: /);
    expect(answer).toMatch(cause);
  });

  test("a harmless command, and a refusal to answer for the person, need no server", async () => {
    expect(await before("git status && npm ci")).toBe("nothing");
    expect(await before("kotharo unprotect acme/shop")).toMatch(/^deny: Only the person/);
    expect(api.calls).toEqual([]);
  });

  test("unasked actions are logged on the server, and the work tree stays clean", async () => {
    await send({ hook_event_name: "PostToolUseFailure", ...bash("git push"), error: "Exit code 1" });
    expect(await after("git commit -m x && git push")).toBeUndefined();
    expect(api.sent("handoff")).toEqual([
      { action: "commit", detail: "git commit -m x", branch: "PAY-1-login" },
      { action: "push", detail: "git push", branch: "PAY-1-login" },
    ]);
    expect(space.git("status", "--porcelain").toString()).toBe("");
    api.replies.handoff = [503, { message: "Down." }];
    expect(await after("git push")).toMatch(/could not write the handoff log/);
  });

  test("the session's note teaches how to ask, even at plain balanced", async () => {
    given({ paired: true });
    const { additionalContext } = (await send({ hook_event_name: "SessionStart" })).hookSpecificOutput;
    expect(additionalContext).toMatch(/level: balanced.*kotharo ask force-push.*kotharo wait.*Never answer/s);
  });
});

const gh013 = (ref: string, rule: string) =>
  `remote: error: GH013: Repository rule violations found for refs/${ref}.        \nremote: Review all repository rules at https://github.com/acme/shop/rules\nremote: \nremote: - ${rule}        \n`;

test.each([
  [
    gh013("heads/a", "Cannot force-push to this branch") + gh013("heads/b.2", "Cannot force-push to this branch"),
    "ask force-push a b.2`",
  ],
  [gh013("heads/a", "Cannot delete this branch").replaceAll("\n", "\r\n"), "ask delete-branch a`"],
  [gh013("tags/v1", "Cannot delete this tag"), "ask delete-tag v1`"],
  [gh013("tags/v1", "Cannot update this protected ref."), "ask move-tag v1 <sha>`"],
  [gh013("heads/main", "Changes must be made through a pull request."), "gh pr create"],
  ["X Pull request #12 is not mergeable: the base branch policy prohibits the merge.", "ask merge <number>`"],
])("a refusal that the hook did not foresee is explained (%#)", async (output, advice) => {
  const answer = await send({ hook_event_name: "PostToolUseFailure", ...bash("./release.sh"), error: output });
  expect(answer.hookSpecificOutput).toEqual({
    hookEventName: "PostToolUseFailure",
    additionalContext: expect.stringContaining(advice),
  });
});

test("a GH013 that no yes lifts, or that is only quoted, is not explained", async () => {
  expect(await after("./release.sh", gh013("heads/a", "Push cannot contain secrets"))).toBeUndefined();
  expect(await after("grep -r GH013 docs", "docs/a.md:GH013: Cannot force-push to this branch")).toBeUndefined();
});

describe("each agent's format", () => {
  const why = expect.stringContaining("install-dependency");
  const advice = expect.stringContaining("kotharo ask force-push a");
  const note = expect.stringContaining("autonomy level");
  const command = "npm i zod";
  const refused = gh013("heads/a", "Cannot force-push to this branch");
  const shell = { tool_name: "run_shell_command", tool_input: { command } };
  const copilot = { toolName: "bash", toolArgs: JSON.stringify({ command }) };
  const specific = (hookEventName: string, rest: object) => ({ hookSpecificOutput: { hookEventName, ...rest } });

  test.each<[Parameters<typeof runHook>[0], object, object | undefined]>([
    ["claude", { hook_event_name: "Stop" }, undefined],
    [
      "codex",
      { hook_event_name: "PreToolUse", ...bash(command) },
      specific("PreToolUse", { permissionDecision: "deny", permissionDecisionReason: why }),
    ],
    [
      "codex",
      { hook_event_name: "PostToolUse", ...bash("x"), tool_response: refused },
      specific("PostToolUse", { additionalContext: advice }),
    ],
    [
      "cursor",
      { hook_event_name: "beforeShellExecution", command, cwd: "", workspace_roots: [cwd] },
      { permission: "deny", agent_message: why, user_message: why },
    ],
    ["cursor", { hook_event_name: "beforeShellExecution", command: "ls" }, {}],
    [
      "cursor",
      { hook_event_name: "beforeMCPExecution", tool_name: "save_issue", tool_input: "{}", command: "npx linear" },
      expect.objectContaining({ permission: "deny" }),
    ],
    [
      "cursor",
      {
        hook_event_name: "postToolUse",
        tool_name: "Shell",
        tool_input: { command },
        tool_output: JSON.stringify({ stdout: refused }),
      },
      { additional_context: advice },
    ],
    ["cursor", { hook_event_name: "sessionStart" }, { additional_context: note }],
    ["gemini", { hook_event_name: "BeforeTool", ...shell }, { decision: "deny", reason: why }],
    [
      "gemini",
      { hook_event_name: "AfterTool", ...shell, tool_response: { llmContent: `Output: ${refused}` } },
      specific("AfterTool", { additionalContext: advice }),
    ],
    ["copilot", copilot, { permissionDecision: "ask", permissionDecisionReason: why }],
    ["copilot", { ...copilot, toolResult: { textResultForLlm: refused } }, { additionalContext: advice }],
    ["copilot", { source: "new" }, { additionalContext: note }],
  ])("%s (%#)", async (agent, payload, answer) => {
    expect(await send(payload, agent)).toEqual(answer);
  });

  test.each(["", "{", "null", "[]", '{"tool_name":"Bash"}'])("the input %j is no pass", async (input) => {
    expect(await runHook("claude", input)).toContain('"permissionDecision":"ask"');
    expect(await runHook("codex", input)).toContain('"permissionDecision":"deny"');
  });
});
