import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spawnKotharo } from "../cli/run-kotharo.ts";
import { GIT_ENV } from "../sandbox/git/run.ts";
import { agentKey, confirmPairing } from "../web/agent.ts";
import { Client, linkIn } from "../web/client.ts";
import { useWorld } from "./harness/use-world.ts";

const world = useWorld();

/** The writer's clone, on a machine with no GitHub token in its environment. */
async function machine({ paired = true } = {}) {
  const repo = await world.repo();
  const { clone } = repo.writer;
  const key = paired && { KOTHARO_URL: world.app, KOTHARO_KEY: await agentKey(world, "writer") };
  const env = { ...GIT_ENV, HOME: mkdtempSync(join(world.hub.dir, "home-")), ...key };
  const kotharo = (...args: string[]) => spawnKotharo(args, { cwd: clone.dir, env });

  /** Starts a command, and returns once it has printed a link. */
  const start = (...args: string[]) =>
    new Promise<{ link: string; ended: ReturnType<typeof spawnKotharo> }>((resolve, reject) => {
      const onOutput = (text: string) => {
        const link = /http:\S+/.exec(text)?.[0];
        if (link) resolve({ link, ended });
      };
      const limit = args[0] === "ask" ? ["--timeout", "30s"] : [];
      const ended = spawnKotharo([...args, ...limit], { cwd: clone.dir, env, onOutput });
      void ended.then(({ stdout, stderr }) => reject(new Error(`It printed no link:\n${stdout}${stderr}`)));
    });
  const git = async (...args: string[]) => {
    const { ok, output } = await clone.git(...args);
    if (!ok) throw new Error(output);
    return output.trim();
  };
  return { repo, kotharo, start, git };
}

async function answer(link: string, fields: Record<string, string> = { says: "yes" }, login = "writer") {
  const page = await (await new Client(world.app).signIn(login)).answer(linkIn(link), fields);
  if (page.status !== 200) throw new Error(page.text);
}

test("after one pairing, one yes on the web force-pushes two branches, and the clone knows", async () => {
  const { repo, kotharo, start, git } = await machine({ paired: false });
  const login = await start("login", world.app);
  await confirmPairing(world, login.link, "writer");
  expect(await login.ended).toMatchObject({ code: 0, stdout: expect.stringContaining("Paired as writer") });

  await git("fetch", "origin");
  for (const branch of ["api", "ui"]) {
    await git("switch", "--create", branch, "origin/main");
    await git("commit", "--allow-empty", "--message", `Start ${branch}`);
    await repo.writer.git("push", "origin", branch);
    await git("commit", "--allow-empty", "--amend", "--message", `Finish ${branch}`);
  }
  const wanted = (await git("rev-parse", "api", "ui")).split("\n");
  expect((await repo.writer.git("push", "--force", "origin", "api")).output).toContain("GH013");

  const { link, ended } = await start("ask", "force-push", "api", "ui", "--why", "Better messages");
  expect([repo.tip("api"), repo.tip("ui")]).not.toContain(wanted[0]);
  await answer(link);
  expect(await ended).toMatchObject({ code: 0, stderr: "" });
  expect([repo.tip("api"), repo.tip("ui")]).toEqual(wanted);
  expect((await git("rev-parse", "origin/api", "origin/ui")).split("\n")).toEqual(wanted);
  await world.settle();
  expect(repo.refs("refs/kotharo/upload/")).toEqual({});
  expect(await repo.issues()).toEqual([]);

  expect((await kotharo("logout")).code).toBe(0);
  expect(await kotharo("status")).toMatchObject({ code: 1, stderr: expect.stringContaining("no agent key") });
});

test("a force-push over someone's unseen commit makes no request, and leaves no upload", async () => {
  const { repo, kotharo, git } = await machine();
  await repo.writer.push("work", { "a.txt": "mine" });
  await git("fetch", "origin");
  await git("switch", "work");
  await git("commit", "--amend", "--message", "Reworded");
  await repo.writer2.push("work", { "b.txt": "theirs" });
  expect(await kotharo("ask", "force-push")).toMatchObject({ code: 1, stderr: expect.stringContaining("fetch") });
  expect(repo.refs("refs/kotharo/upload/")).toEqual({});
});

test("a later wait reports a deletion, and drops the tracking ref", async () => {
  const { repo, kotharo, git } = await machine();
  await repo.writer.push("old", { "a.txt": "old" });
  const asked = await kotharo("ask", "delete-branch", "old", "--no-wait", "--json");
  const { id, url } = JSON.parse(asked.stdout);
  expect(asked.code).toBe(3);
  expect(await git("branch", "--remotes")).toContain("origin/old");
  await answer(url);
  expect((await kotharo("wait", id)).code).toBe(0);
  expect(repo.tip("old")).toBeUndefined();
  expect(await git("branch", "--remotes")).not.toContain("origin/old");
});

test("a moved tag moves in the clone too", async () => {
  const { repo, start, git } = await machine();
  await repo.writer.push("refs/tags/v1", repo.tip("main") ?? "");
  const { sha } = await repo.writer.push("next", { "a.txt": "new" });
  await git("fetch", "--tags", "origin");
  const { link, ended } = await start("ask", "move-tag", "v1", "origin/next");
  await answer(link, { says: "yes" }, "maintainer");
  expect(await ended).toEqual({ code: 0, stdout: expect.stringContaining("Approved"), stderr: "" });
  expect([repo.tip("refs/tags/v1"), await git("rev-parse", "v1")]).toEqual([sha, sha]);
});

test("a denial's reason reaches the agent", async () => {
  const { repo, start } = await machine();
  await repo.writer.push("work", { "a.txt": "keep" });
  const { link, ended } = await start("ask", "delete-branch", "work");
  await answer(link, { says: "no", reason: "Ada still needs it" });
  expect(await ended).toMatchObject({ code: 2, stdout: expect.stringContaining("Ada still needs it") });
  expect(repo.tip("work")).toBeDefined();
});

test("a local action's yes is for one run, and its password never reaches the page", async () => {
  const { kotharo, start } = await machine();
  const ask = ["ask", "run-migration", "--detail", "PGPASSWORD=hunter2 ./migrate up"];
  const { link, ended } = await start(...ask);
  const { text } = await (await new Client(world.app).signIn("writer")).send(link);
  expect(text).toMatch(/PGPASSWORD=\[hidden:\w+\] \.\/migrate up/);
  await answer(link);
  expect((await ended).code).toBe(0);

  const again = JSON.parse((await kotharo(...ask, "--no-wait", "--json")).stdout);
  expect(again.state).toBe("waiting");
  expect((await kotharo("status")).stdout).toContain(again.id);
  expect((await kotharo("withdraw", again.id)).code).toBe(0);
  expect((await kotharo("wait", again.id)).code).toBe(1);
});

test("ask merge waits through a restart of the server, and then the merge goes through", async () => {
  const { repo, start } = await machine();
  const pr = await repo.writer.openPull();
  const { link, ended } = await start("ask", "merge", String(pr.number));
  await world.settle();
  await world.restart();
  await answer(link);
  expect((await ended).code).toBe(0);
  expect((await repo.writer.merge(pr)).status).toBe(200);
});
