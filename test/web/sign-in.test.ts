import { expect, test } from "vitest";
import { withStore } from "../../src/service/storage.ts";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { Client, linkIn } from "./client.ts";

const world = useWorld();

async function waiting() {
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull();
  return { repo, pr, path: linkIn(await repo.card(pr)) };
}

test("a card's link leads through GitHub's sign-in, with PKCE, back to the request", async () => {
  const { path } = await waiting();
  const client = new Client(world.app);
  const { location } = await client.send(path);
  expect(location).toBe(`/login?next=${encodeURIComponent(path)}`);
  expect((await client.send(location)).location).toMatch(
    /state=[\w-]{43}&code_challenge=[\w-]{43}&code_challenge_method=S256$/,
  );

  const callback = await client.authorize("writer", path);
  const back = await client.send(callback);
  expect(back.location).toBe(path);
  expect(back.headers.getSetCookie().at(-1)).toMatch(/Max-Age=28800; Path=\/; HttpOnly; SameSite=Lax/);
  expect((await client.send(path)).text).toContain("Waiting for a yes");
  expect(world.log()).not.toContain(new URL(callback).searchParams.get("code"));
});

test("a sign-in ends only in the browser that began it, and only once", async () => {
  const [began, other] = [new Client(world.app), new Client(world.app)];
  const callback = await began.authorize("admin");
  expect((await other.send(callback)).status).toBe(401);

  // With a state of its own, the other browser still lacks the code's verifier.
  const swapped = new URL(await other.authorize("writer"));
  swapped.searchParams.set("code", new URL(callback).searchParams.get("code") ?? "");
  expect(await other.send(swapped.href)).toMatchObject({
    status: 401,
    text: expect.stringContaining("GitHub refused"),
  });
  expect(other.cookies.has("kotharo-session")).toBe(false);

  const again = await began.authorize("admin");
  expect((await began.send(again)).status).toBe(302);
  expect((await began.send(again)).status).toBe(401);
});

/** Where the first button of an error page leads. */
const wayOn = (html: string) => html.match(/class="btn btn-primary" href="([^"]*)"/)?.[1];

test("after a cancel or a failure of GitHub, signing in again leads to the request", async () => {
  const [client, path] = [new Client(world.app), "/requests/0123456789ab"];
  const again = `/login?next=${encodeURIComponent(path)}`;
  const cancelled = await client.send(await client.authorize("", path));
  expect([cancelled.text, wayOn(cancelled.html)]).toEqual([expect.stringContaining("was cancelled"), again]);

  await world.faults({ rules: [{ method: "GET", path: "^/user$", status: 502 }] });
  const failed = await client.send(await client.authorize("writer", path));
  expect([failed.status, wayOn(failed.html)]).toEqual([502, again]);
  await world.heal();
  expect((await client.send(await client.authorize("writer", path))).location).toBe(path);
});

test("each tab's sign-in leads to its own page, and leaves the other's forms valid", async () => {
  const client = new Client(world.app);
  for (let abandoned = 0; abandoned < 12; abandoned++) await client.send("/login");
  const [first, second] = [await client.authorize("writer", "/repos"), await client.authorize("writer", "/ledger")];
  expect(client.cookies.size).toBe(8);
  expect((await client.send(first)).location).toBe("/repos");
  await client.send("/repos");
  expect((await client.send(second)).location).toBe("/ledger");
  expect((await client.post("/logout")).text).toContain("See what waits");
});

test("an error page leads back to the page that the person came from, and never to another site", async () => {
  const client = await new Client(world.app).signIn("writer");
  const from = async (referer: string) => wayOn((await client.send("/nowhere", { headers: { referer } })).html);
  expect(await from(`${world.app}/ledger?repo=shop`)).toBe("/ledger?repo=shop");
  expect([await from("https://other.example/ledger"), await from(`${world.app}//other.example`)]).toEqual(["/", "/"]);
  const signedOut = await new Client(world.app).post("/logout", {}, { referer: `${world.app}/repos` });
  expect(wayOn(signedOut.html)).toBe("/login?next=%2Frepos");
});

test.each(["https://other.example/", "//other.example", "/\\other.example", "/\t/other.example"])(
  "a sign-in never leads on to %j",
  async (next) => {
    const client = new Client(world.app);
    expect((await client.send(await client.authorize("writer", next))).location).toBe("/");
  },
);

test("an API token opens no session, here or on GitHub's authorize page", async () => {
  const { repo, path } = await waiting();
  const client = new Client(world.app);
  const headers = { authorization: `Bearer ${repo.admin.token}` };
  client.cookies.set("kotharo-session", repo.admin.token);
  expect((await client.send(`${path}?access_token=${repo.admin.token}`, { headers })).location).toMatch(/^\/login/);
  expect((await client.post(path, { says: "yes" }, headers)).status).toBe(401);

  const { location } = await client.send("/login");
  expect((await fetch(location, { headers, redirect: "manual" })).headers.get("location")).toBeNull();
  const state = new URL(location).searchParams.get("state");
  expect((await client.send(`/login/callback?state=${state}&code=${repo.admin.token}`)).status).toBe(401);
});

