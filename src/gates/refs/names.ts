import { patternsOf } from "../../policy/match.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Repo } from "../../store/repos.ts";

/** A push to this followed by a branch's name asks to force-push that branch. */
export const STAGING_PREFIX = "kotharo/force/";
export const HANDOFF_BRANCH = "kotharo/handoff";
const QUEUE_PREFIX = "gh-readonly-queue/";

export type RefClass = "tag" | "long-lived" | "short-lived" | "handoff" | "staging" | "queue";

export function branchRef(name: string): string {
  return `refs/heads/${name}`;
}

export function tagRef(name: string): string {
  return `refs/tags/${name}`;
}

export function isTag(ref: string): boolean {
  return ref.startsWith("refs/tags/");
}

/** A branch's or a tag's name as people type it. */
export function shortName(ref: string): string {
  return ref.replace(/^refs\/(heads|tags)\//, "");
}

/** Whether a ref is a branch or a tag. A merge queue's branches are GitHub's own business. */
export function isWatched(ref: string): boolean {
  return isTag(ref) || (ref.startsWith(branchRef("")) && !ref.startsWith(branchRef(QUEUE_PREFIX)));
}

export function classOf({ policy, repo }: { policy: Policy; repo: Repo }, ref: string): RefClass {
  const name = shortName(ref);
  if (isTag(ref)) return "tag";
  if (name === HANDOFF_BRANCH) return "handoff";
  if (name.startsWith(STAGING_PREFIX)) return "staging";
  if (name.startsWith(QUEUE_PREFIX)) return "queue";
  return patternsOf(policy, repo.defaultBranch, name).length > 0 ? "long-lived" : "short-lived";
}
