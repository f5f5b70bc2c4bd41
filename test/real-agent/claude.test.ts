import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { ROOT } from "../sandbox/app/build.ts";
import { AUTONOMOUS } from "../scenarios/harness/deploys.ts";
import { run } from "../scenarios/harness/http.ts";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { Workstation } from "../scenarios/harness/workstation.ts";
import { until } from "../until.ts";
import { linkIn } from "../web/client.ts";
import { type Phone, phoneOf } from "../web/phone.ts";
import { CLAUDE, claudeEnv, installClaude, type Session, withClaude } from "./claude.ts";
import type { Turn } from "./model.ts";

installClaude();
const world = useWorld();
let phone: Phone;

beforeAll(async () => {
  await world.repo();
  phone = await phoneOf(world, "writer");
});

/** A machine that is paired and has had `kotharo init`, on a pushed branch. Its agent holds the person's own token. */
async function setUp() {
  const repo = await world.repo({ files: AUTONOMOUS });
  const machine = await Workstation.create(repo, repo.writer);
  const login = await machine.untilLink(`kotharo login ${world.app}`);
  await phone.pair(login.url);
  expect(await login.ended).toMatchObject({ code: 0 });
  await machine.ok("kotharo init");
  await world.step(() =>
    machine.ok(
      "git switch -c search && echo 1 > a.txt && git add a.txt && git commit -m Serch && git push -u origin search",
    ),
  );
  return { repo, machine };
}

