import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sql } from "kysely";
import { DEFAULT_RULE } from "../../src/core/policy/match.ts";
import type { Services } from "../../src/engine/services.ts";
import { openStore } from "../../src/service/storage.ts";
import type { Db } from "../../src/store/store.ts";
import { webRoutes } from "../../src/web/routes.ts";

const SIZE = { repos: 3000, requests: 10_000, ledger: 1_000_000 };
const RUNS = 7;
const YEAR_START = Date.UTC(2026, 0, 1);
/** What each account can write to. Every request asks for the team that only `lead` is in. */
const PEOPLE: Record<string, { repos: number; teams: string[] }> = {
  lead: { repos: SIZE.repos, teams: ["platform"] },
  outsider: { repos: SIZE.repos, teams: [] },
  newcomer: { repos: 5, teams: ["platform"] },
};

const PAGES: [page: string, login: string, path: string][] = [
  ["Inbox", "lead", "/"],
  ["Inbox, when none of the requests is theirs", "outsider", "/"],
  ["Inbox, with access to 5 repos", "newcomer", "/"],
  ["Org view", "lead", "/repos"],
  ["Ledger", "lead", "/ledger"],
  ["Ledger, with access to 5 repos", "newcomer", "/ledger"],
  ["Ledger, far back", "lead", "/ledger?before=1000"],
  ["Ledger, one repo", "lead", "/ledger?repo=acme/repo-77"],
  ["Ledger, one person and action", "lead", "/ledger?person=person-7&action=force-push"],
  ["Ledger, one commit", "lead", `/ledger?commit=${"7a120".padStart(40, "0")}`],
  ["Ledger, one day", "lead", "/ledger?since=2026-03-01&until=2026-03-01"],
  ["Ledger, a whole year", "lead", "/ledger?since=2026-01-01"],
  ["Ledger, two common filters that never meet", "lead", "/ledger?action=merge&event=breach"],
  ["Request", "lead", "/requests/000000000001"],
];

export interface PageFigure {
  page: string;
  /** The median, or the only run of a first visit or an export. */
  ms: number;
  /** GitHub calls for one view. */
  calls: number;
}

/** Times the pages on SQLite, in this process, with a GitHub that answers at once. */
export async function benchPages(): Promise<PageFigure[]> {
  const folder = mkdtempSync(join(tmpdir(), "kotharo-pages-"));
  const store = await openStore({ kind: "sqlite", file: join(folder, "kotharo.db") });
  const github = await startGitHub();
  try {
    await store.transaction(({ db }) => fill(db));
    const oauth = { clientId: "id", clientSecret: "secret" };
    const config = { oauth, apiUrl: github.url, webUrl: github.url, publicUrl: "http://localhost" };
    const site = webRoutes({ config, store, log: console } as unknown as Services);

    const cookieOf = (reply: Response) => reply.headers.getSetCookie().at(-1)?.split(";")[0] ?? "";
    const cookies: Record<string, string> = {};
    for (const login of Object.keys(PEOPLE)) {
      const begun = await site.request("/login");
      const state = new URL(begun.headers.get("location") ?? "").searchParams.get("state");
      const headers = { cookie: cookieOf(begun) };
      cookies[login] = cookieOf(await site.request(`/login/callback?code=${login}&state=${state}`, { headers }));
    }

    const view = async (page: string, login: string, path: string): Promise<PageFigure> => {
      const [began, before] = [performance.now(), github.calls()];
      const reply = await site.request(path, { headers: { cookie: cookies[login] ?? "" } });
      if (reply.status !== 200) throw new Error(`${path} answered ${reply.status}`);
      await reply.body?.pipeTo(new WritableStream());
      return { page, ms: Math.round(performance.now() - began), calls: github.calls() - before };
    };
    const figures = [await view("First visit, which reads access to 3,000 repos", "lead", "/")];
    for (const page of PAGES) {
      const runs = [];
      for (let run = 0; run < RUNS; run++) runs.push(await view(...page));
      figures.push(runs.sort((a, b) => a.ms - b.ms)[RUNS >> 1] as PageFigure);
    }
    return [...figures, await view("Export of a million entries as CSV", "lead", "/ledger.csv")];
  } finally {
    github.stop();
    await store.close();
    rmSync(folder, { recursive: true });
  }
}

