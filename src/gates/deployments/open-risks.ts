import type { Item } from "../../approval/request.ts";
import { type CommitPull, readPullLabels } from "../../github/shipped.ts";
import type { RepoContext } from "../../jobs/context.ts";
import { repoScope, repoSlot, type Slot } from "../../store/memory.ts";
import { type Request, requestByKey } from "../../store/requests.ts";
import { list } from "../../views/text.ts";
import { riskItem, risksOf, risksOfPull } from "../risks.ts";
import type { DeployFacts, Range, ThreadRisk } from "./facts.ts";

/** Where a deployment is asked about. `pull` is set when that is a pull request. */
export interface Home {
  thread?: number;
  pull?: Pick<CommitPull, "number" | "nodeId">;
}

/** The risk gates of a deployment's own thread and of the pull requests that it brings, released or not. */
export async function findRisks(
  job: RepoContext,
  home: Home,
  range: Range,
  seen: ThreadRisk[] = [],
): Promise<ThreadRisk[]> {
  const pulls = [...(home.pull ? [home.pull] : []), ...range.pulls];
  const threads = [
    home.thread ?? [],
    pulls.map(({ number }) => number),
    range.cutOff ? await mergedWithRisks(job) : [],
  ].flat();
  const found = [...seen];
  for (const thread of new Set(threads)) {
    found.push(...(await risksOf(job.store.db, job.repo.id, thread)).map((risk) => ({ ...risk, thread })));
  }
  const labelled = await readPullLabels(job.api, [...new Set(pulls.map(({ nodeId }) => nodeId))]);
  for (const pull of labelled) {
    found.push(
      ...(await risksOfPull(job.store.db, job.repo.id, pull)).map((risk) => ({ ...risk, thread: pull.number })),
    );
  }

  const all = new Map<string, ThreadRisk>();
  for (const risk of found) if (!all.has(`${risk.thread} ${risk.id}`)) all.set(`${risk.thread} ${risk.id}`, risk);
  return [...all.values()];
}

/** One item for each name among the gates that are still open. */
export async function openRiskItems(
  job: RepoContext,
  thread: number | undefined,
  risks: ThreadRisk[],
): Promise<Item[]> {
  const texts = new Map<string, string[]>();
  for (const risk of risks) {
    if (await isReleased(job, risk)) continue;
    const id = nameOnCard(risk, thread);
    texts.set(id, [...(texts.get(id) ?? []), id === risk.id ? risk.text : `${risk.text}, on #${risk.thread}`]);
  }
  return [...texts].map(([id, where]) => riskItem({ id, text: list(where, 5) }));
}

/** Once a hold in a standing issue has been released by name, later deployments do not wait for it. */
export async function keepReleased(job: RepoContext, { thread, facts, view }: Request<DeployFacts>): Promise<void> {
  const met = (view?.verdict.items ?? []).filter((entry) => entry.met).map(({ item }) => item.id);
  const ids = facts.risks.filter((risk) => risk.thread === thread && met.includes(risk.id)).map(({ id }) => id);
  if (ids.length === 0) return;
  const kept = releasedSlot(job, thread);
  await kept.set(job.store.db, [...new Set([...((await kept.get(job.store.db)) ?? []), ...ids])]);
}

// Holds are numbered within their thread, so those of other threads need a longer name.
function nameOnCard({ id, thread }: ThreadRisk, own: number | undefined): string {
  return thread === own || id.startsWith("risk:") ? id : `pr-${thread}-${id}`;
}

async function isReleased(job: RepoContext, { id, thread }: ThreadRisk): Promise<boolean> {
  const merge = await requestByKey(job.store.db, job.repo.id, "merge", String(thread));
  if (merge?.view?.verdict.items.some(({ item, met }) => item.id === id && met)) return true;
  // An open pull request can get new commits, which a yes for an earlier deployment has not seen.
  const settled = !merge || merge.state === "done" || merge.state === "closed";
  return settled && ((await releasedSlot(job, thread).get(job.store.db)) ?? []).includes(id);
}

function releasedSlot({ repo }: RepoContext, thread: number): Slot<string[]> {
  return repoSlot(repo.id, `released:${thread}`);
}

/** When the range is too long to list, any merged pull request may be in it. */
async function mergedWithRisks({ store, repo }: RepoContext): Promise<number[]> {
  const rows = await store.db
    .selectFrom("memory")
    .select("key")
    .where("scope", "=", repoScope(repo.id))
    .where("key", "like", "risks:%")
    .execute();
  const merged: number[] = [];
  for (const thread of rows.map(({ key }) => key.slice("risks:".length))) {
    if ((await requestByKey(store.db, repo.id, "merge", thread))?.state === "done") merged.push(Number(thread));
  }
  return merged;
}
