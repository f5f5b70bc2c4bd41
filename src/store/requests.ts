import { randomBytes, randomInt } from "node:crypto";
import { type Selectable, sql } from "kysely";
import { z } from "zod";
import { EndState, isOpen, OPEN_STATES } from "../core/approval/request.ts";
import { Decision, Display } from "../core/cards/view.ts";
import { type Draft, REQUEST_ID_LENGTH, type Request } from "../core/request.ts";
import { checkStored, readJson } from "./json.ts";
import type { Db } from "./store.ts";
import type { Tables } from "./tables.ts";

type Row = Selectable<Tables["requests"]>;
type Query = ReturnType<typeof inRepo>;

const State = z.enum([...OPEN_STATES, ...EndState.options]);

/** One gate's requests, each checked against that gate's schema as it is read. */
export interface GateRequests<R extends Request> {
  gate: string;
  check(request: Request): R;
  /** Gives the request with the draft's key. If there is none it makes one, which is stale until it has been read. */
  add(db: Db, draft: Draft<R>): Promise<R>;
  find(db: Db, id: string): Promise<R | undefined>;
  byKey(db: Db, repoId: number, key: string): Promise<R | undefined>;
  forSha(db: Db, repoId: number, sha: string): Promise<R[]>;
  changedSince(db: Db, repoId: number, since: number): Promise<R[]>;
  open(db: Db, repoId: number): Promise<R[]>;
  /**
   * The open requests whose facts hold one of these values anywhere, in the same letter case, and perhaps a few more.
   * It saves parsing all the others.
   */
  openWith(db: Db, repoId: number, ...values: (string | number)[]): Promise<R[]>;
  /** How many are open and not denied. */
  countUndenied(db: Db, repoId: number): Promise<number>;
}

/** `schema` checks a request's `facts` and, for a gate whose requests always have one, its `thread`. */
export function gateRequests<Own>(gate: string, schema: z.ZodType<Own>): GateRequests<Request & Own> {
  const check = (request: Request): Request & Own => ({
    ...request,
    ...checkStored(schema, request, `request ${request.id}`),
  });
  const select = async (db: Db, repoId: number, narrow: (query: Query) => Query): Promise<(Request & Own)[]> =>
    (await narrow(inRepo(db, repoId).where("gate", "=", gate)).execute()).map(toRequest).map(check);

  return {
    gate,
    check,
    async add(db, draft) {
      const known = await this.byKey(db, draft.repoId, draft.key);
      if (known) return known;
      const id = randomBytes(REQUEST_ID_LENGTH / 2).toString("hex");
      const request: Request = { ...draft, id, gate, state: "waiting", content: "", changedAt: draft.createdAt };
      await db
        .insertInto("requests")
        .values({ ...toRow(request), stale: 1 })
        .execute();
      return check(request);
    },
    async find(db, id) {
      const request = await findRequest(db, id);
      return request?.gate === gate ? check(request) : undefined;
    },
    byKey: async (db, repoId, key) => (await select(db, repoId, (all) => all.where("key", "=", key)))[0],
    forSha: (db, repoId, sha) => select(db, repoId, (all) => all.where("sha", "=", sha)),
    changedSince: (db, repoId, since) => select(db, repoId, (all) => all.where("changed_at", ">=", since)),
    open: (db, repoId) => select(db, repoId, (all) => all.where("state", "in", OPEN_STATES)),
    openWith(db, repoId, ...values) {
      // In a pattern, `_` stands for any one character, and so for the two that would have a meaning of their own.
      const patterns = values.map((value) => `%${JSON.stringify(value).replace(/[%\\]/g, "_")}%`);
      return select(db, repoId, (all) =>
        all.where("state", "in", OPEN_STATES).where((is) => is.or(patterns.map((one) => is("facts", "like", one)))),
      );
    },
    async countUndenied(db, repoId) {
      const { count } = await db
        .selectFrom("requests")
        .select(({ fn }) => fn.countAll().as("count"))
        .where(({ and }) => and({ repo_id: repoId, gate }))
        .where("state", "in", OPEN_STATES)
        .where("state", "<>", "denied")
        .executeTakeFirstOrThrow();
      return Number(count);
    },
  };
}

/** Only the job that looks after the request may call this. */
export async function saveRequest(db: Db, request: Request): Promise<void> {
  await db.updateTable("requests").set(toRow(request)).where("id", "=", request.id).execute();
}

export async function saveCard(db: Db, id: string, card: string): Promise<void> {
  await db.updateTable("requests").set({ card }).where("id", "=", id).execute();
}

