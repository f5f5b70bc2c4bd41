import { isDeepStrictEqual } from "node:util";
import type { Installation, Repo } from "../../core/repo.ts";
import { listRepos, readInstallation } from "../../github/installations.ts";
import { markHandled, subjectsWithInputs } from "../../store/inputs.ts";
import { forgetKnownWriters } from "../../store/known-writers.ts";
import {
  activeRepos,
  deactivateRepo,
  findInstallation,
  removeInstallation,
  saveInstallation,
  saveRepo,
  storedRepos,
} from "../../store/repos.ts";
import type { Db, Session } from "../../store/store.ts";
import type { Job } from "../context.ts";
import { callHook } from "../feature.ts";
import { type INSTALLATION, type InputOf, REPO, SWEEP } from "../inputs.ts";
import { isProfileRepo } from "../policy/load.ts";
import { rejudge } from "../rejudge.ts";
import { enqueue, ofInstallation, ofRepo, parseSubjectKey } from "../subjects.ts";
import { lastJudged } from "./repo.ts";
import { runnerOf } from "./run.ts";
import { forgetStall } from "./stalled.ts";

type InstallationJob = Job<InputOf<typeof INSTALLATION>>;

/** If more repos than this change at once, their jobs get background priority, so that answers are not delayed. */
const FEW_REPOS = 10;

/** Brings an installation and its list of repos up to date, and passes on what concerns them all. */
export async function runInstallation(job: InstallationJob): Promise<void> {
  const { store, inputs } = job;
  const installationId = job.subject.id;
  const has = (kind: string): boolean => inputs.some(({ data }) => data.kind === kind);

  // Changes of access or profile are passed on before any call to GitHub, so that an outage cannot delay them.
  await store.transaction(async (session) => {
    if (has("access")) await forgetKnownWriters(session.db, installationId);
    if (has("access")) await callHook(job, "onAccessChanged", session, installationId);
    if (has("profile")) await recheckAll(session, installationId);
    else if (has("access")) await rejudge(session, { installationId }, "with-yes");
    const passedOn = inputs.filter(({ data }) => data.kind !== "sweep");
    await markHandled(session.db, passedOn);
  });

  const installation = await readInstallation(job.api, installationId);
  if (!installation) await store.transaction(({ db }) => uninstall(job, db, installationId));
  else if (installation.suspended) await saveInstallation(store.db, installation);
  else await syncRepos(job, installation);

  if (!has("sweep")) return;
  await enqueue(store, [ofInstallation(SWEEP, installationId)], "background");
  await markHandled(store.db, inputs);
}

/** Queues every repo's job, which rejudges its requests if the policy changed. Those with a yes are queued now. */
async function recheckAll(session: Session, installationId: number): Promise<void> {
  await rejudge(session, { installationId }, "with-yes");
  const subjects = (await activeRepos(session.db, installationId)).map((repo) => ofRepo(REPO, repo));
  await enqueue(session, subjects, "background");
}

async function syncRepos(job: InstallationJob, installation: Installation): Promise<void> {
  const { store, github, config } = job;
  const { id } = installation;
  const before = await findInstallation(store.db, id);
  // Read before GitHub's list, so that a repo added meanwhile is not taken for one that has gone.
  const stored = new Map((await storedRepos(store.db, id)).map((row) => [row.repo.id, row]));
  // Never background priority: if this call were slowed down, later inputs about lost access would wait behind it.
  const listed = await listRepos(await github.asInstallation(id, "live"), id);

  const ids = new Set(listed.map((repo) => repo.id));
  const gone = [...stored.values()].map(({ repo }) => repo).filter((repo) => repo.active && !ids.has(repo.id));
  const changed = listed.filter((repo) => !isDeepStrictEqual(repo, stored.get(repo.id)?.repo));
  const active = listed.filter((repo) => repo.active);
  const arrived = active.filter((repo) => before?.suspended || !stored.get(repo.id)?.repo.active);
  const unchecked = active.filter((repo) => !stored.get(repo.id)?.checked);
  const due = [...new Set([...changed.filter((repo) => repo.active), ...arrived, ...unchecked])];
  const touched = [...gone, ...changed, ...changed.flatMap((repo) => stored.get(repo.id)?.repo ?? [])];
  const profileMoved = touched.some((repo) => isProfileRepo(config, repo));

  await store.transaction(async (session) => {
    await saveInstallation(session.db, installation);
    for (const repo of gone) await removeRepo(job, session.db, repo);
    for (const repo of changed) await saveRepo(session.db, repo);
    await resumeRepos(job, session, arrived);
    // GitHub sent no webhooks while the app was suspended.
    if (before?.suspended) await enqueue(session, [ofInstallation(SWEEP, id)], "background");
    const subjects = due.map((repo) => ofRepo(REPO, repo));
    await enqueue(session, subjects, due.length > FEW_REPOS ? "background" : "live");
    if (before && (profileMoved || before.allRepos !== installation.allRepos)) await recheckAll(session, id);
  });
}

async function uninstall(job: InstallationJob, db: Db, installationId: number): Promise<void> {
  for (const repo of await activeRepos(db, installationId)) await removeRepo(job, db, repo);
  await removeInstallation(db, installationId);
  await forgetStall(db, ofInstallation(SWEEP, installationId));
}

async function removeRepo(job: InstallationJob, db: Db, repo: Repo): Promise<void> {
  if (await deactivateRepo(db, repo)) await callHook(job, "onRepoRemoved", db, repo);
}

/** For repos that the app can reach again: has their requests rejudged, and queues the jobs with pending inputs. */
async function resumeRepos(job: InstallationJob, session: Session, repos: Repo[]): Promise<void> {
  if (repos.length === 0) return;
  for (const { id } of repos) await lastJudged(id).clear(session.db);
  const ids = new Set(repos.map(({ id }) => id));
  const waiting = (await subjectsWithInputs(session.db)).filter(
    (key) => runnerOf(job, key)?.isForRepo && ids.has(parseSubjectKey(key).id),
  );
  await session.addJobs(
    waiting.map((subject) => ({ subject, installationId: job.subject.id, priority: "background" })),
  );
}
