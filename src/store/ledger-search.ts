import { type Expression, type Selectable, type SelectQueryBuilder, sql } from "kysely";
import { z } from "zod";
import { EndState, OPEN_STATES } from "../core/approval/request.ts";
import { NO_SHA, RefSwap } from "../core/refs.ts";
import { readJson } from "./json.ts";
import { repoIdsNamed } from "./overview.ts";
import type { Db } from "./store.ts";
import type { Tables } from "./tables.ts";

export type LedgerRow = Selectable<Tables["ledger"]>;

export interface LedgerFilter {
  /** `owner/name` or a bare name, as the repo is called now or was before. */
  repo?: string;
  /** An app's login needs no `[bot]`. */
  person?: string;
  action?: string;
  /** Any of these. */
  event?: string[];
  /** The start of a SHA. Finds the entries that name that commit, and all of the requests that name it or had it. */
  commit?: string;
  policy?: string;
  /** A grant's whole id. Finds its uses. */
  grant?: string;
  /** From `since`, up to but without `until`. */
  since?: number;
  until?: number;
}

/** A person sees the entries of their repos, and those about their own passkeys. */
export interface Reader {
  id: number;
  repoIds: number[];
}

/** Reads up to `limit` entries past the one with the id `from`. */
export type LedgerPages = (order: "asc" | "desc", limit: number, from?: number) => Promise<LedgerRow[]>;

type Query = SelectQueryBuilder<Tables, "ledger", LedgerRow>;

const Texts = z.array(z.string());
const RefChanges = z.object({ changes: z.array(z.object({ swap: RefSwap })) });

/** Up to this many repos, the index by repo is the fastest way to find their entries. */
const FEW_REPOS = 100;

/** Without a reader it searches everything. */
export async function searchLedger(db: Db, filter: LedgerFilter, reader?: Reader): Promise<LedgerPages> {
  const { repo } = filter;
  const readable = new Set(reader?.repoIds);
  const repoIds = repo ? (await repoIdsNamed(db, repo)).filter((id) => !reader || readable.has(id)) : reader?.repoIds;
  const byRepo = repoIds !== undefined && repoIds.length <= FEW_REPOS;

  const dated = await withinDates(db, filter);
  const uses = db
    .selectFrom("grant_uses")
    .select("key")
    .where("grant_id", "=", filter.grant ?? "");
  let all = filter.grant ? dated.where("key", "in", uses) : dated;
  if (filter.commit)
    all = all.where("id", "in", entriesOfCommit(db, filter.commit, await refRequestsOf(db, filter.commit)));
  const queries = narrow(all, filter, byRepo);
  const parts: Query[] = [];
  if (!repoIds) parts.push(...queries);
  else if (repoIds.length > 0) {
    // Written out, because a person can have more repos than a statement can have parameters.
    const ids = sql.raw(repoIds.map(Number).join());
    const isReadable = sql<boolean>`${byRepo && !filter.commit ? sql`repo_id` : sql`repo_id + 0`} in (${ids})`;
    parts.push(...queries.map((query) => query.where(isReadable)));
  }
  if (reader && !repo) {
    const own = db.selectFrom("ledger").select("id").where("repo_id", "is", null).where("actor_id", "=", reader.id);
    const ids = (await own.execute()).map(({ id }) => id);
    if (ids.length > 0) parts.push(...queries.map((query) => query.where("id", "in", ids)));
  }

  return async (order, limit, from) => {
    const found = await Promise.all(
      parts.map((part) =>
        (from === undefined ? part : part.where("id", order === "asc" ? ">" : "<", from))
          .orderBy("id", order)
          .limit(limit)
          .execute(),
      ),
    );
    return found
      .flat()
      .sort((a, b) => (order === "asc" ? a.id - b.id : b.id - a.id))
      .slice(0, limit);
  };
}

/** The entries for what an operator's exemption let through, on a ref of this name and at this commit. */
export async function exemptedAt(db: Db, repoId: number, name: string, sha: string): Promise<LedgerRow[]> {
  const entries = await db.selectFrom("ledger").selectAll().where("sha", "=", sha).execute();
  return entries.filter((one) => one.repo_id === repoId && one.event === "exempt" && namesOf(one).includes(name));
}

/** Every action that an entry covers. */
export function actionsOf({ id, action, actions }: LedgerRow): string[] {
  return actions ? readJson(Texts, actions, `actions of ledger entry ${id}`) : action ? [action] : [];
}