async function fill(db: Db) {
  const upTo = (last: number) =>
    sql.raw(`with recursive n(i) as (select 1 union all select i + 1 from n where i < ${last})`);
  const repoOf = sql.raw(`(i * 7919 % ${SIZE.repos} + 1)`);
  const item = { id: "merge", action: "merge", kind: "plain", text: "3 commits into `main`" };
  const needs = [{ rule: { ...DEFAULT_RULE, from: ["acme/platform"] }, by: [], met: false }];
  const decision = JSON.stringify({
    verdict: { state: "waiting", items: [{ item, needs, met: false }], answers: [] },
    involved: [],
    handle: "a".repeat(40),
    token: "token",
    dangers: [],
  });
  const view = JSON.stringify({
    requestId: "000000000001",
    url: "http://localhost/requests/000000000001",
    title: "merge `feature` into `main`",
    notes: [],
    change: { from: "b".repeat(40), to: "a".repeat(40), pull: 1 },
    sections: [{ title: "Files", body: "- `src/some/folder/of/the/repo/file.ts`\n".repeat(40) }],
    level: { value: "balanced", origin: { layer: "default" } },
    policy: "0123456789ab",
  });
  await sql`${upTo(SIZE.repos)}
    insert into repos (id, node_id, installation_id, owner, name, default_branch, active, level, level_origin, enforcement)
    select i, i, 1, 'acme', 'repo-' || i, 'main', 1, 'balanced', 'default', 'enforced' from n`.execute(db);
  await sql`${upTo(SIZE.requests)}
    insert into requests (id, repo_id, thread, gate, key, state, content, facts, decision, view, created_at, changed_at)
    select printf('%012x', i), ${repoOf}, i, 'merge', i, 'waiting', '', '{}', ${decision}, ${view}, ${sql.lit(YEAR_START)} + i, 0 from n`.execute(
    db,
  );
  await sql`${upTo(SIZE.ledger)}
    insert into ledger (at, repo_id, repo, thread, request_id, event, action, actor, actor_id, sha, policy, detail)
    select ${sql.lit(YEAR_START)} + i * 30000, ${repoOf}, 'acme/repo-' || ${repoOf}, i % 900, printf('%012x', i / 4),
      case i % 4 when 0 then 'breach' when 1 then 'requested' when 2 then 'approved' else 'done' end,
      case i % 4 when 0 then 'force-push' else 'merge' end, 'person-' || (i % 499), i % 499,
      printf('%040x', i), '0123456789ab', 'Yes to \`merge\` at \`0123456789ab\`, in a comment.' from n`.execute(db);
}

const FILE = { filename: "src/some/folder/of/the/repo/file.ts", status: "modified", additions: 10, deletions: 2 };
/** What a request's page reads of its change, by a part of the path. */
const DETAILS = {
  "/compare/": { files: Array(40).fill(FILE) },
  "/pulls/": { body: "A line of the description.\n".repeat(20) },
  "/check-runs": { total_count: 10, check_runs: Array(10).fill({ name: "test", conclusion: "success" }) },
  "/status": { total_count: 0, statuses: [] },
};

/** Only the calls that the pages make. A sign-in's code, and its token, is the person's login. */
async function startGitHub() {
  let calls = 0;
  const permissions = { push: true };
  const server = createServer(async (request, response) => {
    calls++;
    const { pathname, searchParams } = new URL(request.url ?? "", "http://localhost");
    const code = new URLSearchParams((await request.toArray()).join("")).get("code");
    const login = request.headers.authorization?.split(" ")[1] ?? "";
    const { repos = 0, teams = [] } = PEOPLE[login] ?? {};
    const first = (Number(searchParams.get("page") ?? 1) - 1) * 100;
    const ids = Array.from({ length: Math.max(0, Math.min(100, repos - first)) }, (_, index) => first + index + 1);
    const replies: Record<string, unknown> = {
      "/login/oauth/access_token": { access_token: code },
      "/user": { id: Object.keys(PEOPLE).indexOf(login) + 1, login, type: "User" },
      "/user/teams": teams.map((slug) => ({ slug, organization: { login: "acme" } })),
      "/user/installations": { total_count: 1, installations: [{ id: 1 }] },
      "/user/installations/1/repositories": {
        total_count: repos,
        repositories: ids.map((id) => ({ id, permissions })),
      },
    };
    const details = Object.entries(DETAILS).find(([part]) => pathname.includes(part))?.[1];
    const reply = replies[pathname] ?? details ?? { id: Number(pathname.split("-").at(-1)), permissions };
    response.setHeader("content-type", "application/json").end(JSON.stringify(reply));
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, calls: () => calls, stop: () => server.close().closeAllConnections() };
}
