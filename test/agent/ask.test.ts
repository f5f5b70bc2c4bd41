import { describe, expect, test } from "vitest";
import { readAsk } from "../../src/agent/ask-forms.ts";
import { AgentClient } from "../../src/agent/client.ts";
import { findProject } from "../../src/agent/git.ts";
import { workspace } from "../cli/workspace.ts";
import { KEY, machine, request, stubServer } from "./stub-server.ts";

const ASK = "POST /repos/acme/shop/requests";
const CLEAR = "POST /repos/acme/shop/clearances";
const POLL = "GET /requests/r1";
const POLICY = "GET /repos/acme/shop/policy";

describe("the words after ask", () => {
  const clone = workspace({});
  clone.git("update-ref", "refs/remotes/origin/main", "HEAD");
  clone.commit();
  const [to, from] = clone.git("rev-parse", "HEAD", "HEAD~").toString().split("\n");
  const read = (line: string, detail?: string) => {
    const [action, ...words] = line.split(" ");
    return readAsk({ action, words, detail }, findProject(clone.path("src")));
  };

  test.each([
    ["force-push", { kind: "force-push", branches: [{ name: "main", to, from }] }],
    ["force-push +refs/heads/main", { kind: "force-push", branches: [{ name: "main", to, from }] }],
    ["force-push HEAD~:other", { kind: "force-push", branches: [{ name: "other", to: from }] }],
    ["Delete_Branch a refs/heads/a b", { kind: "delete-branch", names: ["a", "b"] }],
    ["move-tag v1 HEAD", { kind: "move-tag", name: "v1", to }],
    ["merge-pr #12", { kind: "merge", pull: 12 }],
    ["grant rewrite feat/** to me", { kind: "grant", terms: "rewrite feat/** to me" }],
  ])("%s", (line, ask) => {
    expect(read(line)).toEqual(ask);
  });

  test.each([
    ["force-push origin main", 'no local branch "origin"'],
    ["force-push :main", "kotharo ask delete-branch main"],
    ["delete-tag", "kotharo ask delete-tag <name>..."],
    ["delete-branch a..b", "not a valid name"],
    ["move-tag v1 --all", "no commit in this clone"],
    ["merge main", "<pull request number>"],
    ["grant", "kotharo ask grant <rewrite|"],
    ["migrate", "kotharo ask run-migration --detail"],
    ["forcepush", 'Did you mean "force-push"?'],
    [`delete-tag ${Array.from({ length: 21 }, (_, n) => n).join(" ")}`, "at most 20"],
  ])("%s is refused", (line, message) => {
    expect(() => read(line)).toThrow(message);
  });

  test("a merge cannot be asked for as an action on this machine", () => {
    expect(() => read("merge", "gh pr merge 12")).toThrow("<pull request number>");
  });
});

test.each([
  ["approved", 0],
  ["denied", 2],
  ["closed", 1],
  ["waiting", 3],
])("a request that is %s exits %d, with only JSON on standard output", async (state, code) => {
  const { kotharo } = await machine({ [ASK]: [request("waiting")], [POLL]: [request(state, "Because")] });
  const answer = await kotharo("ask", "merge", "12", "--json", "--timeout", "0.3s");
  expect(answer).toMatchObject({ code, stderr: expect.stringContaining("Answer at https://") });
  expect(JSON.parse(answer.stdout)).toEqual({ id: "r1", state, url: request(state).body.url, reason: "Because" });
});

test("a wait outlasts a restart, and says so once", async () => {
  const { kotharo } = await machine({ [POLL]: ["hang up", { status: 502 }, request("waiting"), request("approved")] });
  const { code, stdout } = await kotharo("wait", "r1");
  expect(code).toBe(0);
  expect(stdout).toMatch(/^Still trying\. .*\nApproved: Do the thing\.\n$/);
});

test.each([
  ["a revoked key", { status: 401 }, "kotharo login http://127.0.0.1"],
  ["lost access", { status: 403, body: { message: "You cannot write here." } }, "You cannot write here."],
  ["a server that stays down", "hang up", "To go on waiting, run: kotharo wait r1"],
  ["an answer from something else", { body: "<html>" }, "does not understand"],
] as const)("%s is an error, and never a yes", async (_, reply, message) => {
  const { kotharo } = await machine(
    { [POLL]: [reply], [POLICY]: [reply] },
    { ".claude/kotharo.toml": '[autonomy]\nlevel = "autonomous"\n' },
  );
  expect(await kotharo("wait", "r1", "--timeout", "0.3s")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(message),
  });
  expect(await kotharo("can", "push")).toMatchObject({ code: 2, stderr: expect.stringContaining("could not be read") });
});

test("secrets stay on the machine, but another password is another text", async () => {
  const { url, calls } = await stubServer({ [ASK]: [request("waiting")] });
  const client = new AgentClient({ url, key: KEY });
  for (const password of ["hunter2", "hunter2", "hunter3"]) {
    const ask = { kind: "local", action: "run-migration", detail: `PGPASSWORD=${password} ./migrate` } as const;
    await client.ask({ owner: "acme", name: "shop" }, { ask, why: `Using ${KEY}` });
  }
  const [first, again, other] = calls.map(({ body }) => body);
  expect(first).toMatchObject({
    ask: { detail: expect.stringMatching(/^PGPASSWORD=\[hidden:\w{8}\] \.\/migrate$/) },
    why: "Using [hidden]",
  });
  expect(again).toEqual(first);
  expect(other).not.toEqual(first);
});

test("with --use, a yes that something else has used is no yes", async () => {
  const { kotharo } = await machine({
    [ASK]: [request("approved")],
    [CLEAR]: [{ body: { cleared: false, reason: "Used." } }],
  });
  expect(await kotharo("ask", "run-migration", "--detail", "./migrate", "--use")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("already been used"),
  });
});

test("with a key, the team profile comes from the server, and log leaves the work tree clean", async () => {
  const team = { layer: "team", file: "team.toml", content: { kind: "text", text: '[autonomy]\nask = ["open-pr"]\n' } };
  const { kotharo, git, server } = await machine(
    {
      [POLICY]: [{ body: { files: [team], defaultBranch: "main" } }],
      "POST /repos/acme/shop/handoff": [{ status: 202 }],
    },
    { ".claude/kotharo.toml": '[autonomy]\nlevel = "autonomous"\n' },
  );
  expect(await kotharo("can", "open-pr")).toMatchObject({ code: 2, stderr: expect.stringContaining("team.toml:2") });
  expect((await kotharo("log", "push", "with", "TOKEN=hunter2")).code).toBe(0);
  expect(server.calls.at(-1)?.body).toEqual({ action: "push", detail: "with TOKEN=[hidden]", branch: "main" });
  expect(git("status", "--porcelain").toString()).toBe("");
});
