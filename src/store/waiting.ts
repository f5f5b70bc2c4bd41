import { setImmediate as pause } from "node:timers/promises";
import { sql } from "kysely";
import { Decision } from "../core/cards/view.ts";
import { slices } from "../core/lists.ts";
import type { Request } from "../core/request.ts";
import { readJson } from "./json.ts";
import { toRequest } from "./requests.ts";
import type { Db } from "./store.ts";

const BATCH = 200;

export interface Waiting {
  id: string;
  repoId: number;
  createdAt: number;
  version: number;
  /** Missing until someone has listed its repo, and for a request that its gate has yet to read. */
  decision?: Decision;
}

/**
 * The waiting requests, kept in this process. A total has to weigh every decision, and checking 10,000 against their
 * schema takes half a second, so a decision is read again only when its request's `version` has changed.
 */
export class WaitingRequests {
  #stamp = "";
  #all: Waiting[] = [];

  /** Oldest first, with their decisions, and as current as the database. */
  async inRepos(db: Db, repoIds: ReadonlySet<number>): Promise<Waiting[]> {
    const wanted = (await this.#list(db)).filter(({ repoId }) => repoIds.has(repoId));
    const unread = wanted.filter(({ decision }) => !decision);
    for (const batch of slices(unread, BATCH)) {
      await readDecisions(db, batch);
      // SQLite blocks the event loop, so let webhooks in between batches.
      await pause();
    }
    return wanted;
  }

  async #list(db: Db): Promise<Waiting[]> {
    const waiting = db.selectFrom("requests").where("state", "=", "waiting");
    const totals = waiting.select(({ fn }) => [fn.countAll().as("count"), fn.sum("version").as("sum")]);
    const stamp = JSON.stringify(await totals.executeTakeFirst());
    if (stamp === this.#stamp) return this.#all;

    const rows = await waiting
      .select(["id", "repo_id as repoId", "created_at as createdAt", "version"])
      .orderBy("created_at")
      .orderBy("id")
      .execute();
    const known = new Map(this.#all.map((one) => [one.id, one]));
    this.#all = rows.map((row) => {
      const before = known.get(row.id);
      return before?.version === row.version ? before : row;
    });
    this.#stamp = stamp;
    return this.#all;
  }
}

async function readDecisions(db: Db, batch: Waiting[]): Promise<void> {
  const ids = batch.map(({ id }) => id);
  const rows = await db.selectFrom("requests").select(["id", "decision"]).where("id", "in", ids).execute();
  const stored = new Map(rows.map(({ id, decision }) => [id, decision]));
  for (const one of batch) {
    const json = stored.get(one.id);
    if (json) one.decision = readJson(Decision, json, `decision of request ${one.id}`);
  }
}

/** Those of these requests that still wait, in the order given, each with its repo's `owner/name`. */
export async function stillWaiting(db: Db, ids: string[]): Promise<(Request & { repo: string })[]> {
  if (ids.length === 0) return [];
  const rows = await db
    .selectFrom("requests")
    .innerJoin("repos", "repos.id", "requests.repo_id")
    .selectAll("requests")
    .select(sql<string>`owner || '/' || name`.as("repo"))
    .where("requests.id", "in", ids)
    .execute();
  return rows
    .filter(({ state }) => state === "waiting")
    .map((row) => ({ ...toRequest(row), repo: row.repo }))
    .sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
}
