import { expect, test } from "vitest";
import { withStore } from "../../src/service/storage.ts";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { Client, linkIn } from "./client.ts";

const world = useWorld({ env: { KOTHARO_OBSERVE: "watched" } });
const signedIn = (login: string) => new Client(world.app).signIn(login);

async function inboxOf(client: Client) {
  return (await client.send("/")).html.match(/\/requests\/[\da-f]{12}/g) ?? [];
}

test("the inbox holds what my yes would move on, across repos, oldest first", async () => {
  const [writer, admin, reader] = [await signedIn("writer"), await signedIn("admin"), await signedIn("reader")];
  const open = async (rule: string) => {
    const repo = await world.repo({ files: { ".claude/kotharo.toml": `[[github.approval]]\n${rule}\n` } });
    const pr = await repo.writer.openPull();
    await world.advance(2);
    return linkIn(await repo.card(pr));
  };
  const [anyone, team, notSelf, two] = [
    await open(""),
    await open('from = ["@acme/platform"]'),
    await open("self = false"),
    await open("count = 2"),
  ];
  expect(await inboxOf(admin)).toEqual([anyone, team, notSelf, two]);
  expect(await inboxOf(writer)).toEqual([anyone, two]);
  expect((await reader.send("/")).text).toContain("You can read, but not answer");

  await writer.answer(anyone, { says: "yes" });
  await writer.answer(two, { says: "yes" });
  await world.settle();
  await world.clearCalls();
  expect(await inboxOf(writer)).toEqual([]);
  expect(await inboxOf(admin)).toEqual([team, notSelf, two]);
  expect(await world.calls()).toEqual([]);
});

test("a member of a team below the one that a rule names finds the request too", async () => {
  const repo = await world.repo({ files: { ".claude/kotharo.toml": '[[github.approval]]\nfrom = ["@acme/top"]\n' } });
  let parent_team_id: number | undefined;
  for (const name of ["top", "middle", "bottom"]) {
    parent_team_id = (await repo.admin.ok("POST", "/orgs/acme/teams", { name, parent_team_id })).id;
  }
  const path = linkIn(await repo.card(await repo.agentBot.openPull()));
  const writer = await signedIn("writer");
  expect(await inboxOf(writer)).not.toContain(path);
  await repo.admin.ok("PUT", "/orgs/acme/teams/bottom/memberships/writer");
  expect(await inboxOf(writer)).toContain(path);
  await writer.answer(path, { says: "yes" });
});

test("the org view gives each repo's level, origin and state, with the reason", async () => {
  await world.repo({ name: "careful", files: { ".claude/kotharo.toml": '[autonomy]\nlevel = "guided"\n' } });
  await world.repo({ name: "watched" });
  await world.repo({ name: "unpaid", plan: "free" });
  const reader = await signedIn("reader");
  expect((await reader.send("/repos?q=CARE")).text).toMatch(
    /All 1 .*acme\/careful.*Guided Set in .claude\/kotharo.toml Enforced/,
  );
  expect((await reader.send("/repos?state=observed")).text).toMatch(
    /acme\/watched.*Balanced The default Observed.*KOTHARO_OBSERVE/,
  );
  const detectOnly = (await reader.send("/repos?state=detect-only")).text;
  expect(detectOnly).toMatch(/acme\/unpaid.*Detect-only.*plan/);
  expect(detectOnly).not.toContain("acme/careful");
});

test("a repo leaves every list and export as soon as access to it is lost", async () => {
  const repo = await world.repo({ name: "secret" });
  await repo.agentBot.openPull();
  const writer = await signedIn("writer2");
  const showing = async () => {
    const paths = ["/", "/repos", "/ledger", "/ledger.csv?repo=secret", "/ledger.jsonl"];
    const shown = [];
    for (const path of paths) shown.push((await writer.send(path)).html.includes("acme/secret"));
    return shown;
  };
  expect(await showing()).toEqual([true, true, true, true, true]);
  await repo.admin.ok("DELETE", "collaborators/writer2");
  expect(await showing()).toEqual([false, false, false, false, false]);
});

