import { atLeast } from "../../core/approval/person.ts";
import { branchRef, type Move, NO_SHA, shortName } from "../../core/refs.ts";
import { bullets, code, count, nameOf, paragraphs } from "../../core/text.ts";
import { isObserved, type PolicyContext } from "../../engine/context.ts";
import { THREAD } from "../../engine/inputs.ts";
import { ofRepo, sendInput } from "../../engine/subjects.ts";
import { readAccess } from "../../github/access.ts";
import { type CommitLine, commitsOnlyIn, pullsFrom } from "../../github/ref-history.ts";
import { BACKUP_DAYS } from "../shared/backups.ts";
import { pullsByCommit } from "../shared/inherited/pull-commits.ts";
import { mergeRequestOf } from "../shared/merge-requests.ts";
import { recordAndReport } from "../shared/reports/record.ts";
import { commitText, refText } from "./view.ts";

const MOST_MENTIONED = 10;

/** Mentions those whose commits a granted rewrite dropped: on the branch's pull request, or else in the problems issue. */
export async function reportDroppedCommits(context: PolicyContext, move: Move, backupId: string): Promise<void> {
  const { api, repo, store } = context;
  const dropped = await othersDroppedCommits(context, move);
  const mentions: string[] = [];
  for (const author of [...new Set(dropped.map((commit) => commit.author))].slice(0, MOST_MENTIONED)) {
    // A commit can name anyone, so only people with write access here are mentioned.
    const access = /^[\w-]+$/.test(author) ? await readAccess(api, repo, author) : undefined;
    if (access && atLeast(access.role, "write") && !access.person.bot) mentions.push(`@${access.person.login}`);
  }
  if (mentions.length === 0 || isObserved(context)) return;

  const branch = shortName(move.ref);
  const pulls = await pullsFrom(api, repo, branch, move.to === NO_SHA ? "closed" : "open");
  // A squash merge leaves the branch's own commits off the default branch, though nothing is lost.
  if (pulls.some(({ merged, head }) => merged && head === move.from)) return;
  const text = `${move.by ? nameOf(move.by) : "Someone"} ${move.to === NO_SHA ? "deleted" : "rewrote"} ${refText(move.ref)} under a grant, which dropped ${count(dropped.length, "commit")} by others.`;
  const lines = dropped.map((commit) => commitText(commit));
  const advice = paragraphs(
    `${mentions.join(" ")}: if that was not meant, comment ${code(`/kotharo restore ${backupId}`)} within ${BACKUP_DAYS} days to put the branch back.`,
    bullets(lines, 10),
  );
  const key = `dropped:${repo.id}:${backupId}`;
  const [pull] = pulls;
  if (!pull) {
    const entry = { key, event: "protection" as const, actor: move.by, names: [branch], detail: text };
    return recordAndReport({ ...context, batchesReports: false }, entry, {
      topic: "problems",
      heading: "Commits were dropped",
      advice,
    });
  }
  const body = paragraphs(`⚠️ ${text}`, advice);
  await store.transaction((session) =>
    sendInput(session, ofRepo(THREAD, repo, pull.number), key, { kind: "reply", body }),
  );
}

/** A commit that comes back with the same author and subject was rebased or amended, and not dropped. */
async function othersDroppedCommits(context: PolicyContext, { from, to, by }: Move): Promise<CommitLine[]> {
  const { api, repo } = context;
  const lost = await commitsOnlyIn(api, repo, from, to === NO_SHA ? branchRef(repo.defaultBranch) : to);
  const byOthers = lost.commits.filter(({ author }) => author.toLowerCase() !== by?.login.toLowerCase());
  const others = await withoutMerged(context, byOthers);
  if (others.length === 0 || to === NO_SHA) return others;
  const gained = (await commitsOnlyIn(api, repo, to, from)).commits;
  return others.filter(
    ({ author, subject }) => !gained.some((one) => one.author === author && one.subject === subject),
  );
}

/** A restack drops the commits of the pull request below, once that has been squashed into the base. */
async function withoutMerged({ repo, store }: PolicyContext, commits: CommitLine[]): Promise<CommitLine[]> {
  const shas = commits.map(({ sha }) => sha);
  const holders = await pullsByCommit(store.db, repo.id, shas);
  const merged = new Set<string>();
  for (const pull of new Set([...holders.values()].flat())) {
    const request = await mergeRequestOf(store.db, repo, pull);
    for (const sha of (request?.state === "done" && request.facts.commits?.shas) || []) merged.add(sha);
  }
  return commits.filter(({ sha }) => !merged.has(sha));
}