test("a request that someone cannot read looks like one that does not exist", async () => {
  const { path } = await waiting();
  const stranger = await new Client(world.app).signIn("stranger");
  const [hidden, absent] = [await stranger.send(path), await stranger.send("/requests/0123456789ab")];
  expect([hidden.status, absent.status]).toEqual([404, 404]);
  expect(hidden.html).toBe(absent.html);
  expect((await stranger.post(path, { says: "no" })).status).toBe(404);
  expect((await stranger.send("/requests/%00")).status).toBe(404);
});

test("a form needs its own session's token and this site's origin", async () => {
  const { repo, pr, path } = await waiting();
  const [writer, other] = [await new Client(world.app).signIn("writer"), await new Client(world.app).signIn("writer2")];
  const form = { says: "yes", token: (await writer.send(path)).token };
  expect((await writer.post(path, { ...form, csrf: undefined })).status).toBe(403);
  expect((await writer.post(path, { ...form, csrf: other.csrf })).status).toBe(403);
  expect((await writer.post(path, form, { origin: "https://other.example" })).status).toBe(403);
  expect((await writer.post(path, { ...form, reason: "x".repeat(70_000) })).status).toBe(413);
  await world.settle();
  expect((await repo.check(pr)).conclusion).toBe("action_required");
});

test("pages allow only the app's own script and styles, and cannot be framed or cached", async () => {
  const client = new Client(world.app);
  for (const path of ["/", "/nowhere"]) {
    const { headers, html } = await client.send(path);
    expect(headers.get("content-security-policy")).toMatch(
      /default-src 'none'; script-src 'self'.*frame-ancestors 'none'/,
    );
    expect([headers.get("x-frame-options"), headers.get("cache-control")]).toEqual(["DENY", "no-store"]);
    const style = await client.send(html.match(/"stylesheet" href="([^"]+)"/)?.[1] ?? "");
    expect(style.headers.get("cache-control")).toContain("immutable");
    expect(style.html).toContain(".btn-primary");
  }
});

test("a session outlives a restart, and ends at sign-out", async () => {
  const client = await new Client(world.app).signIn("writer");
  await world.spawnApp();
  expect((await client.send("/passkeys")).status).toBe(200);
  const cookie = client.cookies.get("kotharo-session") ?? "";
  expect((await client.post("/logout")).text).toContain("Sign in with GitHub");
  client.cookies.set("kotharo-session", cookie);
  expect((await client.send("/passkeys")).status).toBe(302);
});

test("the database holds neither the cookie nor the token, and an expired session is none", async () => {
  const client = await new Client(world.app).signIn("writer");
  await withStore(async ({ db }) => {
    const stored = JSON.stringify(await db.selectFrom("sessions").selectAll().execute());
    expect(stored).toContain('"writer"');
    for (const secret of [client.cookies.get("kotharo-session"), ...world.hub.tokens.keys()])
      expect(stored).not.toContain(secret);
    await db.updateTable("sessions").set({ expires_at: Date.now() }).execute();
  }, world.appEnv);
  expect((await client.send("/passkeys")).location).toMatch(/^\/login/);
});

test("when GitHub fails, a page says so and shows nothing", async () => {
  const { path } = await waiting();
  const client = await new Client(world.app).signIn("writer");
  await world.faults({ rules: [{ method: "GET", path: "^/repos/[^/]+/[^/]+$", status: 500 }] });
  const page = await client.send(path);
  expect(page.status).toBe(502);
  expect(page.text).not.toContain("Waiting for a yes");
  expect(wayOn(page.html)).toBe(path);
});

test("a session ends when GitHub no longer takes its token", async () => {
  const { path } = await waiting();
  const client = await new Client(world.app).signIn("writer");
  for (const [token, caller] of world.hub.tokens) {
    if (caller.app === world.hub.app && !caller.installation) world.hub.tokens.delete(token);
  }
  expect((await client.send(path)).location).toMatch(/^\/login/);
  expect(client.cookies.has("kotharo-session")).toBe(false);
});

test("too many sign-ins from one address are refused, and others still get in", async () => {
  const client = new Client(world.app);
  // Enough to pass the limit even if a new minute starts halfway.
  const pages = await Promise.all(Array.from({ length: 122 }, () => client.send("/login")));
  expect(Number(pages.find(({ status }) => status === 429)?.headers.get("retry-after"))).toBeGreaterThan(0);
  expect((await new Client(world.app).send("/login")).status).toBe(302);
});