test("the ledger's page, its exports and `kotharo audit` agree", async () => {
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull();
  await repo.maintainer.comment(pr, `/kotharo approve ${pr.head}`);
  const reader = await signedIn("reader");
  const query = `repo=${repo.fullName}&person=maintainer&action=merge`;
  const flags = ["--repo", repo.name, "--person", "maintainer", "--action", "merge"];

  const { html } = await reader.send(`/ledger.jsonl?${query}`);
  expect(JSON.parse(html)).toMatchObject({ event: "approved", repo: repo.fullName, thread: pr.number, sha: pr.head });
  expect((await world.cli(["audit", ...flags])).stdout).toBe(html);
  expect((await world.cli(["audit", ...flags, "--format", "csv"])).stdout).toBe(
    // `fetch` drops the byte order mark.
    `\uFEFF${(await reader.send(`/ledger.csv?${query}`)).html}`,
  );
  expect((await reader.send(`/ledger?${query}`)).text).toContain(`Yes to merge at ${pr.head.slice(0, 12)}`);
});

test("a bot has one name in the ledger, whichever of GitHub's APIs told of it", async () => {
  const repo = await world.repo();
  await repo.agentBot.comment(await repo.agentBot.openPull(), "/kotharo approve");
  const { text } = await (await signedIn("reader")).send(`/ledger?repo=${repo.name}&person=claude%5Bbot%5D`);
  expect(text).toMatch(/does not count.*Asked to merge/);
});

test("a filter that makes no sense is refused, with its name", async () => {
  const page = await (await signedIn("reader")).send("/ledger?since=soon");
  expect(page).toMatchObject({ status: 400, text: expect.stringContaining("Since must be a date") });
  expect(await world.cli(["audit", "--since", "soon"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--since must be"),
  });
  expect(await world.cli(["audit", "--repo", "absent"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no repo called"),
  });
});

test("a long inbox and a long ledger come in pages that leave nothing out", async () => {
  const repo = await world.repo();
  const admin = await signedIn("admin");
  const { number } = await repo.agentBot.openPull();
  const before = (await inboxOf(admin)).length;
  await withStore(async ({ db }) => {
    const one = await db.selectFrom("requests").selectAll().where("repo_id", "=", repo.id).executeTakeFirstOrThrow();
    for (let copy = 0; copy < 52 - before; copy++) {
      const id = copy.toString(16).padStart(12, "0");
      await db
        .insertInto("requests")
        .values({ ...one, id, key: id, thread: number + 1 + copy })
        .execute();
    }
    const entry = { at: 0, event: "done", repo_id: repo.id, repo: repo.fullName, detail: "" };
    await db.insertInto("ledger").values(Array(100).fill(entry)).execute();
  }, world.appEnv);
  const collect = async (first: string, pattern: RegExp) => {
    const pages = [];
    for (let page = await admin.send(first); ; page = await admin.send(page.next)) {
      pages.push(page.html.match(pattern) ?? []);
      if (!page.next) return pages;
    }
  };
  const inbox = await collect("/", /\/requests\/[\da-f]{12}/g);
  expect([inbox.map(({ length }) => length), new Set(inbox.flat()).size]).toEqual([[50, 2], 52]);
  const first = await admin.send("/");
  expect(first.text).toContain("52 requests, showing 1 to 50");
  await withStore(async ({ db }) => {
    const ids = inbox[1]?.map((path) => path.slice(-12)) ?? [];
    await db.updateTable("requests").set({ state: "closed" }).where("id", "in", ids).execute();
  }, world.appEnv);
  expect((await admin.send(first.next)).location).toBe("/");
  const ledger = await collect(`/ledger?repo=${repo.name}`, /class="row entry"/g);
  expect(ledger.length).toBeGreaterThan(1);
  expect(ledger.flat()).toHaveLength((await repo.ledger()).length);
});
