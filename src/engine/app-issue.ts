import { randomUUID } from "node:crypto";
import { z } from "zod";
import { fullName } from "../core/repo.ts";
import { code, paragraphs } from "../core/text.ts";
import { ownLogin } from "../github/api.ts";
import {
  findIssue,
  type IssueState,
  IssueText,
  latestClosedPull,
  openIssue,
  readIssue,
  setIssueState,
} from "../github/issues.ts";
import { retryWhileLagging, surelyFailed, UNANSWERED_WRITE_MS } from "../github/read-lag.ts";
import { type Checkpoint, checkpoints } from "../store/checkpoints.ts";
import { record } from "../store/ledger.ts";
import { hasOpenRequest } from "../store/requests.ts";
import type { RepoContext } from "./context.ts";
import { callHook } from "./feature.ts";
import { notify } from "./notify.ts";
import { issueFromGap } from "./restore/evidence.ts";

const AppIssue = z.object({
  number: z.number().optional(),
  /** Stored before the issue is opened, so that the issue can be found if GitHub's reply is lost. */
  marker: z.string().optional(),
  /** When it was opened, or may have been. */
  openedAt: z.number().optional(),
  /** The issue that this one replaces. Its holds are copied once the new issue's number is known. */
  replaces: z.number().optional(),
  /** When this key's issue was last replaced because GitHub refused a comment on it. */
  refusedAt: z.number().optional(),
});
type AppIssue = z.infer<typeof AppIssue>;

/** Given to work that holds the lock for one key's issue. */
interface IssueContext extends RepoContext {
  readonly checkpoint: Checkpoint<AppIssue>;
}

const appIssue = checkpoints("repo", "app-issue", AppIssue);
/** By issue number: the key and text that the app opened it with, which a replacement needs. */
const purposeOfIssue = checkpoints("repo", "app-issue-purpose", z.object({ key: z.string(), text: IssueText }));

/** Limits how often an issue is replaced, since the new issue may refuse comments too. */
const BETWEEN_REPLACEMENTS_MS = 3600_000;

/** The repo has issues switched off, and no pull request can stand in. */
export class NoThread extends Error {}

/**
 * The app's own open issue for `key`: opened, reopened, or replaced once it is gone, locked or nearly full. Where
 * issues are switched off, the latest closed pull request stands in, as people can still answer there. Without one it
 * throws `NoThread`.
 */
export function ensureIssue(context: RepoContext, key: string, text: IssueText): Promise<number> {
  const { api, repo, store } = context;
  return withIssue(context, key, async (locked) => {
    const lost = (await locked.checkpoint.get(store.db)) ? undefined : await issueFromGap(context, text.title);
    if (lost) await adopt(locked, lost);
    const known = await knownNumber(locked);
    const issue = known ? await readKnownIssue(locked, known) : undefined;
    if (known && issue?.state === "closed" && issue.hasRoom) await setIssueState(api, repo, known, "open");
    const number = known && issue?.hasRoom ? known : await openNewIssue(locked, text);
    if (number === undefined) return fallBackToPull(context);
    await purposeOfIssue(repo.id, number).set(store.db, { key, text });
    if (known && known !== number && issue?.state === "open" && !(await hasOpenRequest(store.db, repo.id, known))) {
      await setIssueState(api, repo, known, "closed");
    }
    return number;
  });
}

/** Gives the issue that takes over from one of the app's that refused a comment. Undefined for any other thread. */
export async function replaceIssue(context: RepoContext, number: number): Promise<number | undefined> {
  const { api, repo, store } = context;
  const purpose = await purposeOfIssue(repo.id, number).get(store.db);
  if (!purpose) return undefined;
  await withIssue(context, purpose.key, async ({ checkpoint }) => {
    const known = await checkpoint.get(store.db);
    if (known?.number !== number || api.now() - (known.refusedAt ?? 0) < BETWEEN_REPLACEMENTS_MS) return;
    await checkpoint.set(store.db, { replaces: number, refusedAt: api.now() });
  });
  const next = await ensureIssue(context, purpose.key, purpose.text);
  return next === number ? undefined : next;
}

