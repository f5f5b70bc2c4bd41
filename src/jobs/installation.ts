import { isDeepStrictEqual } from "node:util";
import { judgedSlot } from "../gates/protection/state.ts";
import { listRepos, readInstallation } from "../github/installations.ts";
import { markHandled } from "../store/inputs.ts";
import { deactivateRepo, removeInstallation, storedRepos, subjectsWithInputs } from "../store/protection.ts";
import { forgetRefs } from "../store/ref-memory.ts";
import {
  activeRepos,
  findInstallation,
  type Installation,
  type Repo,
  saveInstallation,
  saveRepo,
} from "../store/repos.ts";
import type { Db, Session } from "../store/store.ts";
import type { JobContext } from "./context.ts";
import { isProfileRepo } from "./policy.ts";
import { rejudge } from "./rejudge.ts";
import { dirty, ofInstallation, ofRepo, parseSubject } from "./subjects.ts";

/** More repos than this at once are a roll-out, which must not hold up answers. */
const FEW = 10;

/** Brings an installation and its list of repos up to date, and passes on what concerns them all. */
export async function runInstallation(job: JobContext<"installation">): Promise<void> {
  const { store, inputs } = job;
  const installationId = job.subject.id;
  const has = (kind: string): boolean => inputs.some(({ data }) => data.kind === kind);

  // These need no call, so they go first: an outage must not delay them.
  await store.transaction(async (session) => {
    if (has("profile")) await recheckAll(session, installationId);
    else if (has("access")) await rejudge(session, { installationId }, "with-yes");
    const passedOn = inputs.filter(({ data }) => data.kind !== "sweep");
    await markHandled(session.db, passedOn);
  });

  const installation = await readInstallation(job.api, installationId);
  if (!installation) await store.transaction(({ db }) => uninstall(db, installationId));
  else if (installation.suspended) await saveInstallation(store.db, installation);
  else await syncRepos(job, installation);

  if (!has("sweep")) return;
  await dirty(store, [ofInstallation("sweep", installationId)], "background");
  await markHandled(store.db, inputs);
}

/** Each repo's job passes a new policy on to its open requests. Those with a yes cannot wait for that. */
async function recheckAll(session: Session, installationId: number): Promise<void> {
  await rejudge(session, { installationId }, "with-yes");
  const subjects = (await activeRepos(session.db, installationId)).map((repo) => ofRepo("repo", repo));
  await dirty(session, subjects, "background");
}

async function syncRepos(job: JobContext<"installation">, installation: Installation): Promise<void> {
  const { store, github, config } = job;
  const { id } = installation;
  const before = await findInstallation(store.db, id);
  // Read before GitHub's list, so that a repo added meanwhile is not taken for one that has gone.
  const stored = new Map((await storedRepos(store.db, id)).map((row) => [row.repo.id, row]));
  // Always live: while this job waited its turn, news of lost access would wait behind it.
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
    for (const repo of gone) await release(session.db, repo);
    for (const repo of changed) await saveRepo(session.db, repo);
    await wake(session, arrived, id);
    // GitHub sent no webhooks while the app was suspended.
    if (before?.suspended) await dirty(session, [ofInstallation("sweep", id)], "background");
    const subjects = due.map((repo) => ofRepo("repo", repo));
    await dirty(session, subjects, due.length > FEW ? "background" : "live");
    if (before && (profileMoved || before.allRepos !== installation.allRepos)) await recheckAll(session, id);
  });
}

async function uninstall(db: Db, installationId: number): Promise<void> {
  for (const repo of await activeRepos(db, installationId)) await release(db, repo);
  await removeInstallation(db, installationId);
}

/** What happens to a repo while the app is not installed on it is no breach. */
async function release(db: Db, repo: Repo): Promise<void> {
  if (await deactivateRepo(db, repo)) await forgetRefs(db, repo.id);
}

/** Repos that were out of reach are read as if for the first time, and what waited for them is handled. */
async function wake(session: Session, repos: Repo[], installationId: number): Promise<void> {
  if (repos.length === 0) return;
  for (const { id } of repos) await judgedSlot(id).clear(session.db);
  const ids = new Set(repos.map(({ id }) => id));
  const waiting = (await subjectsWithInputs(session.db))
    .map((key) => parseSubject(key, installationId))
    .filter(({ kind, id }) => ids.has(id) && !["app", "installation", "notices"].includes(kind));
  await dirty(session, waiting, "background");
}