export async function findRequest(db: Db, id: string): Promise<Request | undefined> {
  const row = await db.selectFrom("requests").selectAll().where("id", "=", id).executeTakeFirst();
  return row && toRequest(row);
}

/** A thread's open requests, oldest first, and then the ten that ended last. */
export async function threadRequests(db: Db, repoId: number, thread: number): Promise<Request[]> {
  const all = inRepo(db, repoId).where("thread", "=", thread);
  const open = await all.where("state", "in", OPEN_STATES).orderBy("created_at").orderBy("id").execute();
  const ended = await all.where("state", "not in", OPEN_STATES).orderBy("changed_at", "desc").limit(10).execute();
  return [...open, ...ended].map(toRequest);
}

export async function newestOpenRequests(db: Db, repoId: number, limit: number): Promise<Request[]> {
  const open = inRepo(db, repoId).where("state", "in", OPEN_STATES);
  return (await open.orderBy("created_at", "desc").orderBy("id").limit(limit).execute()).map(toRequest);
}

/** A request without its JSON. */
export type RequestStatus = Pick<Request, "id" | "gate" | "state" | "card"> & { stale: number };

/** The requests that one job looks after: those of a thread, or one that has no thread. */
export type RequestPlace = { thread: number } | { id: string };

/** The requests of a thread, or the one with an id, that are open or still have to be tidied up. Oldest first. */
export async function unfinishedRequests(db: Db, repoId: number, place: RequestPlace): Promise<RequestStatus[]> {
  const rows = await db
    .selectFrom("requests")
    .select(["id", "gate", "state", "card", "stale"])
    .where(({ and }) => and({ repo_id: repoId, ...place }))
    .where((is) => is("state", "in", OPEN_STATES).or("stale", ">", 0))
    .orderBy("created_at")
    .orderBy("id")
    .execute();
  return rows.map((row) => ({ ...row, state: State.parse(row.state), card: row.card ?? undefined }));
}

export async function hasOpenRequest(db: Db, repoId: number, thread: number): Promise<boolean> {
  return (await unfinishedRequests(db, repoId, { thread })).some(({ state }) => isOpen(state));
}

/** Marks these requests to be read again at their job's next run. */
export async function markStale(db: Db, ids: string[]): Promise<void> {
  // One order for all transactions, so that PostgreSQL cannot deadlock.
  for (const id of ids.toSorted()) {
    await db.updateTable("requests").set({ stale: sql`stale + 1` }).where("id", "=", id).execute();
  }
}

/** True until the request's job has read it again and carried out its verdict. */
export async function isStale(db: Db, id: string): Promise<boolean> {
  const row = await db.selectFrom("requests").select("stale").where("id", "=", id).executeTakeFirst();
  return (row?.stale ?? 0) > 0;
}

/** Undoes `count` calls of `markStale`. If the request has moved to another thread, that is left to the job there. */
export async function reduceStaleness(db: Db, place: RequestPlace, id: string, count: number): Promise<void> {
  await db
    .updateTable("requests")
    .set({ stale: sql`case when stale > ${count} then stale - ${count} else 0 end` })
    .where(({ and }) => and({ id, ...place }))
    .execute();
}

export function toRequest(row: Row): Request {
  const { id, gate, key, content, sha } = row;
  const decision = row.decision === null ? undefined : readJson(Decision, row.decision, `decision of request ${id}`);
  const display = row.view === null ? undefined : readJson(Display, row.view, `view of request ${id}`);
  return {
    id,
    repoId: row.repo_id,
    thread: row.thread || undefined,
    gate,
    key,
    state: State.parse(row.state),
    content,
    sha,
    facts: JSON.parse(row.facts),
    decision,
    view: display && decision && { ...display, ...decision },
    card: row.card ?? undefined,
    createdAt: row.created_at,
    changedAt: row.changed_at,
  };
}

function toRow(request: Request): Omit<Row, "stale"> {
  const { repoId, thread, facts, decision, view, card, createdAt, changedAt, ...rest } = request;
  return {
    ...rest,
    repo_id: repoId,
    thread: thread ?? 0,
    facts: JSON.stringify(facts),
    decision: decision ? JSON.stringify(decision) : null,
    view: view ? JSON.stringify(Display.parse(view)) : null,
    card: card ?? null,
    created_at: createdAt,
    changed_at: changedAt,
    version: randomInt(2 ** 31),
  };
}

function inRepo(db: Db, repoId: number) {
  return db.selectFrom("requests").selectAll().where("repo_id", "=", repoId);
}