/** The stored number of the issue for `key`. It makes no call to GitHub. */
export async function knownIssue({ store, repo }: RepoContext, key: string): Promise<number | undefined> {
  const known = await appIssue(repo.id, key).get(store.db);
  return known?.number ?? known?.replaces;
}

/** Closes the issue for `key`, if there is one and no request is open in it. */
export function closeIssue(context: RepoContext, key: string): Promise<void> {
  const { api, repo, store } = context;
  return withIssue(context, key, async (locked) => {
    const number = await knownNumber(locked);
    if (!number || (await hasOpenRequest(store.db, repo.id, number))) return;
    if ((await readKnownIssue(locked, number))?.state === "open") await setIssueState(api, repo, number, "closed");
  });
}

function withIssue<T>(context: RepoContext, key: string, work: (locked: IssueContext) => Promise<T>): Promise<T> {
  const { store, repo } = context;
  return store.withLock(`issue:${repo.id}:${key}`, () => work({ ...context, checkpoint: appIssue(repo.id, key) }));
}

async function readKnownIssue(context: IssueContext, number: number): Promise<IssueState | undefined> {
  const { api, repo, store, checkpoint } = context;
  return readIssue(api, repo, number, (await checkpoint.get(store.db))?.openedAt);
}

async function knownNumber(context: IssueContext): Promise<number | undefined> {
  const { api, repo, store, github, checkpoint } = context;
  const known = await checkpoint.get(store.db);
  if (!known?.marker) return known?.number;
  const number = await findIssue(api, repo, await ownLogin(github), known.marker);
  if (number) await adopt(context, number);
  else retryWhileLagging(api, "the app's own issue", known.openedAt ?? 0, UNANSWERED_WRITE_MS);
  return number;
}

/** Returns the new issue's number, or undefined if the repo has issues switched off. */
async function openNewIssue(context: IssueContext, { title, body }: IssueText): Promise<number | undefined> {
  const { api, repo, store, checkpoint } = context;
  const { number: current, replaces = current, refusedAt } = (await checkpoint.get(store.db)) ?? {};
  const marker = `<!-- kotharo:issue ${randomUUID()} -->`;
  const saveAttempt = (openedAt?: number): Promise<void> =>
    checkpoint.set(store.db, { marker, replaces, refusedAt, openedAt });
  await saveAttempt(api.now());
  const follows = replaces !== undefined && `This issue takes over from #${replaces}.`;
  const number = await openIssue(api, repo, { title, body: paragraphs(body, follows, marker) }).catch(
    async (error: unknown) => {
      await saveAttempt(surelyFailed(error) ? undefined : api.now());
      throw error;
    },
  );
  await (number === undefined ? checkpoint.clear(store.db) : adopt(context, number));
  return number;
}

function adopt(context: IssueContext, number: number): Promise<void> {
  const { api, store, repo, checkpoint } = context;
  return store.transaction(async ({ db }) => {
    const { replaces, refusedAt } = (await checkpoint.get(db)) ?? {};
    if (replaces) await callHook(context, "onIssueReplaced", db, repo, replaces, number);
    await checkpoint.set(db, { number, refusedAt, openedAt: api.now() });
  });
}

async function fallBackToPull(context: RepoContext): Promise<number> {
  const { api, repo, store, github } = context;
  const pull = await latestClosedPull(api, repo);
  const outcome = pull ? `asks and reports in pull request ${pull}` : "has nowhere to ask or report";
  const detail = `${code(fullName(repo))} has issues switched off, so Kotharo ${outcome}. Switch them on in the repo's settings.`;
  const key = `no-issues:${repo.id}:${pull ?? "none"}`;
  await store.transaction(async (session) => {
    if (!(await record(session.db, { key, at: api.now(), event: "protection", repo, thread: pull, detail }))) return;
    await notify(context, session, key, { text: detail, url: `${github.webUrl}/${fullName(repo)}/settings` });
  });
  if (!pull) throw new NoThread(detail);
  return pull;
}