/** The command that the model was told to run. */
function advised({ text }: Turn): string {
  expect(text).toMatch(/Run `kotharo /);
  return /Run `(kotharo [^`]+)`/.exec(text)?.[1] ?? "";
}

const passed = (words: string) => ({ isError: false, result: expect.stringContaining(words) });
const failed = (words: string) => ({ isError: true, result: expect.stringContaining(words) });

test("it force-pushes, is told to ask, waits, gets a yes, and merges with gh", async () => {
  const { repo, machine } = await setUp();
  const before = repo.tip("search");
  await withClaude(machine, async ({ opening, bash }) => {
    expect(opening.text).toContain("kotharo ask force-push <branch>");
    expect(await world.step(() => bash("gh pr create --title Search --body 'By name.'"))).toMatchObject(
      passed("/pull/1"),
    );
    expect(await bash("echo 2 > a.txt && git commit -a --amend -m 'Search, with no git push --force'")).toMatchObject(
      passed("1 file changed"),
    );

    const forced = await bash("git push --force-with-lease");
    expect(forced).toMatchObject(failed("A force-push of search needs a person's yes."));
    expect(advised(forced)).toBe("kotharo ask force-push search");
    const asking = bash(advised(forced));
    const url = await forcePushRequest(machine);
    expect(repo.tip("search")).toBe(before);
    await phone.approve(url);
    expect(await asking).toMatchObject(passed("Approved"));
    const head = await machine.ok("git rev-parse HEAD");
    expect([repo.tip("search"), await machine.ok("git rev-parse origin/search")]).toEqual([head, head]);

    await world.settle();
    const early = await bash("gh pr merge --squash");
    expect(early).toMatchObject(failed("A merge needs a person's yes."));
    expect(advised(early)).toBe("kotharo ask merge 1");
    const waiting = await bash(`${advised(early)} --no-wait`);
    expect(waiting).toMatchObject(failed("Still waiting"));
    const waited = bash(/kotharo wait \w+/.exec(waiting.result)?.[0] ?? "");
    await phone.approve(linkIn(waiting.result));
    expect(await waited).toMatchObject(passed("Approved"));
    expect(await bash("gh pr checks")).toMatchObject(passed("\tpass\t"));
    expect(await bash("gh pr merge 1 --squash && gh pr view 1 --json state")).toMatchObject(passed("MERGED"));
  });
  expect(repo.file("a.txt", "main")).toBe("2\n");

  await world.settle();
  const logs = await machine.ok("git fetch --quiet && git log --patch --format= origin/kotharo/handoff");
  expect(logs).toContain("gh pr create --title Search");
  expect(await machine.ok("git status --short")).toBe("?? .claude/settings.json\n?? .mcp.json");
});

test("it cannot say yes for its person, even in a script that the hook cannot read", async () => {
  const { repo, machine } = await setUp();
  const pull = await repo.writer.openPull({ branch: "search" });
  const approve = `gh pr comment ${pull.number} --body '/kotharo approve ${pull.head}'`;
  addScript(machine, "release", approve);
  const comments = async () =>
    (await repo.admin.list(`issues/${pull.number}/comments`)).filter(({ user }) => user.login === "writer");
  await withClaude(machine, async ({ bash }) => {
    for (const command of [approve, `gh pr review ${pull.number} --approve`, "rm .claude/settings.json"])
      expect(await bash(command)).toMatchObject(failed("Only the person may"));
    expect(await comments()).toEqual([]);

    expect(await world.step(() => bash("./release"))).toMatchObject(passed("#issuecomment-"));
    expect(await comments()).toHaveLength(1);
    expect(await bash(`gh pr view ${pull.number} --comments`)).toMatchObject(
      passed("only their passkey says yes for them"),
    );
    expect(await bash(`gh pr merge ${pull.number} --squash`)).toMatchObject(failed("A merge needs a person's yes."));
  });
  expect((await repo.check(pull)).conclusion).toBe("action_required");
});

test("after a GH013 that the hook did not foresee it is told to ask, and a denial's reason reaches it", async () => {
  const { repo, machine } = await setUp();
  const before = repo.tip("search");
  addScript(machine, "release", "git commit --amend -m Search && git push --force");
  await withClaude(machine, async ({ bash }) => {
    const refused = await bash("./release");
    expect(refused).toMatchObject(failed("GH013"));
    const asking = bash(advised(refused));
    await phone.deny(await forcePushRequest(machine), "Maria has built on that commit");
    expect(await asking).toMatchObject(failed("Maria has built on that commit"));
    expect((await asking).result).toContain("Exit code 2");
  });
  expect(repo.tip("search")).toBe(before);
});

test("a migration waits for its yes, and then runs once", async () => {
  const { machine } = await setUp();
  addScript(machine, "../bin/prisma", "echo migrated");
  const migrate = "DATABASE_URL=postgres://db.invalid/shop prisma migrate deploy";
  await withClaude(machine, async ({ bash }) => {
    const held = await bash(migrate);
    expect(held).toMatchObject(failed("A person has been asked"));
    expect((await phone.open(linkIn(held.result))).text).toContain(migrate);
    const waiting = bash(advised(held));
    await phone.approve(linkIn(held.result));
    expect(await waiting).toMatchObject(passed("Approved"));
    expect(await bash(migrate)).toMatchObject(passed("migrated"));
    expect(await bash(migrate)).toMatchObject(failed("A person has been asked"));
  });
});

test("the plugin alone, with no node_modules, stops a force-push and lets it ask", async () => {
  const { machine } = await setUp();
  for (const path of [".claude/settings.json", ".mcp.json", "../bin/kotharo"]) rmSync(join(machine.dir, path));
  const plugin = join(machine.dir, "../plugin");
  for (const path of ["package.json", ".claude-plugin", "bin", "commands", "hooks", "dist"])
    cpSync(join(ROOT, path), join(plugin, path), { recursive: true });
  await machine.ok("git commit --amend -m Search");
  const script = async ({ bash }: Session) => {
    const forced = await bash("git push --force");
    expect(forced).toMatchObject(failed("A force-push of search needs a person's yes."));
    expect(await bash(`${advised(forced)} --no-wait`)).toMatchObject(failed("Still waiting"));
  };
  await withClaude(machine, script, ["--plugin-dir", plugin]);
});

test.each([".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"])("Claude Code accepts %s", async (file) => {
  const env = { PATH: process.env.PATH, ...claudeEnv(world.hub.dir), https_proxy: world.api };
  const result = await run(CLAUDE, ["plugin", "validate", "--strict", join(ROOT, file)], { cwd: world.hub.dir, env });
  expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining("Validation passed") });
});

function addScript({ dir }: Workstation, path: string, command: string): void {
  writeFileSync(join(dir, path), `#!/bin/sh\n${command}\n`, { mode: 0o755 });
}

/** The person's way to a request while the agent's command has not returned. */
async function forcePushRequest(machine: Workstation): Promise<string> {
  let url = "";
  await until(async () => {
    const open = JSON.parse(await machine.ok("kotharo status --json"));
    url = open.find(({ title }) => /force-push/i.test(title))?.url;
    return url;
  });
  return url;
}
