import { randomUUID } from "node:crypto";
import { isOpen } from "../approval/request.ts";
import {
  findIssue,
  type IssueText,
  latestClosedPull,
  openIssue,
  readIssueState,
  setIssueState,
} from "../github/issues.ts";
import { record } from "../store/ledger.ts";
import { repoSlot, type Slot } from "../store/memory.ts";
import { fullName } from "../store/repos.ts";
import { threadRequests } from "../store/requests.ts";
import { code } from "../views/text.ts";
import type { RepoContext } from "./context.ts";
import { notify } from "./notify.ts";

/** The marker is stored before the issue is opened, so that the issue can be found if GitHub's reply is lost. */
type Kept = { marker: string } | { number: number };

/** The repo has issues switched off, and no pull request can stand in. */
export class NoThread extends Error {}

/**
 * The app's own open issue for `key`: opened, reopened or replaced as needed. Where issues are switched off, the
 * latest closed pull request stands in, as people can still answer there. Without one it throws `NoThread`.
 */
export function ensureIssue(job: RepoContext, key: string, text: IssueText): Promise<number> {
  const { api, repo, store } = job;
  return withIssue(job, key, async (kept) => {
    const known = await knownNumber(job, kept);
    const state = known && (await readIssueState(api, repo, known));
    if (known && state) {
      if (state === "closed") await setIssueState(api, repo, known, "open");
      return known;
    }

    const marker = `<!-- kotharo:issue ${randomUUID()} -->`;
    await kept.set(store.db, { marker });
    const number = await openIssue(api, repo, { title: text.title, body: `${text.body}\n\n${marker}` });
    if (number === undefined) {
      await kept.clear(store.db);
      return standIn(job);
    }
    await kept.set(store.db, { number });
    return number;
  });
}

/** Closes the issue for `key`, if there is one and no request is open in it. */
export function closeIssue(job: RepoContext, key: string): Promise<void> {
  const { api, repo, store } = job;
  return withIssue(job, key, async (kept) => {
    const number = await knownNumber(job, kept);
    if (!number || (await threadRequests(store.db, repo.id, number)).some(({ state }) => isOpen(state))) return;
    if ((await readIssueState(api, repo, number)) === "open") await setIssueState(api, repo, number, "closed");
  });
}

function withIssue<T>({ store, repo }: RepoContext, key: string, work: (kept: Slot<Kept>) => Promise<T>): Promise<T> {
  return store.withLock(`issue:${repo.id}:${key}`, () => work(repoSlot(repo.id, `issue:${key}`)));
}

async function knownNumber({ api, repo, store, github }: RepoContext, kept: Slot<Kept>): Promise<number | undefined> {
  const known = await kept.get(store.db);
  if (!known || "number" in known) return known?.number;
  const number = await findIssue(api, repo, `${(await github.identity()).slug}[bot]`, known.marker);
  if (number) await kept.set(store.db, { number });
  return number;
}

async function standIn(job: RepoContext): Promise<number> {
  const { api, repo, store, github } = job;
  const pull = await latestClosedPull(api, repo);
  const outcome = pull ? `asks and reports in pull request ${pull}` : "has nowhere to ask or report";
  const detail = `${code(fullName(repo))} has issues switched off, so Kotharo ${outcome}. Switch them on in the repo's settings.`;
  const key = `no-issues:${repo.id}:${pull ?? "none"}`;
  await store.transaction(async (session) => {
    if (!(await record(session.db, { key, at: api.now(), event: "protection", repo, thread: pull, detail }))) return;
    await notify(job, session, key, { text: detail, url: `${github.webUrl}/${fullName(repo)}/settings` });
  });
  if (!pull) throw new NoThread(detail);
  return pull;
}