export function namesOf({ id, names }: LedgerRow): string[] {
  return names ? readJson(Texts, names, `names of ledger entry ${id}`) : [];
}

/**
 * Gives queries whose results together match the filter, with no entry in two of them.
 *
 * SQLite has no statistics to pick an index by, so this steers it. The first filter that is set uses its index, with
 * one query for each value, so that rows come in the order of their ids. `|| ''` stops the others from using theirs.
 */
function narrow(all: Query, { commit, policy, person, action, event }: LedgerFilter, byRepo: boolean): Query[] {
  let query = policy ? all.where("policy", "=", policy) : all;
  const login = person?.toLowerCase();
  const logins = login ? [login, `${login}[bot]`] : undefined;
  const leading = byRepo || commit ? undefined : logins ? "person" : action ? "action" : "event";
  const hasAmongOthers = sql<boolean>`actions is not null and actions like ${`%"${action}"%`}`;

  if (logins && leading !== "person") query = query.where(sql`lower(actor) || ''`, "in", logins);
  if (action && leading !== "action")
    query = query.where(sql<boolean>`(action || '' = ${action} or ${hasAmongOthers})`);
  if (event && leading !== "event") query = query.where(sql`event || ''`, "in", event);

  if (logins && leading === "person") return logins.map((one) => query.where(sql`lower(actor)`, "=", one));
  if (action && leading === "action")
    return [
      query.where("action", "=", action),
      query.where(hasAmongOthers).where(sql`coalesce(action, '')`, "!=", action),
    ];
  return event && leading === "event" ? event.map((one) => query.where("event", "=", one)) : [query];
}

/** The ids of the requests that move a ref to this commit, or delete one there. An entry's `sha` is only its first ref's. */
async function refRequestsOf(db: Db, start: string): Promise<string[]> {
  const candidates = await db
    .selectFrom("requests")
    .select(["id", "facts"])
    // Naming the repos and states lets the index find the few ref requests among all the merges.
    .where("repo_id", "in", db.selectFrom("repos").select("id"))
    .where("state", "in", [...OPEN_STATES, ...EndState.options])
    .where("gate", "=", "ref")
    .where("facts", "like", `%"${start}%`)
    .execute();
  const isAt = ({ from, to }: RefSwap): boolean => (to === NO_SHA ? from : to).startsWith(start);
  return candidates
    .filter(({ id, facts }) => readJson(RefChanges, facts, `request ${id}`).changes.some(({ swap }) => isAt(swap)))
    .map(({ id }) => id);
}

function entriesOfCommit(db: Db, start: string, refRequestIds: string[]): Expression<number> {
  const range = sql`between ${start.padEnd(40, "0")} and ${start.padEnd(40, "f")}`;
  const naming = db.selectFrom("ledger").where(sql<boolean>`(sha ${range} or landed ${range})`);
  // A merge commit brings a pull request's own commits, of which the ledger names only the head.
  const holding = db
    .selectFrom("requests")
    .select("id")
    .where("gate", "=", "merge")
    .where(
      sql<boolean>`(repo_id, thread) in (
        select repo_id, pull from pull_commits where repo_id in (select id from repos) and sha ${range})`,
    );
  let requestIds = naming.select("request_id as id").union(holding);
  if (refRequestIds.length > 0)
    requestIds = requestIds.union(db.selectFrom("requests").select("id").where("id", "in", refRequestIds));
  const ofRequests = db.selectFrom("ledger").select("id").where("request_id", "in", requestIds);
  return sql`${naming.select("id").union(ofRequests)}`;
}

/** Entries are read in the order of their ids, so the dates are first turned into a range of those. */
async function withinDates(db: Db, { since, until }: LedgerFilter): Promise<Query> {
  const all = db.selectFrom("ledger").selectAll();
  if (since === undefined && until === undefined) return all;
  const [from, to] = [since ?? 0, until ?? Number.MAX_SAFE_INTEGER];
  const { first, last } = await db
    .selectFrom("ledger")
    .select(({ fn }) => [fn.min<number | null>("id").as("first"), fn.max<number | null>("id").as("last")])
    .where("at", ">=", from)
    .where("at", "<", to)
    .executeTakeFirstOrThrow();
  return all
    .where("id", ">=", first ?? 0)
    .where("id", "<=", last ?? -1)
    .where(sql`at + 0`, ">=", from)
    .where(sql`at + 0`, "<", to);
}
