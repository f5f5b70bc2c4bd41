import { z } from "zod";
import type { Repo } from "../core/repo.ts";
import { at } from "./address.ts";
import type { Api } from "./api.ts";
import { statusOf, tolerate } from "./errors.ts";
import { listPulls } from "./list-pulls.ts";
import { retryWhileLagging } from "./read-lag.ts";

export const IssueText = z.object({ title: z.string(), body: z.string() });
export type IssueText = z.infer<typeof IssueText>;

export interface IssueState {
  state: "open" | "closed";
  /** It is neither locked nor nearly full. */
  hasRoom: boolean;
}

/** An issue takes 2,500 comments. The last hundred are left for answers to the cards that it has. */
const NEARLY_FULL = 2400;

/** GitHub's answer for a deleted issue, and for any issue of a repo that has them switched off. */
const GONE = 410;

/** Undefined once it was deleted or moved to another repo. Has the job retried if it may be too new to show. */
export async function readIssue(api: Api, repo: Repo, number: number, openedAt = 0): Promise<IssueState | undefined> {
  try {
    const { data } = await api.rest.issues.get({ ...at(repo), issue_number: number });
    // GitHub redirects to an issue's new home.
    if (!data.repository_url.toLowerCase().endsWith(`/${repo.owner}/${repo.name}`.toLowerCase())) return undefined;
    return { state: data.state === "open" ? "open" : "closed", hasRoom: !data.locked && data.comments < NEARLY_FULL };
  } catch (error) {
    if (statusOf(error) === 404) retryWhileLagging(api, `#${number}`, openedAt);
    if (statusOf(error) === 404 || statusOf(error) === GONE) return undefined;
    throw error;
  }
}

/** Gives its number, or undefined where issues are switched off. */
export async function openIssue(api: Api, repo: Repo, text: IssueText): Promise<number | undefined> {
  return (await tolerate(api.rest.issues.create({ ...at(repo), ...text }), [GONE]))?.data.number;
}

export async function setIssueState(api: Api, repo: Repo, number: number, state: "open" | "closed"): Promise<void> {
  await api.rest.issues.update({ ...at(repo), issue_number: number, state });
}

/** The issue with `marker` in its body, among the latest that `creator` opened. */
export async function findIssue(api: Api, repo: Repo, creator: string, marker: string): Promise<number | undefined> {
  return (await listIssuesBy(api, repo, creator)).find(({ body }) => body?.includes(marker))?.number;
}

/** The last 100 issues that `creator` opened, newest first. */
export async function listIssuesBy(api: Api, repo: Repo, creator: string) {
  const { data } = await api.rest.issues.listForRepo({ ...at(repo), creator, state: "all", per_page: 100 });
  return data.filter(({ user, pull_request }) => !pull_request && user?.login === creator);
}

export async function latestClosedPull(api: Api, repo: Repo): Promise<number | undefined> {
  const pulls = await listPulls(api, repo, { state: "closed", per_page: 20 });
  return pulls.find(({ locked }) => !locked)?.number;
}
