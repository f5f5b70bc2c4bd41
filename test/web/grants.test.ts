import { sql } from "kysely";
import { expect, test } from "vitest";
import { parseGrant } from "../../src/gates/grants/parse.ts";
import { grantWords } from "../../src/gates/grants/words.ts";
import { withStore } from "../../src/service/storage.ts";
import { agentIn, personIn } from "../scenarios/ask-stories.ts";
import { mayRewrite } from "../scenarios/grant-stories.ts";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { Client, PASSKEY_RULE } from "./client.ts";

const world = useWorld({ env: { KOTHARO_EXEMPT_REFS: "wip/**" } });
const signIn = (login: string) => new Client(world.app).signIn(login);
const idIn = ({ html }) => /\/grants\/(\w+)\/end/.exec(html)?.[1];

test.each([
  [
    { globs: "to in forever", because: "for a day" },
    { globs: ["to", "in", "forever"], because: "for a day" },
  ],
  [
    { globs: " a,  b ", to: " @Ana ", for: "for 2 days" },
    { globs: ["a", "b"], to: "ana", durationMs: 172_800_000 },
  ],
  [
    { globs: "a", for: "Until ended", in: "svc-* for" },
    { durationMs: null, repos: ["svc-*", "for"] },
  ],
])("each field of the form stays in its own clause: %j", (fields, typed) => {
  expect(parseGrant(grantWords({ kind: "rewrite", ...fields }))).toMatchObject(typed);
});

test("an agent asks for a grant once, and asking again or for less needs no new yes", async () => {
  const repo = await world.repo();
  const agent = await agentIn(repo);
  const ask = (terms: string) => agent.ask({ kind: "grant", terms }, "We rebase");
  expect((await ask("squash x")).refused).toMatch(/"squash" is no kind.*kotharo ask grant <kind>/);
  const request = await ask("rewrite feat/** to me");
  expect(request).toMatchObject({ state: "waiting", title: expect.stringContaining("let writer force-push") });
  expect((await ask("rewrite feat/** to me")).id).toBe(request.id);
  const admin = await personIn(repo);
  expect((await admin.page(request)).text).toContain("We rebase");
  await admin.approve(request);
  expect(await agent.read(request)).toMatchObject({ state: "approved" });
  expect(await mayRewrite(repo, repo.writer, "feat/a")).toBe(true);

  for (const terms of ["rewrite feat/** to me", "rewrite feat/b to me for 1d"])
    expect(await ask(terms)).toMatchObject({
      id: null,
      state: "approved",
      reason: expect.stringContaining(request.id),
    });
  for (const terms of [
    "rewrite feat/** to me for 30d",
    "rewrite feat/**",
    "rewrite fix/a to me",
    "move-tag feat/b to me",
  ])
    expect(await agent.clear({ kind: "grant", terms })).toMatchObject({ cleared: false });

  await repo.maintainer.comment(await repo.writer.openIssue({ title: "Incident" }), "/kotharo freeze");
  expect((await ask("rewrite feat/** to me")).refused).toContain("a freeze suspends it");
  const { text } = await (await signIn("admin")).send(`/grants?q=${repo.name}`);
  expect(text).toMatch(/A freeze suspends every grant and exemption.*Suspended.*the repo is frozen.*EXEMPT_REFS/);
});

test("a grant that is ended in the second of its renewal is listed as ended", async () => {
  const repo = await world.repo();
  const admin = await signIn("admin");
  const post = (path: string, fields = {}) => world.step(() => admin.post(path, fields));
  const listedId = async () => idIn(await admin.send(`/grants?q=${repo.name}`));
  await post("/grants", { repo: String(repo.id), kind: "rewrite", globs: "quick/**" });
  await post(`/grants/${await listedId()}/renew`);
  const id = await listedId();
  await post(`/grants/${id}/end`);
  // The renewed one gets the same times, and an id that sorts after the last one's.
  await withStore(async ({ db }) => {
    const last = await db
      .selectFrom("grants")
      .select(["started_at", "ended_at"])
      .where("id", "=", id)
      .executeTakeFirst();
    const renewed = db.updateTable("grants").where("repo_id", "=", repo.id).where("id", "!=", id);
    await renewed.set({ ...last, id: sql`'z' || id` }).execute();
  }, world.appEnv);
  expect((await admin.send(`/grants?q=${repo.name}`)).text).toContain("because admin ended it");
});

test("one tap makes, renews or ends a grant, for those whose yes counts", async () => {
  const repo = await world.repo({ private: true });
  const [maintainer, writer, reader, stranger] = await Promise.all(
    ["maintainer", "writer", "reader", "stranger"].map(signIn),
  );
  const post = (who, path: string, fields = {}) => world.step(() => who.post(path, fields));
  const list = (who) => who.send(`/grants?q=${repo.name}`);
  await Promise.all([maintainer, writer, reader, stranger].map(list));
  const form = { repo: String(repo.id), kind: "rewrite", globs: "team/**", because: "<b>stacks</b>" };

  const refused = await post(maintainer, "/grants", { ...form, for: "soon" });
  expect([refused.status, refused.text]).toEqual([400, expect.stringContaining("is no length of time")]);
  expect(refused.html).toContain('value="team/**"');
  expect((await post(writer, "/grants", form)).text).toContain("it needs a maintainer or an admin");
  expect(await mayRewrite(repo, repo.writer, "team/a")).toBe(false);

  expect((await post(maintainer, "/grants", form)).text).toMatch(/You made 1 grant.*team\/\*\*.*<b>stacks<\/b>/);
  expect((await post(maintainer, "/grants", form)).text).toContain("No new yes was needed");
  expect(await mayRewrite(repo, repo.writer, "team/a")).toBe(true);
  const first = idIn(await list(writer));
  expect((await list(reader)).text).toContain("Used 1 time");
  expect((await reader.send(`/ledger?grant=${first}`)).html.match(/class="[^"]*entry/g)).toHaveLength(1);
  expect((await list(stranger)).text).not.toContain("team/**");
  for (const act of ["end", "renew"]) {
    expect((await post(stranger, `/grants/${first}/${act}`)).status).toBe(404);
    expect((await post(reader, `/grants/${first}/${act}`)).status).toBe(403);
  }

  await post(maintainer, `/grants/${first}/renew`);
  expect((await post(maintainer, `/grants/${first}/renew`)).text).toContain("No new yes was needed");
  const renewed = await list(writer);
  expect(renewed.html).not.toContain(first);
  expect((await post(writer, `/grants/${idIn(renewed)}/end`)).text).toMatch(/has ended.*because writer ended it/);
  expect(await mayRewrite(repo, repo.writer, "team/a")).toBe(false);
});

test("the tap is no yes where a rule wants a passkey that did not sign, or someone has said no", async () => {
  const repo = await world.repo({ files: PASSKEY_RULE });
  const admin = await signIn("admin");
  const form = { repo: String(repo.id), kind: "move-tag", globs: "v1" };
  expect((await world.step(() => admin.post("/grants", form))).text).toContain("This takes a passkey");
  const key = await admin.enrol("Phone");
  const signed = await admin.signed("/grants", key, form);
  expect((await world.step(() => admin.post("/grants", signed))).text).toContain("You made 1 grant");

  const denied = await (await agentIn(repo)).ask({ kind: "grant", terms: "move-tag v2" });
  await (await personIn(repo, "maintainer")).deny(denied, "Not v2");
  expect(await admin.challenge("/grants", { ...form, globs: "v2" })).toEqual({ status: 200 });
  expect((await world.step(() => admin.post("/grants", { ...form, globs: "v2" }))).text).toContain("Not v2");
});
