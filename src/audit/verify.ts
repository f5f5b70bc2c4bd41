import type { RepoContext } from "../engine/context.ts";
import { mergeRequestOf } from "../gates/shared/merge-requests.ts";
import { listPushes, readLoggedTip } from "../github/branch-log.ts";
import { CommitGraph } from "../github/commit-graph.ts";
import { findBaseline } from "../store/baselines.ts";
import { isBeforeInstall, rowsBeforeInstall } from "./before-install.ts";
import { Judge } from "./judge.ts";
import type { Report, Row } from "./report.ts";
import { isCreation, Timeline, timeOf } from "./timeline.ts";

export interface VerifyOptions {
  branch: string;
  /** Leaves out what GitHub says happened before then. */
  since?: number;
  onProgress(commitsRead: number): Promise<void>;
}

/** Finds the yes behind each change to a branch. It throws unless it could read them all, so a report is always whole. */
export async function verifyBranch(context: RepoContext, options: VerifyOptions): Promise<Report> {
  const { api, repo, store } = context;
  const { branch, since = Number.NEGATIVE_INFINITY, onProgress } = options;
  const baseline = await findBaseline(store.db, repo.id);
  if (!baseline) throw new Error("Kotharo has not read this repo's branches yet. Try again once the server has.");
  const start = Math.max(since, baseline.at);
  const tip = await readLoggedTip(api, repo, branch);
  const graph = new CommitGraph(api, repo, onProgress);
  const timeline = new Timeline({
    graph,
    defaultBranch: repo.defaultBranch,
    pushesTo: (name) => listPushes(api, repo, name, start),
    targetOf: async ({ number, base }) => (await mergeRequestOf(store.db, repo, number))?.facts.base ?? base,
    wasTip: (sha) => Object.values(baseline.tips ?? {}).includes(sha),
  });
  const judge = new Judge(context, timeline, branch, start);

  const rows: Row[] = [];
  // A branch gets all its starting commits when it is made, so `since` cannot excuse them by their age. This is true
  // from a branch's creation back to the first of those commits that has a yes.
  let isFreshCopy = false;
  for await (const step of timeline.from(branch, tip)) {
    const isOld = (timeOf(step) ?? since) < since;
    if (isOld && !isFreshCopy) break;
    if (!(await judge.hasRecordOf(step)) && (await isBeforeInstall(context, baseline, step, { branch, isFreshCopy }))) {
      if (since <= baseline.at) for (const row of await rowsBeforeInstall(graph, step.sha, since)) rows.push(row);
      break;
    }
    const found = await judge.rowsOf(step);
    isFreshCopy = isCreation(step) || (isFreshCopy && found.every(({ verdict }) => verdict === "unapproved"));
    if (isOld && !isFreshCopy) break;
    for (const row of found) rows.push(row);
  }
  await graph.confirmMerges();
  return { branch, tip, rows, restored: judge.restored };
}
