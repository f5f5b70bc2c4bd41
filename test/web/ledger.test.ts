import { expect, test } from "vitest";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { ask, lastComment } from "../scenarios/ref-stories.ts";
import { Client } from "./client.ts";

const world = useWorld();
const signedIn = (login: string) => new Client(world.app).signIn(login);

test("an auditor gets from a squash commit to its yes, the comment that gave it and the policy in force", async () => {
  const rule = '[[github.approval]]\nfrom = ["@acme/platform"]\n';
  const repo = await world.repo({ files: { ".claude/kotharo.toml": rule } });
  const pull = await repo.agentBot.openPull({ branch: "größe", files: { "db/migrations/1.sql": "select 1;" } });
  const comment = await repo.maintainer.comment(pull, "/kotharo approve");
  const landed = (await repo.writer.merge(pull, { merge_method: "squash" })).data.sha;

  const flags = ["--commit", landed.slice(0, 7), "--action", "run-migration", "--event", "approved", "--event", "done"];
  const { stdout } = await world.cli(["audit", ...flags, "--since", "7d"]);
  const [yes, merge, ...others] = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const both = { action: "merge", actions: ["merge", "run-migration"], names: ["größe", "main"], sha: pull.head };
  expect(yes).toMatchObject({ ...both, actor: "maintainer", meaning: expect.stringContaining("said yes") });
  expect(yes.answerUrl).toMatch(new RegExp(`/${repo.fullName}/issues/${pull.number}#issuecomment-${comment.id}$`));
  expect([merge, others]).toMatchObject([{ ...both, landed, mergedBy: "writer", actor: null }, []]);

  const reader = await signedIn("reader");
  expect((await reader.send(`/ledger.jsonl?commit=${landed}&event=approved&event=done`)).html).toBe(stdout);
  const approval = "every action: 1 from @acme/platform";
  expect(JSON.parse((await world.cli(["audit", "policy", yes.policy])).stdout)["github.approval"]).toEqual([approval]);
  expect((await reader.send(`/policies/${yes.policy}`)).text).toContain(approval);
  expect((await (await signedIn("stranger")).send(`/policies/${yes.policy}`)).status).toBe(404);
});

test("a request for several refs is found by the commit of each, and its entry pasted as a comment does nothing", async () => {
  const repo = await world.repo();
  const [first, second] = [await repo.writer.push("a", { a: "one" }), await repo.writer.push("b", { b: "two" })];
  const request = await ask(repo, "delete branch a b");
  await request.approve(repo.admin);

  const reader = await signedIn("reader");
  const yesesTo = async (sha: string) => (await reader.send(`/ledger.jsonl?commit=${sha}&event=approved`)).html;
  for (const { sha } of [first, second])
    expect(JSON.parse(await yesesTo(sha.slice(0, 7)))).toMatchObject({ request: request.id, names: ["a", "b"] });
  expect([await yesesTo(repo.tip("main")), await yesesTo("0000000")]).toEqual(["", ""]);

  const { text } = await reader.send(`/ledger?commit=${second.sha}&event=done`);
  const entry = text.match(/Deleted: .*?\/kotharo restore \w+/s)?.[0];
  expect(entry).toBeDefined();
  const before = await lastComment(repo, request.thread);
  await repo.admin.comment(request.thread, entry);
  expect(await lastComment(repo, request.thread)).toBe(before);
});

test("the history of a removed or deleted repo is for the owners of its account alone", async () => {
  const [removed, deleted] = [await world.repo({ name: "removed" }), await world.repo({ name: "deleted" })];
  const own = await world.repo({ name: "own", owner: "stranger" });
  await removed.control("uninstall");
  await deleted.admin.ok("DELETE", `/repos/${deleted.fullName}`);
  await own.stranger.ok("DELETE", `/repos/${own.fullName}`);

  const seenBy = async (login: string) => {
    const client = await signedIn(login);
    const seen = [];
    for (const { fullName, name } of [removed, deleted, own]) {
      const paths = [`/ledger?repo=${name}`, "/ledger.csv", `/ledger.jsonl?repo=${name}`];
      for (const path of paths) if ((await client.send(path)).html.includes(fullName)) seen.push(name);
    }
    return seen.join();
  };
  expect(await seenBy("admin")).toBe("removed,removed,removed,deleted,deleted,deleted");
  expect(await seenBy("stranger")).toBe("own,own,own");
  expect(await seenBy("maintainer")).toBe("");
});
