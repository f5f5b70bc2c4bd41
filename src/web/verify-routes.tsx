import { randomUUID } from "node:crypto";
import { Hono } from "hono";
import { VERIFY, type Verification, verifications } from "../audit/feature.ts";
import { shortName } from "../core/refs.ts";
import { fullName, type Repo } from "../core/repo.ts";
import { parseSince, SINCE_MUST_BE } from "../core/since.ts";
import { oneLine } from "../core/text.ts";
import { ofRepo, sendInput } from "../engine/subjects.ts";
import { repoIdsNamed } from "../store/overview.ts";
import { findRepo } from "../store/repos.ts";
import { accessOf } from "./access.ts";
import { formOf, notFound, type Site, type Visit, type WebEnv } from "./context.ts";
import { ReportPage, VerifyPage } from "./pages/verify.tsx";
import { pageOf } from "./paging.ts";
import { byPerson, perMinute } from "./rate-limit.ts";
import { signedIn } from "./session.ts";

/** One report can cost 200 calls of the installation's hourly limit. */
const REPORTS_A_MINUTE = 5;

/** `kotharo audit verify` on the web, for anyone who has been given read access to the repo. */
export function verifyRoutes(): Site {
  return new Hono<WebEnv>()
    .use(signedIn)
    .get("/", (c) => c.html(<VerifyPage visitor={c.var.visitor} typed={c.req.query()} />))
    .post("/", perMinute(REPORTS_A_MINUTE, byPerson), start)
    .get("/:repo{[0-9]{1,15}}", show)
    .get("/:repo{[0-9]{1,15}}/report.jsonl", download);
}

async function start(c: Visit): Promise<Response> {
  const { visitor, services } = c.var;
  const form = await formOf(c);
  const field = (name: string): string => oneLine(form.get(name) ?? "");
  const typed = { repo: field("repo"), branch: field("branch"), since: field("since") };
  const fail = (fault: string) => c.html(<VerifyPage {...{ visitor, typed, fault }} />, 400);

  const named = await Promise.all((await repoIdsNamed(services.store.db, typed.repo)).map((id) => readableRepo(c, id)));
  // A former name must not lead to another repo than the one that has the name now.
  const readable = named.filter((one) => one !== undefined);
  const [repo, another] = readable.filter((one) => isCalled(one, typed.repo));
  const [renamed] = readable;
  if (!repo && renamed) {
    const fault = `${typed.repo} is now called ${fullName(renamed)}. Press Verify to check that repo.`;
    return c.html(<VerifyPage {...{ visitor, typed: { ...typed, repo: fullName(renamed) }, fault }} />, 400);
  }
  if (!repo) return fail("You can read no repo of that name that has Kotharo.");
  if (another && !typed.repo.includes("/")) return fail("Several repos have that name. Give it as owner/name.");
  const since = typed.since ? parseSince(typed.since, Date.now()) : undefined;
  if (typed.since && since === undefined) return fail(`Since ${SINCE_MUST_BE}.`);

  const asked = { id: randomUUID(), at: Date.now(), branch: shortName(typed.branch || repo.defaultBranch), since };
  await services.store.transaction(async (session) => {
    await verifications(repo.id, visitor.person.id).set(session.db, { ...asked, commitsRead: 0 });
    await sendInput(session, ofRepo(VERIFY, repo, visitor.person.id), asked.id, asked);
  });
  return c.redirect(`/verify/${repo.id}`, 303);
}

function isCalled(repo: Repo, typed: string): boolean {
  return [repo.name, fullName(repo)].some((name) => name.toLowerCase() === typed.toLowerCase());
}

async function show(c: Visit): Promise<Response> {
  const { visitor, services } = c.var;
  const { repo, verification } = await ownVerification(c);
  const all = verification.report?.rows ?? [];
  const lacking = all.filter(({ verdict }) => verdict === "unapproved");
  const sorted = [...lacking, ...all.filter(({ verdict }) => verdict !== "unapproved")];
  const { rows, paging } = pageOf(c, sorted);
  const result = { repo, verification, rows, paging, webUrl: services.config.webUrl };
  return c.html(<ReportPage visitor={visitor} result={result} />);
}

async function download(c: Visit): Promise<Response> {
  const { rows } = (await ownVerification(c)).verification.report ?? notFound();
  return c.body(rows.map((row) => `${JSON.stringify(row)}\n`).join(""), 200, {
    "content-type": "application/jsonl; charset=utf-8",
    "content-disposition": 'attachment; filename="kotharo-audit.jsonl"',
  });
}

async function ownVerification(c: Visit): Promise<{ repo: Repo; verification: Verification }> {
  const repo = (await readableRepo(c, Number(c.req.param("repo")))) ?? notFound();
  const verification = await verifications(repo.id, c.var.visitor.person.id).get(c.var.services.store.db);
  return { repo, verification: verification ?? notFound() };
}

async function readableRepo(c: Visit, id: number): Promise<Repo | undefined> {
  const repo = (await accessOf(c)).roles.has(id) ? await findRepo(c.var.services.store.db, id) : undefined;
  return repo?.active ? repo : undefined;
}
