import type { Person } from "../approval/person.ts";
import type { Repo } from "../store/repos.ts";
import { personOf } from "./actors.ts";
import { at } from "./address.ts";
import type { Api } from "./api.ts";
import type { RefSwap } from "./refs.ts";

/** A change of a ref that has happened. What is missing is not known. */
export interface Move extends RefSwap {
  by?: Person;
  /** It dropped commits. */
  forced?: boolean;
  /** GitHub made it by merging, as against someone pushing. */
  merged?: boolean;
}

/** The last 100 moves of a ref, newest first. GitHub keeps none for tags. */
export async function listMoves(api: Api, repo: Repo, ref: string): Promise<(Move & { at: number })[]> {
  if (!ref.startsWith("refs/heads/")) return [];
  const { data } = await api.rest.repos.listActivities({ ...at(repo), ref, per_page: 100 });
  return data.map(({ before, after, actor, activity_type, timestamp }) => ({
    ref,
    from: before,
    to: after,
    by: actor ? personOf(actor) : undefined,
    forced: activity_type === "force_push",
    merged: activity_type === "pr_merge" || activity_type === "merge_queue_merge",
    at: Date.parse(timestamp),
  }));
}
