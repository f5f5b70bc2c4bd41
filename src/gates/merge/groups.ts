import { repoSlot, type Slot } from "../../store/memory.ts";
import type { Repo } from "../../store/repos.ts";
import type { Db } from "../../store/store.ts";

/** A merge queue's trial merge of one pull request and all those ahead of it. */
export interface Group {
  sha: string;
  ref: string;
  base: string;
  /** Goes up after each failure, so that a pass never rests on a reading from before an outage. */
  round: number;
}

export function groupsOf(repo: Repo): Slot<Group[]> {
  return repoSlot(repo.id, "merge-groups");
}

export async function hasGroups(db: Db, repo: Repo): Promise<boolean> {
  return ((await groupsOf(repo).get(db)) ?? []).length > 0;
}
